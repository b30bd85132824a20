// The player's public face, on the stored files of each version.
#include "suites.h"

#include "player/tousle_player.h"

#include <pthread.h>
#include <string.h>

#define OLD "tests/fixtures/1.0.0/"

static const char *const SHOTS[] = {OLD "attached.tousle", OLD "following.tousle",
                                    OLD "overlaid.tousle", OLD "samples.tousle",
                                    "tests/fixtures/version-2.tousle"};

enum { MOST_FLOATS = 1 << 14, TIMES = 9, THREADS = 4 };

// Returns how many floats there are.
static size_t read_array(const tsl_player_frame *frame, const char *name, float *out) {
    const tsl_player_array *array = tsl_player_find(frame, name);
    size_t count = frame->points * (size_t)array->components;
    assert_true(count <= MOST_FLOATS);
    assert_true(tsl_player_copy(frame, name, TSL_PLAYER_PER_POINT, NULL, out, 4 * count, NULL));
    return count;
}

static size_t read_at(const tsl_player *player, double seconds, const char *name, float *out) {
    const tsl_player_frame *frame = tsl_player_at(player, seconds, TSL_PLAYER_VELOCITY, NULL);
    size_t count = read_array(frame, name, out);
    tsl_player_release(frame);
    return count;
}

static void velocities_are_the_slope_of_the_points(void **state) {
    static float before[MOST_FLOATS], after[MOST_FLOATS], velocities[MOST_FLOATS];
    for (size_t shot = 0; shot < TSL_COUNT(SHOTS); shot++) {
        const tsl_player *player = tsl_player_open(SHOTS[shot], 1, NULL);
        assert_non_null(player);
        const double *t = player->times, step = t[1] - t[0];
        if (player->time_count < 3) {
            tsl_player_close(player);
            continue;
        }
        const double cases[][3] = {{t[0], t[1], t[2]},
                                   {t[0], t[0], t[1]},
                                   {t[0] + step / 4, t[0] + step / 4, t[1]},
                                   {t[0], t[1] - step / 4, t[1] - step / 4},
                                   {t[0] - 2, t[0] - 1, t[0]}};
        for (size_t c = 0; c < TSL_COUNT(cases); c++) {
            read_at(player, cases[c][0], "position", before),
                read_at(player, cases[c][2], "position", after);
            for (size_t i = read_at(player, cases[c][1], "velocity", velocities); i--;)
                assert_float_equal(velocities[i],
                                   (after[i] - before[i]) / (float)(cases[c][2] - cases[c][0]),
                                   1e-4f);
        }
        tsl_player_close(player);
    }
}

static void a_copy_is_in_the_callers_space_and_bounds_hold_the_hair(void **state) {
    static float ours[MOST_FLOATS], theirs[MOST_FLOATS], widths[MOST_FLOATS];
    const double turn[12] = {100, 0, 0, 7, 0, 0, -100, 0, 0, 100, 0, 0};
    const tsl_player *player = tsl_player_open(SHOTS[1], 1, NULL);
    const tsl_player_frame *frame = tsl_player_at(player, 0.07, 0, NULL);
    tsl_player_close(player); // the frame outlives it
    size_t count = read_array(frame, "position", ours);
    read_array(frame, "width", widths);
    assert_true(
        tsl_player_copy(frame, "position", TSL_PLAYER_PER_POINT, turn, theirs, 4 * count, NULL));
    double box[6], gap[6] = {1, 1, 1, 1, 1, 1};
    tsl_player_bounds(frame, box);
    for (size_t i = 0; i < count; i++) {
        float wanted =
            (float[]){100 * ours[i] + 7, -100 * ours[i + 1], 100 * ours[i - (i > 0)]}[i % 3];
        assert_float_equal(theirs[i], wanted, 1e-4f);
        gap[i % 3] = fmin(gap[i % 3], ours[i] - widths[i / 3] / 2 - box[i % 3]);
        gap[3 + i % 3] = fmin(gap[3 + i % 3], box[3 + i % 3] - ours[i] - widths[i / 3] / 2);
    }
    for (int side = 0; side < 6; side++) assert_true(gap[side] > -1e-7 && gap[side] < 1e-4);
    assert_true(tsl_player_copy(frame, "position", TSL_PLAYER_PER_STRAND, NULL, theirs,
                                12 * frame->strands, NULL));
    assert_memory_equal(theirs + 3, ours + 3 * (size_t)frame->offsets[1], 12);
    assert_true(tsl_player_copy(frame, "width", TSL_PLAYER_PER_STRAND, turn, theirs,
                                4 * frame->strands, NULL));
    assert_float_equal(theirs[0], 100 * widths[0], 1e-8f);
    tsl_player_error error;
    assert_false(tsl_player_copy(frame, "width", TSL_PLAYER_PER_STRAND, NULL, theirs, 4, &error));
    assert_non_null(strstr(error.message, "bytes, not 4"));
    assert_false(tsl_player_copy(frame, "nothing", TSL_PLAYER_PER_STRAND, NULL, theirs, 0, &error));
    tsl_player_release(frame);
}

static void a_share_is_some_of_the_same_hairs_widened(void **state) {
    static float all[3][MOST_FLOATS], half[3][MOST_FLOATS];
    for (size_t shot = 0; shot < TSL_COUNT(SHOTS); shot++) {
        const tsl_player *whole = tsl_player_open(SHOTS[shot], 1, NULL),
                         *some = tsl_player_open(SHOTS[shot], 0.5, NULL);
        assert_in_range(2 * some->strands, whole->strands - 1, whole->strands + 1);
        float wider = (float)whole->strands / (float)some->strands;
        double seconds = whole->times[0] + 0.01;
        read_at(whole, seconds, "position", all[0]), read_at(whole, seconds, "width", all[1]);
        read_at(some, seconds, "width", half[1]);
        read_at(whole, seconds, "id", all[2]), read_at(some, seconds, "id", half[2]);
        read_at(some, seconds, "position", half[0]);
        for (size_t i = 0, same = 0; i < some->points; i++, same++) {
            while (same < whole->points && memcmp(all[2] + same, half[2] + i, 4) != 0)
                same++; // NOLINT: ids
            for (size_t c = 0; c < 3; c++)
                assert_float_equal(half[0][3 * i + c], all[0][3 * same + c], 1e-6f);
            assert_float_equal(half[1][i], wider * all[1][same], 1e-9f);
        }
        tsl_player_close(whole), tsl_player_close(some);
    }
}

typedef struct viewing {
    const tsl_player *player;
    size_t first;
    tsl_digest digests[TIMES];
} viewing;

static void *view(void *user) {
    viewing *it = user;
    for (size_t step = 0; step < TIMES; step++) {
        size_t at = (it->first + 4 * step) % TIMES;
        const tsl_player_frame *frame = tsl_player_at(
            it->player, it->player->times[0] + (double)at / 96, TSL_PLAYER_VELOCITY, NULL);
        tsl_digest_add(it->digests + at, frame->arrays[0].data, 12 * frame->points);
        tsl_digest_add(it->digests + at, tsl_player_find(frame, "velocity")->data,
                       12 * frame->points);
        tsl_player_release(frame);
    }
    return NULL;
}

static void threads_that_share_a_player_get_the_same_bytes_in_any_order(void **state) {
    size_t blocks = tsl_memory().blocks;
    for (size_t shot = 0; shot < TSL_COUNT(SHOTS); shot++) {
        viewing alone = {tsl_player_open(SHOTS[shot], 1, NULL)}, others[THREADS];
        view(&alone);
        pthread_t threads[THREADS];
        const tsl_player *shared = tsl_player_open(SHOTS[shot], 1, NULL);
        for (size_t i = 0; i < THREADS; i++) {
            others[i] = (viewing){i ? shared : alone.player, i + 1};
            pthread_create(threads + i, NULL, view, others + i);
        }
        for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
        for (size_t i = 0; i < THREADS; i++)
            assert_memory_equal(others[i].digests, alone.digests, sizeof alone.digests);
        tsl_player_close(shared), tsl_player_close(alone.player);
        assert_int_equal(tsl_memory().blocks, blocks);
    }
}

static void what_cannot_be_played_is_an_error(void **state) {
    const char *const cases[][2] = {{OLD "absent.tousle", "cannot be read"},
                                    {OLD "shots.csv", "is not a Tousle file"},
                                    {OLD "body.tousle", "has no hair"},
                                    {OLD "baked", "is a folder"}};
    tsl_player_error error;
    for (size_t c = 0; c < TSL_COUNT(cases); c++) {
        assert_null(tsl_player_open(cases[c][0], 1, &error));
        assert_non_null(strstr(error.message, cases[c][1]));
    }
    assert_null(tsl_player_open(SHOTS[0], 0, &error));
    const tsl_player *player = tsl_player_open(SHOTS[0], 1, NULL);
    assert_null(tsl_player_at(player, NAN, 0, &error));
    tsl_player_close(player);
}

static void a_failed_allocation_is_an_error_and_leaks_nothing(void **state) {
    size_t blocks = tsl_memory().blocks;
    for (size_t shot = 0; shot < TSL_COUNT(SHOTS); shot++) {
        const tsl_player_frame *frame = NULL;
        for (long allowed = 0; !frame; allowed++) {
            tsl_player_error error = {""};
            tsl_memory_fail_after(allowed);
            const tsl_player *player = tsl_player_open(SHOTS[shot], 0.5, &error);
            frame =
                player ? tsl_player_at(player, player->times[0] + 0.01, TSL_PLAYER_VELOCITY, &error)
                       : NULL;
            tsl_memory_fail_after(-1);
            assert_true(frame || strstr(error.message, "memory"));
            tsl_player_release(frame), tsl_player_close(player);
            assert_int_equal(tsl_memory().blocks, blocks);
        }
    }
}

int test_player(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(velocities_are_the_slope_of_the_points),
        cmocka_unit_test(a_copy_is_in_the_callers_space_and_bounds_hold_the_hair),
        cmocka_unit_test(a_share_is_some_of_the_same_hairs_widened),
        cmocka_unit_test(threads_that_share_a_player_get_the_same_bytes_in_any_order),
        cmocka_unit_test(what_cannot_be_played_is_an_error),
        cmocka_unit_test(a_failed_allocation_is_an_error_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
