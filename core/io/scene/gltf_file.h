// An open glTF 2.0 file: its JSON, and the numbers behind its accessors. Every function takes NULL
// for a missing value.
//
// cJSON parses the text. tinygltf (2.7 to 2.9) is no substitute: it reads a null in a transform as
// no transform, refuses padded buffers and "+" in their names, and crashes on deep nesting.
#pragma once

#include "io/scene/read.h"

#include <cjson/cJSON.h>

// A JSON array that can be indexed, which cJSON's linked lists cannot.
typedef struct tsl_gltf_array {
    const char *name;
    const cJSON **items;
    uint32_t count;
} tsl_gltf_array;

typedef struct tsl_gltf_bytes {
    const char *at;
    size_t size;
} tsl_gltf_bytes;

typedef struct tsl_gltf {
    tsl_context *context;
    const cJSON *root;
    tsl_gltf_array accessors, views, buffers;
    tsl_gltf_bytes *data; // of each buffer
    double allowance;     // how many more numbers may be decoded
} tsl_gltf;

// All of it lives in the scope. `files` is as for tsl_gltf_read.
tsl_status tsl_gltf_open(tsl_scope *scope, const char *bytes, size_t size, const char *const *files,
                         tsl_gltf *out);

// Fails with advice after the message.
tsl_status tsl_gltf_fail(const tsl_gltf *file, const char *format, ...) TSL_PRINTF(2, 3);

// The value at a path of keys, such as "asset/version".
const cJSON *tsl_gltf_at(const cJSON *value, const char *path);

// The string there, or "".
const char *tsl_gltf_text(const cJSON *value, const char *path);

// The number there, or else `absent`. Fails if it is anything else.
double tsl_gltf_number(const tsl_gltf *file, const cJSON *value, const char *path, double absent);

tsl_gltf_array tsl_gltf_list(tsl_scope *scope, const cJSON *value, const char *name);

// The place in `array` that a value refers to. TSL_NONE if the value is missing, or after failing.
uint32_t tsl_gltf_index(const tsl_gltf *file, const tsl_gltf_array *array, const cJSON *value);
const cJSON *tsl_gltf_item(const tsl_gltf *file, const tsl_gltf_array *array, const cJSON *value);

// The bytes of a buffer view, or of a data URI; none if it is damaged.
tsl_gltf_bytes tsl_gltf_embedded(tsl_scope *scope, const tsl_gltf *file, const cJSON *image);

// Counts numbers against the allowance, and fails past it.
void tsl_gltf_spend(tsl_gltf *file, size_t numbers);

typedef struct tsl_gltf_numbers {
    double *values;
    size_t count; // of elements; 0 if the accessor is missing, or once the job has failed
    bool quantised;
} tsl_gltf_numbers;

// The accessor that a value refers to, whose elements must have `width` numbers each.
tsl_gltf_numbers tsl_gltf_decode(tsl_scope *scope, tsl_gltf *file, const cJSON *value,
                                 size_t width);

#define TSL_GLTF_EACH(item, list) \
    for (const cJSON *item = tsl_gltf_first(list); (item); (item) = (item)->next)

static inline const cJSON *tsl_gltf_first(const cJSON *list) { return list ? list->child : NULL; }
