// The rows that a step works on, in the width of the vector path. With eight lanes they are the
// state's and the rods' own. With sixteen they are copies, in which pairs of batches lie side by
// side; a strand's motion does not depend on the others in its rows, so the bytes are the same.
#pragma once

#include "motion/solver/state.h"

// The batches of one strip. One that has no partner of its length is there twice.
typedef struct tsl_span {
    const tsl_batch *batches[2];
    size_t first; // among the rows
} tsl_span;

typedef struct tsl_rows {
    bool wide;
    size_t count, span_count;
    tsl_span *spans;
    const tsl_groom_row *groom;
    const tsl_rest_shape_row *rest_shape;
    const tsl_material *laid; // what `material` holds
    const tsl_material_row *material;
    const vf *groomed_densities; // of other hair, about each row in the groom; or NULL
    tsl_node *nodes;
    tsl_body_contact *touches; // `count` for each collider, like the extras
    tsl_extra_plane *extras;
    tsl_grip *grips;
    tsl_hair_contact *links; // always the state's own
} tsl_rows;

// Starts `state`, a block of the same size, as a copy of `from`. Check the context for failure. The
// material is set apart, since it may change at any step.
tsl_rows tsl_rows_of(tsl_scope *scope, const tsl_rest_shape *rest_shape, const tsl_state *from,
                     tsl_state *state, const vf *groomed_densities);
tsl_status tsl_rows_set_material(tsl_context *context, tsl_rows *rows,
                                 const tsl_material *material);

// These bring the state's nodes up to date with the rows, the rows with its nodes, and all of it.
tsl_status tsl_rows_store_nodes(tsl_context *context, const tsl_rows *rows, tsl_state *state);
tsl_status tsl_rows_load_nodes(tsl_context *context, const tsl_rows *rows, tsl_state *state);
tsl_status tsl_rows_store(tsl_context *context, const tsl_rows *rows, tsl_state *state);
