// An Alembic file being written. Samples go to the file as they arrive, and only where they went
// is remembered, so memory does not grow with the size of a frame times the number of frames.
#pragma once

#include "io/alembic/ogawa.h"

typedef struct tsl_abc_tree tsl_abc_tree;

typedef struct tsl_abc_timing {
    const double *times; // a block: the seconds of the samples in the first frame; NULL for a still
    double fps;
} tsl_abc_timing;

tsl_status tsl_abc_begin(tsl_context *context, tsl_output *output, const tsl_abc_timing *timing,
                         tsl_abc_tree **out);

// Each job starts with this, before the calls below. Returns the number of samples that are closed.
size_t tsl_abc_enter(tsl_context *context, tsl_abc_tree *tree);
tsl_status tsl_abc_close_sample(tsl_abc_tree *tree);

enum { TSL_ABC_TOP = 0 };

// These find a child by name, or make it. The parent of a compound is a compound or an object.
uint32_t tsl_abc_object_in(tsl_abc_tree *tree, uint32_t parent, const char *name,
                           const char *metadata);
uint32_t tsl_abc_compound_in(tsl_abc_tree *tree, uint32_t parent, const char *name,
                             const char *metadata);

typedef struct tsl_abc_column {
    const char *name, *metadata;
    tsl_abc_kind kind;
    tsl_abc_type type;
    uint32_t extent;
    bool once; // it has one sample, whatever the time; later ones are ignored
} tsl_abc_column;

// Adds a sample of `count` elements (or bytes, for a string). A repeat takes no room in the file.
void tsl_abc_put(tsl_abc_tree *tree, uint32_t parent, tsl_abc_column column, const void *values,
                 size_t count);

// Writes the tree. The caller commits the output.
tsl_status tsl_abc_end(tsl_context *context, tsl_abc_tree *tree);
