// The verbs of styling. They follow the conventions of shape.h.
#pragma once

#include "geometry/field.h"
#include "geometry/mesh.h"

typedef struct tsl_cut_options {
    const tsl_field *where; // per point: strands end where it first rises above 0
    const tsl_mesh *shape;  // if set, they also end where they first leave it
    const tsl_field *least; // length that is always left
    const tsl_field *mask;
} tsl_cut_options;

tsl_status tsl_cut(tsl_context *context, const tsl_strands *hair, const tsl_cut_options *options,
                   tsl_strands **out);

typedef struct tsl_gather_options {
    const tsl_mesh *body;
    tsl_vec3 toward;         // the tie's direction from the cranium's centre...
    tsl_dvec3 at;            // ...or, if that is zero, its place in the world
    float radius, hold;      // of the tie; how far the tail goes before it falls
    const tsl_field *spread; // the tail's radius beyond the tie's, per point
    const tsl_field *volume; // how far hair stands off the scalp on its way
    const tsl_field *tail;   // its length; NULL keeps each strand's
} tsl_gather_options;

// Draws strands over the head into a tie, and hangs them from it. Sets `tie`, the length before it.
tsl_status tsl_gather(tsl_context *context, const tsl_strands *hair,
                      const tsl_gather_options *options, tsl_strands **out);

typedef enum tsl_plaiting { TSL_TWIST, TSL_BRAID, TSL_BUN } tsl_plaiting;

typedef struct tsl_plait_options {
    int kind;       // a tsl_plaiting
    const char *by; // an index attribute whose groups are plaited apart, or NULL for all as one
    int plies;      // of a twist
    float turns;    // of a bun
    float start;    // metres past the tie, or past the root if there is none
    const tsl_field *radius, *pitch, *mask;
} tsl_plait_options;

// Lays each group's strands about its mean line.
tsl_status tsl_plait(tsl_context *context, const tsl_strands *hair,
                     const tsl_plait_options *options, tsl_strands **out);

// These five keep each segment's length.

typedef struct tsl_smooth_options {
    const tsl_field *size, *mask; // bends shorter than `size` are ironed out
} tsl_smooth_options;

tsl_status tsl_smooth(tsl_context *context, const tsl_strands *hair,
                      const tsl_smooth_options *options, tsl_strands **out);

typedef struct tsl_straighten_options {
    const tsl_field *amount, *mask; // 1 turns each segment along the line from root to tip
} tsl_straighten_options;

tsl_status tsl_straighten(tsl_context *context, const tsl_strands *hair,
                          const tsl_straighten_options *options, tsl_strands **out);

typedef struct tsl_roll_options {
    const tsl_field *angle;  // through which the end turns under; negative flicks it out
    const tsl_field *length; // of the end that turns
    const tsl_field *mask;
} tsl_roll_options;

tsl_status tsl_roll(tsl_context *context, const tsl_strands *hair, const tsl_roll_options *options,
                    tsl_strands **out);

typedef struct tsl_rotate_options {
    tsl_vec3 axis; // zero for the scalp's normal
    const tsl_field *angle, *mask;
} tsl_rotate_options;

tsl_status tsl_rotate(tsl_context *context, const tsl_strands *hair,
                      const tsl_rotate_options *options, tsl_strands **out);

typedef struct tsl_displace_options {
    tsl_vec3 direction; // zero for the scalp's normal
    const tsl_field *amount, *mask;
    bool keep_length; // if not, this one stretches
} tsl_displace_options;

tsl_status tsl_displace(tsl_context *context, const tsl_strands *hair,
                        const tsl_displace_options *options, tsl_strands **out);

typedef struct tsl_restore_length_options {
    const tsl_strands *from; // the same strands, with the lengths wanted
    const tsl_field *mask;
} tsl_restore_length_options;

tsl_status tsl_restore_length(tsl_context *context, const tsl_strands *hair,
                              const tsl_restore_length_options *options, tsl_strands **out);

typedef struct tsl_relax_options {
    const tsl_field *amount, *mask;
} tsl_relax_options;

// Turns each segment towards the mean of those of the nearest strands in its region.
tsl_status tsl_relax(tsl_context *context, const tsl_strands *hair,
                     const tsl_relax_options *options, tsl_strands **out);
