// The index of an Alembic file: its objects, their properties and its clocks, without any sample.
// It is small, and is read once; samples are then fetched from the file as they are needed.
#pragma once

#include "geometry/rig/posed.h"
#include "io/alembic/ogawa.h"

enum {
    TSL_MAX_ABC_DEPTH = 128,
    TSL_MAX_ABC_ENTRIES = 1 << 20,   // objects, counting instances; and properties
    TSL_MAX_ABC_HEADERS = 256 << 20, // bytes of names and metadata
    TSL_MAX_ABC_SAMPLES = 1 << 20,   // of one property
};

// Sample i is at times[first + i % count] + i / count * cycle.
typedef struct tsl_abc_clock {
    double cycle;
    uint32_t first, count;
} tsl_abc_clock;

// Names and metadata are offsets into the index's `text`.
typedef struct tsl_abc_property {
    uint32_t name, metadata;
    tsl_abc_kind kind;
    tsl_abc_type type;
    uint32_t extent, clock;
    uint32_t samples, first_change, last_change; // the changes are both 0 if it is constant
    uint32_t first_child, children;              // of a compound
    tsl_ogawa_node node;
} tsl_abc_property;

// Parents come before their children. An instance is a copy of the objects that it stands for.
typedef struct tsl_abc_object {
    uint32_t name, metadata, parent, depth;
    uint32_t properties; // a nameless compound
    uint32_t first_child, children;
    tsl_ogawa_node node;
} tsl_abc_object;

typedef struct tsl_abc_index {
    tsl_abc_object *objects;
    tsl_abc_property *properties;
    tsl_abc_clock *clocks;
    double *times;
    char *text;
    size_t object_count, property_count;
    double *moments; // a block: every time at which something that changes has a sample, rising
} tsl_abc_index;

tsl_status tsl_abc_index_read(tsl_context *context, const tsl_source *source, tsl_abc_index **out);

static inline double tsl_abc_time(const tsl_abc_index *index, const tsl_abc_property *property,
                                  size_t sample) {
    const tsl_abc_clock *clock = &index->clocks[property->clock];
    if (clock->cycle == TSL_ABC_ACYCLIC) sample = TSL_MIN(sample, clock->count - 1);
    size_t cycles = sample / clock->count;
    return index->times[clock->first + sample % clock->count] + (double)cycles * clock->cycle;
}

// Where a sample's key and values are. The size is 0 for an empty array, or once the job has
// failed.
tsl_extent tsl_abc_locate(tsl_context *context, const tsl_source *source,
                          const tsl_abc_property *property, size_t sample);
