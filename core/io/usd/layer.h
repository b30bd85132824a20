// The outline of a USD text file: its prims and where each attribute's values are in the text.
// Values are parsed when they are asked for, so a long animation costs only its text.
#pragma once

#include "base/maths.h"
#include "io/scan.h"

enum { TSL_USD_MAX_DEPTH = 128 }; // of prims, and of brackets in a value

typedef struct tsl_usd_sample {
    double time; // a time code
    tsl_word value;
} tsl_usd_sample;

typedef struct tsl_usd_property {
    tsl_word type, name, value, interpolation; // `value` is empty where there is no default
    double element_size;
    size_t first_sample, sample_count; // in order of time
    uint32_t next;                     // the prim's next property, or TSL_NONE
} tsl_usd_property;

// A prim comes after its parent.
typedef struct tsl_usd_prim {
    tsl_word type, name;
    uint32_t parent, first_property; // or TSL_NONE
    bool ignored; // it is inactive, abstract, only an override, hidden or a stand-in
} tsl_usd_prim;

typedef struct tsl_usd_layer {
    const char *bytes, *converted; // the blocks that hold the text
    tsl_word text;
    tsl_usd_prim *prims;
    size_t prim_count;
    tsl_usd_property *properties;
    tsl_usd_sample *samples;
    double unit; // metres per unit, or zero if the file does not say
    double codes_per_second;
    bool z_up;
    bool composed; // it has references, payloads, sublayers, inherits, clips or variants
} tsl_usd_layer;

// `bytes` is a block, which the layer retains.
tsl_status tsl_usd_parse(tsl_context *context, const char *bytes, size_t size, tsl_usd_layer **out);

// Fails with the line of `at` in front of the message.
tsl_status tsl_usd_fail(tsl_context *context, const tsl_usd_layer *layer, const char *at,
                        const char *format, ...) TSL_PRINTF(4, 5);

// USD's names are case-sensitive.
bool tsl_usd_is(tsl_word word, const char *text);

// Moves past white space and comments.
void tsl_usd_skip_space(tsl_scanner *text);

// Takes the string at the cursor, without its quotes. Its text is NULL if there is none.
tsl_word tsl_usd_take_string(tsl_scanner *text);

// The rest are in values.c.

// The named attribute of a prim, if it has a value; or NULL.
const tsl_usd_property *tsl_usd_find(const tsl_usd_layer *layer, const tsl_usd_prim *prim,
                                     const char *name);

// The default value of a token, without its quotes; or `fallback`.
tsl_word tsl_usd_token(const tsl_usd_layer *layer, const tsl_usd_prim *prim, const char *name,
                       const char *fallback);

typedef struct tsl_usd_numbers {
    double *values;
    size_t count; // of tuples
} tsl_usd_numbers;

// An attribute's tuples at a time code, linear between samples; none for NULL or on failure.
tsl_usd_numbers tsl_usd_read(tsl_scope *scope, const tsl_usd_layer *layer,
                             const tsl_usd_property *property, size_t components, double time);

// The same for a primvar, through its indices if it has any.
tsl_usd_numbers tsl_usd_primvar(tsl_scope *scope, const tsl_usd_layer *layer,
                                const tsl_usd_prim *prim, const tsl_usd_property *property,
                                size_t components, double time);

// The same as whole numbers from 0 to `limit` - 1, in a block that counts them.
uint32_t *tsl_usd_indices(tsl_scope *scope, const tsl_usd_layer *layer,
                          const tsl_usd_property *property, size_t limit, double time);

// From a prim's space into the world.
tsl_affine tsl_usd_transform(tsl_context *context, const tsl_usd_layer *layer,
                             const tsl_usd_prim *prim, double time);
