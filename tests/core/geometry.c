#include "geometry/field/turbulence.h"
#include "geometry/mesh/distance.h"
#include "geometry/points/weights.h"
#include "suites.h"

const tsl_mesh *test_ball(tsl_scope *scope, double radius, int rings) {
    tsl_mesh_draft draft = {0};
    int around = 2 * rings;
    for (int i = 0; i < (rings + 1) * around; i++) {
        int ring = i / around, step = i % around;
        double down = TSL_PI * ring / rings, turn = TSL_PI * step / rings;
        double across = ring % rings ? radius * sin(down) : 0;
        TSL_PUSH(scope, &draft.positions, tsl_dvec3,
                 (tsl_dvec3){across * sin(turn), radius * cos(down), across * cos(turn)});
        if (!ring) continue;
        int next = ring * around + (step + 1) % around;
        const int quad[] = {i - around, i, next, next - around};
        for (int k = 0; k < 4; k++)
            if (!(ring == 1 && k == 3) && !(ring == rings && k == 2))
                TSL_PUSH(scope, &draft.corners, uint32_t, (uint32_t)quad[k]);
        tsl_draft_face(scope, &draft, NULL);
    }
    tsl_mesh *mesh = NULL;
    if (!scope->context->status) tsl_mesh_build(scope->context, &draft, &mesh);
    return tsl_hold(scope, mesh);
}

static void distances_to_a_ball_follow_its_radius(void **state) {
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    const tsl_mesh *ball = test_ball(scope, 0.7, 48);
    assert_int_equal(tsl_distance_prepare(&context, ball), TSL_OK);
    for (uint32_t i = 0; i < 500; i++) {
        tsl_vec3 point = test_point(2, i);
        float expected = v3_length(point) - 0.7f;
        assert_true(fabsf(tsl_mesh_nearest(ball, point, INFINITY).distance - expected) < 1e-3f);
        assert_true(
            fabsf(tsl_distance_sample(ball, TSL_FINE, vf3_all(point), vi_all(-1)).distance[0] -
                  expected) < 2e-3f);
        tsl_hit hit = tsl_mesh_cast(ball, v3(0, 0, 0), v3_unit(point, v3(0, 1, 0)), 2);
        assert_true(fabsf(hit.distance - 0.7f) < 1e-3f);
    }
    assert_int_equal(tsl_mesh_nearest(ball, v3(NAN, NAN, NAN), INFINITY).triangle, TSL_NONE);
}

static void neighbours_agree_with_brute_force(void **state) {
    enum { SOURCES = 300, QUERIES = 2000, MOST = 5 };
    static tsl_vec3 points[SOURCES + QUERIES];
    static uint32_t regions[SOURCES + QUERIES];
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    for (uint32_t i = 0; i < SOURCES + QUERIES; i++)
        points[i] = test_point(3, i), regions[i] = tsl_mix(i) % 3;
    tsl_neighbours found =
        tsl_find_neighbours(scope, (tsl_sites){SOURCES, points, regions},
                            (tsl_sites){QUERIES, points + SOURCES, regions + SOURCES}, MOST);
    for (size_t q = SOURCES; q < SOURCES + QUERIES; q++)
        for (size_t n = 0; n < MOST; n++) {
            uint32_t source = found.source[(q - SOURCES) * MOST + n];
            size_t nearer = 0;
            for (size_t s = 0; s < SOURCES; s++)
                nearer +=
                    (!regions[q] || !regions[s] || regions[s] == regions[q]) &&
                    v3_distance(points[s], points[q]) < v3_distance(points[source], points[q]);
            assert_int_equal(nearer, n);
        }
}

// Sources stand ten times closer on one half of the square than on the other.
static void natural_weights_reproduce_position_and_vary_smoothly(void **state) {
    enum { SOURCES = 3200, QUERIES = 3000 };
    static tsl_vec3 sources[SOURCES], queries[QUERIES];
    static tsl_quat frames[QUERIES];
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    for (uint32_t i = 0; i < SOURCES; i++) {
        tsl_vec3 jitter = test_point(4, i);
        uint32_t j = i < 32 ? i : i - 32, columns = i < 32 ? 4 : 40, row = j / columns;
        float size = 1 / (float)columns, x = ((float)(j % columns) + 0.5f + 0.3f * jitter.x) * size;
        sources[i] = v3(i < 32 ? -x : x, ((float)row + 0.5f + 0.3f * jitter.y) * size - 1, 0);
    }
    for (uint32_t i = 0; i < QUERIES; i++)
        queries[i] = v3((float)i / QUERIES - 0.6f, 0.03f, 0), frames[i] = TSL_IDENTITY;
    tsl_weights found = tsl_find_weights(scope, NULL, (tsl_sites){SOURCES, sources},
                                         (tsl_sites){QUERIES, queries}, frames, TSL_NATURAL, 4);
    float before = 0;
    for (size_t q = 0; q < QUERIES; q++) {
        tsl_vec3 blended = {0};
        float value = 0;
        for (size_t at = q * found.most; at < (q + 1) * found.most && found.source[at] != TSL_NONE;
             at++) {
            assert_true(found.weight[at] >= 0);
            blended = v3_madd(blended, sources[found.source[at]], found.weight[at]);
            value += found.weight[at] * tsl_random(5, found.source[at]);
        }
        assert_true(v3_distance(blended, queries[q]) < 1e-4f);
        // A step is a seventy-fifth of the closer spacing, and the values are unrelated.
        if (q) assert_true(fabsf(value - before) < 0.04f);
        before = value;
    }
}

// An octave changes by at most 2 across a cell, 1.5 times as steeply in its middle, on each axis.
static void turbulence_is_continuous_centred_and_unrelated_between_axes(void **state) {
    enum { SAMPLES = 40000, OCTAVES = 3 };
    const float step = 1.f / 256, steepest = 2 * 1.5f * 3 * OCTAVES;
    double mean = 0, squares = 0, products = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        tsl_vec3 at = v3_scale(test_point(6, i), 30);
        vf3 places[] = {vf3_all(at), vf3_all(v3_madd(at, test_point(7, i), step))}, both[2],
            swapped[2];
        turbulence(places, 5, OCTAVES, both);
        turbulence((vf3[]){places[1], places[0]}, 5, OCTAVES, swapped);
        tsl_vec3 a = vf3_lane(&both[0], 0), change = v3_sub(vf3_lane(&both[1], 0), a);
        assert_true(v3_distance(a, vf3_lane(&swapped[1], 0)) == 0);
        assert_true(v3_largest(v3_max(change, v3_scale(change, -1))) < steepest * step);
        assert_true(v3_largest(v3_max(a, v3_scale(a, -1))) < 1.76f);
        mean += a.x + a.y + a.z, squares += v3_dot(a, a),
            products += a.x * a.y + a.y * a.z + a.z * a.x;
    }
    assert_true(fabs(mean) / (3 * SAMPLES) < 0.02);
    // Even numbers from -1 to 1 have a variance of 1/3, and a mean of four keeps 1/4 of that or
    // more.
    double variance = squares / (3 * SAMPLES) / (1 + 0.25 + 0.0625);
    assert_true(variance > 1. / 12 && variance < 1. / 3);
    assert_true(fabs(products) < 0.02 * squares);
}

int test_geometry(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_to_a_ball_follow_its_radius),
        cmocka_unit_test(neighbours_agree_with_brute_force),
        cmocka_unit_test(natural_weights_reproduce_position_and_vary_smoothly),
        cmocka_unit_test(turbulence_is_continuous_centred_and_unrelated_between_axes),
    };
    return cmocka_run_group_tests_name("geometry", tests, NULL, NULL);
}
