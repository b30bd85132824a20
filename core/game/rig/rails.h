// Rails are strands through the vertices of cards, so that whatever moves hair can move cards.
// There is one for each column of a card, one down the middle of a solid, one for each vertex of a
// dome or of a modelled piece that is no grid, and then one through each chain of bones.
#pragma once

#include "geometry/cards/cards.h"

// They are bound to the scalp that the cards' hair grew on, if there is one.
tsl_status tsl_cards_rails(tsl_context *context, const tsl_cards *cards, tsl_strands **out);

typedef struct tsl_rails_options {
    const tsl_strands *rails, *moved;
    const tsl_mesh *body; // if the rails have moved to another one at rest; otherwise NULL
} tsl_rails_options;

tsl_status tsl_cards_on_rails(tsl_context *context, const tsl_cards *cards,
                              const tsl_rails_options *options, tsl_cards **out);

// Strands of one point, which measure the motion of a body when attached to it: the first is on
// top of the head, and the rest are at the capsules' anchors.
tsl_status tsl_cards_probes(tsl_context *context, const tsl_cards *cards, tsl_strands **out);

// Takes a point from rest to where it is now. Both are relative to the origin at rest.
typedef struct tsl_rigid_motion {
    tsl_quat turn;
    tsl_vec3 shift;
} tsl_rigid_motion;

tsl_rigid_motion tsl_probe_carriage(const tsl_strands *probes, size_t index);

static inline tsl_vec3 tsl_carry(tsl_rigid_motion by, tsl_vec3 point) {
    return v3_add(quat_rotate(by.turn, point), by.shift);
}
