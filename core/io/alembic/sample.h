// Fetching Alembic samples as numbers: properties, geometry parameters and transforms.
// Every function takes NULL for a missing property, and gives nothing once the job has failed.
#pragma once

#include "io/alembic/index.h"

typedef struct tsl_abc {
    const tsl_abc_index *index;
    const tsl_source *source;
    tsl_scope *scope; // owns what is fetched
    double seconds;   // held at the ends; -INFINITY is the first sample
    uint32_t object;  // the one that errors name
} tsl_abc;

// Fails with the object's path in front of the message.
tsl_status tsl_abc_fail(const tsl_abc *abc, const char *format, ...) TSL_PRINTF(2, 3);

// An object's path, as printable text. A long one keeps its end.
void tsl_abc_path(const tsl_abc_index *index, uint32_t object, char path[256]);

// Whether metadata has this "key=value" entry.
bool tsl_abc_says(const tsl_abc_index *index, uint32_t metadata, const char *entry);

// The child of a compound, unless it is missing or has no samples.
const tsl_abc_property *tsl_abc_find(const tsl_abc_index *index, const tsl_abc_property *compound,
                                     const char *name);

// The compound `name` of an object whose schema starts with `schema`, or else NULL.
const tsl_abc_property *tsl_abc_schema(const tsl_abc_index *index, uint32_t object,
                                       const char *schema, const char *name);

// The objects, depth first, which is the order in which other programs list them.
const uint32_t *tsl_abc_order(const tsl_abc *abc);

// The samples on either side of the time.
tsl_bracket tsl_abc_span(const tsl_abc *abc, const tsl_abc_property *property);

typedef struct tsl_abc_numbers {
    double *values;
    size_t count; // of numbers, not of elements
} tsl_abc_numbers;

// The last sample at or before the time.
tsl_abc_numbers tsl_abc_held(const tsl_abc *abc, const tsl_abc_property *property);

// Between samples, unless their lengths differ.
tsl_abc_numbers tsl_abc_blended(const tsl_abc *abc, const tsl_abc_property *property);

// Whether two samples hold the same values.
bool tsl_abc_same(const tsl_abc *abc, const tsl_abc_property *property, size_t first,
                  size_t second);

typedef struct tsl_abc_parameter {
    double *values;
    size_t count, components; // `count` is 0 for a missing one, or one of strings
    bool whole;               // its type is an integer
} tsl_abc_parameter;

// A geometry parameter, plain or indexed. With `blend`, one of real numbers is interpolated.
tsl_abc_parameter tsl_abc_parameter_read(const tsl_abc *abc, const tsl_abc_property *property,
                                         bool blend);

// Where an object stands in the world.
tsl_affine tsl_abc_placement(const tsl_abc *abc, uint32_t object);

// Hashes every sample again, and counts those that it checked. Fails at the first wrong key.
tsl_status tsl_abc_check_keys(tsl_context *context, const tsl_abc_index *index,
                              const tsl_source *source, size_t *checked);
