// The elementary functions, against the C library's in long double.
#include "suites.h"

#include <float.h>

enum { TRIALS = 20000 };

static const struct {
    double (*own)(double);
    long double (*exact)(long double);
    int least, most; // the binary exponents of the arguments
} FUNCTIONS[] = {
    {tsl_sin, sinl, -40, 45},     {tsl_cos, cosl, -40, 45},       {tsl_tan, tanl, -40, 45},
    {tsl_asin, asinl, -30, 0},    {tsl_acos, acosl, -60, 0},      {tsl_exp, expl, -60, 9},
    {tsl_sinh, sinhl, -30, 9},    {tsl_cosh, coshl, -30, 9},      {tsl_tanh, tanhl, -30, 9},
    {tsl_log, logl, -1070, 1023}, {tsl_log2, log2l, -1070, 1023}, {tsl_log10, log10l, -1070, 1023},
};

// Of either sign, and below two to the power of `most`.
static double argument(uint32_t seed, uint32_t trial, int least, int most) {
    uint64_t bits = (uint64_t)tsl_mix(tsl_mix(trial) + seed) << 32 | tsl_mix(trial ^ tsl_mix(seed));
    return ldexp((double)(int64_t)bits,
                 least - 63 + (int)(tsl_mix(trial) % (uint32_t)(most - least + 1)));
}

static void assert_within(double ulps, double own, long double exact, double x, double y) {
    double near = (double)exact;
    if (isnan(near) ? isnan(own) : own == near && !signbit(own) == !signbit(near)) return;
    if (fabs(near) < DBL_MIN) ulps = 1;
    if (near != 0 &&
        fabsl(own - exact) <= (long double)ulps * (nextafter(fabs(near), INFINITY) - fabs(near)))
        return;
    fail_msg("%a and %a give %a, not %a", x, y, own, near);
}

static void results_are_nearly_the_nearest(void **state) {
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        for (size_t i = 0; i < TSL_COUNT(FUNCTIONS); i++) {
            int least = FUNCTIONS[i].least, most = FUNCTIONS[i].most;
            double x = trial % 2 ? argument(1, trial, least, most)
                                 : argument(1, trial, 0, TSL_MIN(most, 3));
            if (trial % 8 == 1) x = 1 + argument(1, trial, -52, -3);
            assert_within(0.51, FUNCTIONS[i].own(x), FUNCTIONS[i].exact(x), x, 0);
        }
        int range = trial % 2 ? 2 : 1000;
        double x = argument(2, trial, -range, range), y = argument(3, 3 * trial, -range, range);
        assert_within(0.51, tsl_signed_atan2(y, x), atan2l(y, x), x, y);
        x = fabs(argument(4, trial, -4, 4)), y = argument(5, 3 * trial, -4, 5);
        assert_within(0.52, tsl_pow(x, y), powl(x, y), x, y);
        y = argument(5, trial, 9, 9) / log(x);
        assert_within(1, tsl_pow(x, y), powl(x, y), x, y);
    }
}

static void angles_near_quarter_turns_lose_nothing(void **state) {
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        double x = (trial < 1000 ? trial : tsl_mix(trial)) * (TSL_PI / 2);
        assert_within(0.51, tsl_sin(x), sinl(x), x, 0);
        assert_within(0.51, tsl_cos(x), cosl(x), x, 0);
    }
    assert_true(fabs(hypot(tsl_sin(1e300), tsl_cos(1e300)) - 1) < 1e-15);
}

static void special_values_are_those_of_c(void **state) {
    const double sizes[] = {0,   5e-324, 1e-300, 0.5,     1,        2,  3,
                            710, 745,    1e13,   DBL_MAX, INFINITY, NAN};
    for (size_t a = 0; a < 2 * TSL_COUNT(sizes); a++) {
        double x = a % 2 ? -sizes[a / 2] : sizes[a / 2];
        for (size_t i = 0; i < TSL_COUNT(FUNCTIONS); i++)
            if (fabs(x) != DBL_MAX || i > 2)
                assert_within(0.51, FUNCTIONS[i].own(x), FUNCTIONS[i].exact(x), x, 0);
        for (size_t b = 0; b < 2 * TSL_COUNT(sizes); b++) {
            double y = b % 2 ? -sizes[b / 2] : sizes[b / 2];
            assert_within(1, tsl_pow(x, y), powl(x, y), x, y);
            assert_within(0.51, tsl_signed_atan2(y, x), atan2l(y, x), x, y);
        }
    }
    assert_true(tsl_atan2(-0.0, -1) == TSL_PI && tsl_atan2(0, -0.0) == 0);
}

static void exact_results_are_exact(void **state) {
    for (int n = -1074; n <= 1023; n++)
        assert_true(tsl_pow(2, n) == ldexp(1, n) && tsl_log2(ldexp(1, n)) == n);
    for (int64_t base = 3; base < 200; base++)
        for (int64_t n = 1, power = base; power < 1LL << 53; n++, power *= base)
            assert_true(tsl_pow((double)base, (double)n) == (double)power &&
                        (base != 10 || tsl_log10((double)power) == (double)n));
}

int test_elementary(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_nearly_the_nearest),
        cmocka_unit_test(angles_near_quarter_turns_lose_nothing),
        cmocka_unit_test(special_values_are_those_of_c),
        cmocka_unit_test(exact_results_are_exact),
    };
    return cmocka_run_group_tests_name("elementary", tests, NULL, NULL);
}
