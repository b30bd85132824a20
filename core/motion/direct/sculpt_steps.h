// The steps of tsl_sculpt. Those that return edits give NULL on failure.
#pragma once

#include "motion/direct/sculpt.h"

// What an edit does at one point of a control: sixteen floats, which are loaded four at a time.
typedef struct tsl_control_edit {
    tsl_vec3 centre; // before the edit
    float swell;     // the scale, less 1
    tsl_vec3 shift;
    float spacing; // of the control's points here
    tsl_quat turn;
    tsl_vec3 tangent; // before the edit
    float chosen;     // 1, or 0 if this control is not edited
} tsl_control_edit;

typedef struct tsl_edited_groups {
    const tsl_control_edit *edits; // `stations` for each group
    const uint32_t *of_strand;     // or TSL_NONE
    size_t stations;
} tsl_edited_groups;

// One for each point, for the caller to fill.
tsl_control_edit *tsl_control_edits_new(tsl_scope *scope, const tsl_strands *controls);

// Poses controls whose roots have made `turns` since rest.
tsl_control_edit *tsl_pose_controls(tsl_scope *scope, const tsl_strands *controls,
                                    const tsl_quat *turns, const tsl_sculpt_options *options);

// The edits of finer controls, as their parents carry them.
tsl_control_edit *tsl_hand_down(tsl_scope *scope, const tsl_strands *controls,
                                tsl_edited_groups parents, const tsl_sculpt_options *options);

tsl_status tsl_carry_strands(tsl_context *context, const tsl_strands *hair,
                             tsl_edited_groups groups, const tsl_sculpt_options *options,
                             tsl_strands **out);

// The hair with its chosen groups posed to `options->to`, if that is a sketch and one of them is
// too wide to be carried by its control. Otherwise NULL, as on failure.
const tsl_strands *tsl_sculpt_flow(tsl_scope *scope, const tsl_strands *hair,
                                   const tsl_groups *chosen, const tsl_sculpt_options *options);

// `after`, with the strands that differ from `before` steered out of the colliders.
const tsl_strands *tsl_sculpt_clear(tsl_scope *scope, const tsl_strands *before,
                                    const tsl_strands *after, const tsl_collider *const *colliders,
                                    float margin);
