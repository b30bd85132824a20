// Editing hair through the control curves of its groups. A control is posed, and each point of its
// strands keeps its offset from the control, turned as the control turned there.
// This is both Disney's hierarchical sculpt and Sony's offset node and sock.
#pragma once

#include "geometry/collider/collider.h"
#include "motion/direct/blend.h"
#include "motion/direct/controls.h"

// The edits are applied in this order. Roots never move.
typedef struct tsl_sculpt_options {
    tsl_selection which;   // its mask is how much of the edit each point takes
    size_t points;         // of a smoothed control; 0 keeps all of the hair's detail
    const tsl_strands *to; // poses for the controls, by id, or one for all; may be NULL
    const char *to_name;   // for errors
    const double *move; // a block of displacements, evenly spaced from `from` to the tip, or NULL
    tsl_vec3 tip;       // a displacement of the tip, which the control bends to meet
    const tsl_field *scale; // of the cross-section; sampled on the controls
    const tsl_field *roll;  // degrees about the control; likewise
    float from;             // the fraction of each control, from its root, that stays still
    int space;              // a tsl_space, for `move`, `tip`, and a `to` that is not posed
    bool keep_length;       // of every segment; otherwise points go exactly where they are sent
    bool abreast; // a point goes with the part of the control beside it, whatever its number
    const tsl_collider *const *colliders; // that edited strands stay out of; NULL-terminated
    float margin;                         // metres from those
} tsl_sculpt_options;

tsl_status tsl_sculpt(tsl_context *context, const tsl_strands *hair,
                      const tsl_sculpt_options *options, tsl_strands **out);
