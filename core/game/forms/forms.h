// Hair that strips cannot stand for. Ropes (plaits, locs and buns) become solid meshes, and pile
// (short or coiled hair on a head) becomes shells. docs/game-forms.md has the method.
#pragma once

#include "game/forms/modelled.h"

enum { TSL_AXIS_POINTS = 64, TSL_MOST_ROPES = 1000 };

// A rope's middle line, evenly spaced. A bun's points are all its centre.
typedef struct tsl_rope_axis {
    tsl_vec3 axis[TSL_AXIS_POINTS];
    float radius;
} tsl_rope_axis;

// The fractional index of the nearest place on the axis, which carries straight on past its ends.
// The search starts from the index `near`, or tries them all if that is negative.
float tsl_rope_place(const tsl_rope_axis *rope, tsl_vec3 point, float near, tsl_vec3 *offset);

static inline float tsl_rope_step(const tsl_rope_axis *rope) {
    return v3_distance(rope->axis[0], rope->axis[1]);
}

static inline float tsl_rope_area(const tsl_rope_axis *rope) {
    return 2 * TSL_PIF * rope->radius *
           maxf(tsl_rope_step(rope) * TSL_AXIS_POINTS, 2 * rope->radius);
}

// Lengths are in radii of the head.
typedef struct tsl_forms_options {
    float weave;   // the least share of their directions that a rope's strands lose by crossing
    size_t chunks; // or else all the hair is clustered into this many ropes
    float stubble,
        coils;     // hair is pile if it is shorter than the first, or coils within the second
    bool anywhere; // and not only on top of a head
} tsl_forms_options;

typedef struct tsl_forms {
    tsl_cranium cranium;
    tsl_rope_axis *ropes;
    size_t rope_count;
    bool chunked;     // the ropes were cut from the hair, and not found in it
    uint32_t *sample; // all the strands, so ordered that any first few are spread over the groom
    struct tsl_strand_form {
        uint32_t rope;  // from 1, or 0 for none
        uint32_t joins; // the first of its points that is in the rope, or else its last
        bool pile;      // the points up to that are
    } * strands;
    double pile, tied; // shares of the strands; the second are strips until they join a rope
    double pile_reach,
        loose_reach;  // from root to end, summed over the strands and divided by them all
    double rope_area; // of their surfaces
} tsl_forms;

tsl_status tsl_forms_find(tsl_context *context, const tsl_strands *hair,
                          const tsl_forms_options *options, tsl_forms **out);

// Its two ways to give strands ropes.
void tsl_find_ropes(tsl_scope *scope, const tsl_strands *hair, float weave, tsl_forms *forms);
void tsl_cut_chunks(tsl_scope *scope, const tsl_strands *hair, size_t count, tsl_forms *forms);

// What is left for strips: the strands that are not pile, up to where they are hidden in a rope.
tsl_status tsl_forms_rest(tsl_context *context, const tsl_strands *hair, const tsl_forms *forms,
                          tsl_strands **out);

typedef struct tsl_wrap_options {
    tsl_layer_options in;
    size_t triangles; // about; the result has more, for decimating
    size_t shells;    // over the pile; 0 makes the ropes' solids
    int resolution;   // the most texels across the atlas
    float texel;      // the size that is wanted, in millimetres on a person's head
    bool has_color;   // `color` is the cards' own, and not just that of hair which has none
    tsl_vec3 color;
    float spared[TSL_TIERS];
    const double *profile; // NULL, or a block of x and y round a tube from seam to seam
} tsl_wrap_options;

// Wraps surfaces round the hair, and bakes it on them.
tsl_status tsl_forms_wrap(tsl_context *context, const tsl_strands *hair, const tsl_forms *forms,
                          const tsl_wrap_options *options, tsl_cards **out);

// The sides for a tube of this many triangles, given its girth as a share of its length.
static inline uint32_t tsl_solid_sides(float triangles, float girth) {
    return (uint32_t)clampf(1.8f * (float)tsl_pow(triangles * girth + 1, 1.0 / 3) + 0.5f, 3, 32);
}
