// A solver state is too large and too exact to find by mutation, so the input is a list of words to
// write over a real one. That is signed, read back, and simulated on. An input of odd size
// is read as version 1 instead.
#include "fuzz.h"

#define MAKE(result, function, ...)                            \
    do {                                                       \
        void *made_ = NULL;                                    \
        function(scope->context, __VA_ARGS__, (void *)&made_); \
        if (!((result) = tsl_hold(scope, made_))) return;      \
    } while (0)

enum { SIGNATURE = 16 }; // bytes, before the digest

typedef struct patch {
    uint32_t at, word;
} patch;

static const tsl_strands *three_strands(tsl_scope *scope) {
    tsl_dvec3 points[9];
    for (int strand = 0; strand < 3; strand++)
        for (int k = 0; k < 3; k++)
            points[3 * strand + k] = (tsl_dvec3){0.002 * strand, 0.001 * k, -0.02 * k};
    return tsl_strands_from_points(scope, 3, (uint32_t[]){3, 3, 3}, points);
}

static const tsl_collider **list_of(tsl_scope *scope, const tsl_collider *shape) {
    return tsl_alloc_copy(scope, (const tsl_collider *[]){shape, NULL}, 2, sizeof(void *));
}

// Version 1 is a header and then records, so the input is that header, with room for a few rows.
static void read_version_1(tsl_scope *scope, const void *bytes, size_t size) {
    enum { HEAD = SIGNATURE + sizeof(tsl_digest), BODY = 16384 };
    char *file = tsl_alloc_zeroed(scope, HEAD + BODY, 1);
    if (!file) return;
    memcpy(file, "Tousle state 1\n", SIGNATURE);
    memcpy(file + HEAD, bytes, TSL_MIN(size, (size_t)BODY));
    tsl_digest_add((tsl_digest *)(file + SIGNATURE), file + HEAD, BODY);
    const tsl_state *state;
    MAKE(state, tsl_state_decode, file, HEAD + BODY);
    MAKE(file, tsl_state_encode, state);
}

FUZZ(scope, bytes, size) {
    if (size % 2) {
        read_version_1(scope, bytes, size);
        return;
    }
    static const char square[] = "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nf 1 2 3 4\n";
    const tsl_field *one = tsl_field_constant(scope, 1), *zero = tsl_field_constant(scope, 0),
                    *thin = tsl_field_constant(scope, 0.002),
                    *hard = tsl_field_constant(scope, 1e6);
    const tsl_strands *hair = three_strands(scope), *posed;
    const tsl_mesh *floor;
    const tsl_collider *collider, *grab;
    const tsl_rods *rods;
    const tsl_material *material;
    const tsl_rest_shape *rest_shape;
    const tsl_step_inputs *inputs;
    const tsl_state *state;
    void *file;
    MAKE(floor, tsl_obj_read_mesh, square, sizeof square - 1, 1);
    MAKE(collider, tsl_collider_new, &(tsl_collider){TSL_MESH, floor, floor});
    MAKE(grab, tsl_collider_new,
         &(tsl_collider){TSL_CAPSULE, .radius = 0.03f, .closed = true, .strength = 1,
                         .frequency = 5, .limit = 10});
    MAKE(rods, tsl_rods_new, hair);
    MAKE(material, tsl_material_new, rods,
         &(tsl_material_options){.radius = thin,
                                 .density = hard,
                                 .young = hard,
                                 .shear = hard,
                                 .stiffness = one,
                                 .damping = one,
                                 .viscosity = zero,
                                 .rubbing = one,
                                 .drag = one,
                                 .goal = one,
                                 .pin = zero,
                                 .bond = thin,
                                 .cohesion = one,
                                 .margin = thin,
                                 .friction = one,
                                 .contact_radius = thin,
                                 .stiction = one,
                                 .break_distance = one,
                                 .air_density = 1});
    MAKE(rest_shape, tsl_rest_shape_new, rods, material,
         &(tsl_rest_shape_options){one, {0, -9.8f, 0}});
    MAKE(inputs, tsl_step_inputs_new,
         &(tsl_step_inputs){.hair = hair,
                            .material = material,
                            .gravity = {0, -9.8f, 0},
                            .body = floor,
                            .contact = true,
                            .contact_frequency = 10,
                            .colliders = list_of(scope, collider),
                            .grabs = list_of(scope, grab)});
    const tsl_step_inputs *const schedule[] = {inputs, inputs, inputs, NULL};
    tsl_start_options start = {.timing.step = 0.01};
    MAKE(state, tsl_state_start, rods, inputs, &start);
    MAKE(state, tsl_state_advance, rest_shape, state, schedule);

    MAKE(file, tsl_state_encode, state);
    size_t words = (tsl_block_size(file) - SIGNATURE - sizeof(tsl_digest)) / 4;
    tsl_digest *digest = (tsl_digest *)((char *)file + SIGNATURE);
    uint32_t *damaged = (uint32_t *)(digest + 1);
    for (const patch *p = (const void *)bytes; p < (const patch *)bytes + size / sizeof *p; p++)
        damaged[p->at % words] = p->word;
    *digest = (tsl_digest){0};
    tsl_digest_add(digest, damaged, 4 * words);
    MAKE(start.from, tsl_state_decode, file, tsl_block_size(file));
    MAKE(state, tsl_state_start, rods, inputs, &start);
    MAKE(state, tsl_state_advance, rest_shape, state, schedule);
    tsl_state_report report;
    MAKE(posed, tsl_state_inspect, rest_shape, state, inputs, &report);
    MAKE(posed, tsl_state_pose, rods, state, hair, 0.5f);
    fuzz_hair(scope, tsl_retain(posed));
}
