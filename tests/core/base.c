#include "base/simd.h"
#include "base/sort.h"
#include "suites.h"

#include "base/platform.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void vector_functions_agree_with_the_c_library(void **state) {
    for (uint32_t i = 0; i < 4000; i++) {
        tsl_vec3 p = v3_scale(test_point(1, i), 20);
        assert_true(fabs(vf_sin_turns(vf_all(p.x))[3] - sin(2 * TSL_PI * p.x)) < 2e-6);
        assert_true(fabs(vf_exp(vf_all(p.x))[3] / exp(p.x) - 1) < 6e-6);
        assert_true(fabs(vf_log(vf_all(fabsf(p.x)))[3] - log(fabs((double)p.x))) < 2e-6);
        assert_true(fabs(vf_atan2(vf_all(p.y), vf_all(p.x))[3] - atan2(p.y, p.x)) < 4e-6);
    }
}

static void lanes_are_moved_and_converted_as_stated(void **state) {
    static volatile float odd[LANES] = {NAN, INFINITY, -INFINITY, 3e9f, -3e9f, -2.9f, 2.9f, 2e9f};
    const int32_t wholes[LANES] = {INT32_MIN, INT32_MIN, INT32_MIN, INT32_MIN,
                                   INT32_MIN, -2,        2,         2000000000};
    vf x, rows[4], lanes = vf_from(VI_LANE);
    for (int lane = 0; lane < LANES; lane++) x[lane] = odd[lane];
    vf_transpose_halves(lanes, lanes + 10, lanes + 20, lanes + 30, rows);
    for (int lane = 0; lane < LANES; lane++) {
        assert_int_equal(vi_truncate(x)[lane], wholes[lane]);
        assert_int_equal(vf_shuffle(lanes, 3 * VI_LANE + 1)[lane], (3 * lane + 1) % LANES);
        for (int row = 0; row < 4; row++)
            assert_int_equal(rows[row][lane], lane % 4 * 10 + lane - lane % 4 + row);
    }
    for (int32_t bits = 0; bits < 256; bits++)
        assert_int_equal(vi_bits(-(vi_all(bits) >> VI_LANE & 1)), bits);
}

static void sorting_keeps_the_order_of_equal_keys(void **state) {
    enum { COUNT = 5000 };
    static uint64_t items[2 * COUNT];
    for (uint32_t i = 0; i < COUNT; i++) items[i] = tsl_keyed(tsl_mix(i % 700), i);
    tsl_sort_keyed(items, items + COUNT, COUNT);
    for (size_t i = 1; i < COUNT; i++) assert_true(items[i - 1] < items[i]);
}

static void count_visits(tsl_context *context, void *visits, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++) ((int *)visits)[i]++;
}

static void the_pool_visits_each_item_once(void **state) {
    static int visits[1001];
    tsl_context context = {0};
    for (int threads = 1; threads <= 7; threads += 3) {
        tsl_set_threads(threads);
        assert_int_equal(tsl_parallel(&context, TSL_COUNT(visits), 16, count_visits, visits),
                         TSL_OK);
    }
    for (size_t i = 0; i < TSL_COUNT(visits); i++) assert_int_equal(visits[i], 3);
    context.cancel = true;
    assert_int_equal(tsl_parallel(&context, TSL_COUNT(visits), 16, count_visits, visits),
                     TSL_CANCELLED);
    assert_int_equal(visits[1000], 3);
    tsl_set_threads(0);
}

static void write_text(const char *folder, const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    assert_int_equal(tsl_file_write(&(tsl_context){0}, path, text, strlen(text)), TSL_OK);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    return remove(path);
}

static void the_tightest_control_group_above_limits_memory(void **state) {
    char top[] = "/tmp/tousle-groups-XXXXXX", membership[64];
    assert_non_null(mkdtemp(top));
    snprintf(membership, sizeof membership, "%s/membership", top);
    assert_true(tsl_group_memory(membership, top) == SIZE_MAX);
    write_text(top, "membership", "1:cpu:/other\n0::/farm/job/step\n");
    write_text(top, "farm/job/step/memory.max", "max\n");
    assert_true(tsl_group_memory(membership, top) == SIZE_MAX);
    write_text(top, "other/memory.max", "1\n");
    write_text(top, "farm/job/memory.max", "5000\n");
    write_text(top, "memory.max", "9000\n");
    assert_int_equal(tsl_group_memory(membership, top), 5000);
    write_text(top, "membership", "4:memory:/seen/only/outside\n0::/\n");
    write_text(top, "memory/memory.limit_in_bytes", "7000\n");
    assert_int_equal(tsl_group_memory(membership, top), 7000);
    nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int test_base(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vector_functions_agree_with_the_c_library),
        cmocka_unit_test(lanes_are_moved_and_converted_as_stated),
        cmocka_unit_test(sorting_keeps_the_order_of_equal_keys),
        cmocka_unit_test(the_pool_visits_each_item_once),
        cmocka_unit_test(the_tightest_control_group_above_limits_memory),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
