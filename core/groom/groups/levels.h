// Making and editing the hierarchy of geometry/strands/hierarchy.h. All but tsl_adopt_levels take
// hair at rest, and none moves a point.
#pragma once

#include "geometry/strands/hierarchy.h"

enum { TSL_MAX_CHILDREN = 256 };

typedef struct tsl_subdivide_options {
    bool afresh; // drop the levels that the hair has
    tsl_selection
        which; // the finest groups to split; its level is filled in. Others get one child.
    // Strands are parted by the first of these that is given:
    const tsl_image *map; // the colour at their root's UV
    const char *by;       // an index attribute
    const double *at;     // a block of points in the world: which is nearest to their root
    size_t count;         // clustering into this many, or fewer where strands run out...
    float shape;          // ...by root alone at 0, and as much by course at 1
} tsl_subdivide_options;

// Adds a level below the finest. Ids run from 1 in order of parent, except that a first level
// keeps the ids in a map.
tsl_status tsl_subdivide(tsl_context *context, const tsl_strands *hair,
                         const tsl_subdivide_options *options, tsl_strands **out);

typedef struct tsl_regroup_options {
    tsl_selection which; // strands with a weight of at least a half
    int level;           // of their new parent; at most one past the finest
    uint32_t parent;     // its id; 0 for the next unused one
    bool insert;         // in a new level, which makes this one and those below it one finer
    bool orphan;         // no parent at all
    bool must_exist;
} tsl_regroup_options;

// Keeps the tree a tree: the strands take their new parent's ancestors, and a finer group that the
// selection cuts through becomes two.
tsl_status tsl_regroup(tsl_context *context, const tsl_strands *hair,
                       const tsl_regroup_options *options, tsl_strands **out);

// Gives hair, and its rest pose, the levels of the same strands in `source`.
tsl_status tsl_adopt_levels(tsl_context *context, const tsl_strands *hair,
                            const tsl_strands *source, const char *source_name, tsl_strands **out);

// Copies the finest level into the index attribute `tube`.
tsl_status tsl_name_tubes(tsl_context *context, const tsl_strands *hair, tsl_strands **out);

typedef struct tsl_clump_map_options {
    int level; // 0 for the finest
    int size;  // pixels along a side
} tsl_clump_map_options;

// The scalp in UV space, each pixel in the colour of the group that is rooted nearest to it.
tsl_status tsl_clump_map(tsl_context *context, const tsl_strands *hair,
                         const tsl_clump_map_options *options, tsl_image **out);

// The id under each root. Every colour of 8 bits a channel is an id, and black or clear is 0.
uint32_t *tsl_clump_map_read(tsl_scope *scope, const tsl_strands *hair, const tsl_image *map);
