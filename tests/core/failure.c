// One small job through the groom and the renderer, with each of its allocations failed in turn.
#include "suites.h"

#define STEP(result, function, ...)                              \
    do {                                                         \
        void *made_ = NULL;                                      \
        TSL_TRY(function(context, __VA_ARGS__, (void *)&made_)); \
        (result) = tsl_hold(scope, made_);                       \
        TSL_TRY(context->status);                                \
    } while (0)

static tsl_status groom(tsl_context *context, size_t count, tsl_digest *digest) {
    TSL_SCOPE(scope, context);
    const tsl_mesh *head = test_ball(scope, 0.1, 6);
    const tsl_field *zero = tsl_field_constant(scope, 0), *one = tsl_field_constant(scope, 1),
                    *small = tsl_field_constant(scope, 0.004),
                    *large = tsl_field_constant(scope, 0.1);
    TSL_TRY(context->status);
    const tsl_scalp *scalp;
    const tsl_strands *guides, *hair;
    const tsl_image *picture;
    STEP(scalp, tsl_scalp_new, head, &(tsl_scalp_options){.weight = one});
    STEP(hair, tsl_scatter, scalp, &(tsl_scatter_options){count, .density = one});
    STEP(guides, tsl_strands_subset, hair, (uint32_t[]){0, 1, 2, 3, 4, 5}, 6);
    STEP(guides, tsl_sprout, guides, &(tsl_sprout_options){6, large});
    STEP(guides, tsl_comb, guides,
         &(tsl_comb_options){true, .crown = 40, .angle = one, .sweep = zero, .turn = zero,
                             .bend = zero});
    STEP(hair, tsl_interpolate, hair, guides, &(tsl_interpolate_options){9, .weights = 1});
    STEP(hair, tsl_clump, hair, &(tsl_clump_options){large, .amount = large});
    STEP(hair, tsl_length, hair, &(tsl_length_options){.scale = one, .add = small, .mask = one});
    STEP(hair, tsl_push_out, hair,
         &(tsl_push_out_options){&(tsl_collider){TSL_MESH, head, head}, small});
    STEP(hair, tsl_mirror, hair, &(tsl_mirror_options){0});
    STEP(picture, tsl_render,
         &(tsl_render_options){(const tsl_strands *[]){hair, NULL},
                               (const tsl_mesh *[]){head, NULL}, .width = 60, .height = 8,
                               .position = {0, 0, 1}, .fov = 120, .low = {-0.2, -0.2, -0.2},
                               .high = {0.2, 0.2, 0.2}, .draft = true});
    *digest = tsl_image_digest(picture);
    tsl_digest_add(digest, hair->positions, hair->point_count * sizeof *hair->positions);
    return TSL_OK;
}

static void a_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    size_t blocks = tsl_memory().blocks;
    tsl_set_threads(1);
    tsl_status status = TSL_MEMORY;
    long allowed = 0;
    for (tsl_digest digest; status == TSL_MEMORY; allowed++) {
        tsl_context context = {0};
        tsl_memory_fail_after(allowed);
        status = groom(&context, 8, &digest);
        assert_int_equal(tsl_memory().blocks, blocks);
    }
    tsl_memory_fail_after(-1);
    tsl_set_threads(0);
    assert_int_equal(status, TSL_OK);
    assert_true(allowed > 100);
}

static void threads_and_vector_paths_give_the_same_bytes(void **state) {
    tsl_digest first = {0}, digest = {0};
    for (int run = 0; run < 3; run++) {
        tsl_context context = {0};
        tsl_set_threads(1 + 3 * run);
        tsl_limit_simd(run == 1 ? TSL_BASELINE : TSL_AVX512);
        assert_int_equal(groom(&context, 6000, run ? &digest : &first), TSL_OK);
        assert_true(!run || tsl_digest_equal(first, digest));
    }
    tsl_set_threads(0);
}

int test_failure(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(threads_and_vector_paths_give_the_same_bytes),
    };
    return cmocka_run_group_tests_name("failure", tests, NULL, NULL);
}
