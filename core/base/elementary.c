// The elementary functions, from additions, multiplications, divisions and square roots alone.
// Each looks up a nearby value, and corrects that with a short Taylor series. Leading terms are
// pairs of doubles (Dekker, "A floating-point technique for extending the available precision",
// 1971), so that nearly every result is the nearest double, as it is with a good C library.
#include "base/maths.h"

// The unevaluated sum of two doubles, of which `low` is much the smaller.
typedef struct pair {
    double high, low;
} pair;

static pair exact_sum(double a, double b) {
    double sum = a + b, part = sum - a;
    return (pair){sum, (a - (sum - part)) + (b - part)};
}

static pair halves(double x) {
    double spread = x * (0x1p27 + 1), high = spread - (spread - x);
    return (pair){high, x - high};
}

static inline pair exact_product(double a, double b) {
    pair x = halves(a), y = halves(b);
    double product = a * b;
    return (pair){product,
                  x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

static pair whole(double x) { return (pair){x, 0}; }
static pair negated(pair x) { return (pair){-x.high, -x.low}; }
static double rounded(pair x) { return x.high + x.low; }

static pair plus(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static inline pair times(pair a, pair b) {
    pair product = exact_product(a.high, b.high);
    return (pair){product.high, product.low + (a.high * b.low + a.low * b.high)};
}

static inline pair over(pair a, pair b) {
    double ratio = a.high / b.high;
    pair back = exact_product(ratio, b.high);
    return (pair){ratio, (a.high - back.high - back.low + a.low - ratio * b.low) / b.high};
}

// The nearest whole number, for |x| below 2^51.
static double nearest(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

static const pair QUARTER_TURN = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54};
static const double QUARTER_TURN_REST = -0x1.f1976b7ed8fbcp-110;

// Of 0, 1/16, 2/16 and so on.
static const pair SINES[] = {
    {0, 0},
    {0x1.ffaaaeeed4edbp-5, -0x1.2d16d32684b69p-59},
    {0x1.feaaeee86ee36p-4, -0x1.afcb2bcc6f03bp-59},
    {0x1.7dc102fbaf2b5p-3, 0x1.5ab50e23c97c3p-59},
    {0x1.faaeed4f31577p-3, -0x1.15d88508e32b8p-57},
    {0x1.3ad129769d3d8p-2, 0x1.03d550487839ap-63},
    {0x1.7710255764214p-2, -0x1.6ead7314bb6cep-57},
    {0x1.b1d8305321617p-2, -0x1.ae242cb99f519p-56},
    {0x1.eaee8744b05fp-2, -0x1.789b43c9b027dp-58},
    {0x1.110d0c4b69c3bp-1, 0x1.d918998809981p-55},
    {0x1.2b91dea88421ep-1, -0x1.fa371db216abp-55},
    {0x1.44eb381cf386bp-1, -0x1.3ed6c1e6a5505p-55},
    {0x1.5cffc16bf8f0dp-1, 0x1.96cb370eb578ap-55},
    {0x1.73b7680dea578p-1, -0x1.2248306dc12a2p-56},
};
static const pair COSINES[] = {
    {0x1p0, 0},
    {0x1.ff0015549f4d3p-1, 0x1.328387b99426fp-55},
    {0x1.fc015527d5bd3p-1, 0x1.b68f35094efb8p-55},
    {0x1.f706bdf9ece1cp-1, -0x1.698c80c36dcb4p-55},
    {0x1.f01549f7deea1p-1, 0x1.d3c1e99e5cafdp-55},
    {0x1.e733ea0193d4p-1, -0x1.6428b3546ce13p-55},
    {0x1.dc6b7eb995912p-1, 0x1.4b364776dcd35p-58},
    {0x1.cfc6cfa52ad9fp-1, 0x1.8b5b5508f2a0dp-55},
    {0x1.c1528065b7d5p-1, -0x1.892111312e828p-55},
    {0x1.b11d04162a4c6p-1, 0x1.1dd561efbc0c2p-56},
    {0x1.9f368ed912f85p-1, -0x1.1d200c5791606p-55},
    {0x1.8bb105a5dc9p-1, 0x1.863e03e9474c1p-55},
    {0x1.769fec655211fp-1, -0x1.827d5cf8c68c5p-57},
    {0x1.6018526f563dfp-1, 0x1.46ca5e0e432dp-55},
};

// The sine of `angle` plus some quarter turns.
static pair wave(double angle, int quarters) {
    if (!isfinite(angle)) return whole(NAN);
    if (fabs(angle) > TSL_MOST_RADIANS) angle = fmod(angle, 2 * TSL_PI);
    double turns = nearest(angle * (2 / TSL_PI));
    pair x = whole(angle);
    if (turns != 0) {
        pair first = exact_product(turns, QUARTER_TURN.high);
        x = plus(exact_sum(angle - first.high, -first.low),
                 exact_product(-turns, QUARTER_TURN.low));
        x.low -= turns * QUARTER_TURN_REST;
    }
    int quadrant = (int)(((int64_t)turns + quarters) & 3);
    bool flip = quadrant >= 2;
    if (x.high < 0) x = negated(x), flip ^= quadrant % 2 == 0;

    int row = (int)(x.high * 16 + 0.5);
    pair value = quadrant % 2 ? COSINES[row] : SINES[row];
    pair slope = quadrant % 2 ? negated(SINES[row]) : COSINES[row];
    pair step = exact_sum(x.high - row / 16.0, x.low), rise = times(slope, step);
    double t = step.high * step.high;
    double even = t * (-1.0 / 2 + t * (1.0 / 24 + t * (-1.0 / 720 + t * (1.0 / 40320))));
    double odd = t * (-1.0 / 6 + t * (1.0 / 120 + t * (-1.0 / 5040 + t * (1.0 / 362880))));
    rise.low += value.high * even + rise.high * odd;
    return flip ? negated(plus(value, rise)) : plus(value, rise);
}

// Below this, an odd function of x rounds to x.
static const double SLIGHT = 0x1p-28;

double tsl_sin(double angle) { return fabs(angle) < SLIGHT ? angle : wave(angle, 0).high; }
double tsl_cos(double angle) { return wave(angle, 1).high; }
double tsl_tan(double angle) {
    return fabs(angle) < SLIGHT ? angle : rounded(over(wave(angle, 0), wave(angle, 1)));
}

// 1/3 + t/5 + t^2/7 and so on, which the arc tangent and the logarithm share.
static double odd_series(double t) {
    return 1.0 / 3 +
           t * (1.0 / 5 + t * (1.0 / 7 + t * (1.0 / 9 + t * (1.0 / 11 + t * (1.0 / 13 + t / 15)))));
}

// Of 0, 1/8, 2/8 and so on.
static const pair ARC_TANGENTS[] = {
    {0, 0},
    {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
    {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
    {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
    {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
    {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
    {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
    {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
    {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55},
};

// The direction of (x, y), or of (-x, y) if `backward`. Neither is negative, and the greater is
// near 1.
static double direction(pair y, pair x, bool backward) {
    bool steep = y.high > x.high;
    pair rise = steep ? x : y, run = steep ? y : x;
    int row = (int)(8 * rise.high / run.high + 0.5);
    pair known = whole(row / 8.0);
    pair step = over(plus(rise, negated(times(known, run))), plus(run, times(known, rise)));
    double t = step.high * step.high;
    step.low -= t * (step.low + step.high * odd_series(-t));
    pair angle = plus(ARC_TANGENTS[row], step);
    if (steep != backward) angle = negated(angle);
    return plus(times(whole(steep ? 1 : 2 * backward), QUARTER_TURN), angle).high;
}

double tsl_signed_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    double rise = fabs(y), run = fabs(x);
    if (isinf(rise) || isinf(run)) rise = isinf(rise) != 0, run = isinf(run) != 0;
    if (rise == 0) run = 1;
    if (!signbit(x) && rise / run < 0x1p-60) return copysign(rise / run, y);
    int size;
    frexp(TSL_MAX(rise, run), &size);
    return copysign(direction(whole(ldexp(rise, -size)), whole(ldexp(run, -size)), signbit(x)), y);
}

double tsl_atan2(double y, double x) { return tsl_signed_atan2(y + 0.0, x + 0.0); }

// The square root of 1 - x^2.
static pair other_side(double x) {
    pair squared = times(exact_sum(1, -x), exact_sum(1, x));
    double root = sqrt(squared.high);
    if (root == 0) return whole(0);
    return (pair){root, plus(squared, exact_product(-root, root)).high / (2 * root)};
}

double tsl_asin(double x) {
    if (!(fabs(x) <= 1)) return NAN;
    return fabs(x) < SLIGHT ? x : copysign(direction(whole(fabs(x)), other_side(x), false), x);
}

double tsl_acos(double x) {
    return fabs(x) <= 1 ? direction(other_side(x), whole(fabs(x)), x < 0) : NAN;
}

// The high part is short, so its products with exponents are exact.
static const pair LN2 = {0x1.62e42fefap-1, 0x1.cf79abc9e3b3ap-40};

// Two to the power of 0, 1/16, 2/16 and so on.
static const pair POWERS[] = {
    {0x1p0, 0},
    {0x1.0b5586cf9890fp0, 0x1.8a62e4adc610bp-54},
    {0x1.172b83c7d517bp0, -0x1.19041b9d78a76p-55},
    {0x1.2387a6e756238p0, 0x1.9b07eb6c70573p-54},
    {0x1.306fe0a31b715p0, 0x1.6f46ad23182e4p-55},
    {0x1.3dea64c123422p0, 0x1.ada0911f09ebcp-55},
    {0x1.4bfdad5362a27p0, 0x1.d4397afec42e2p-56},
    {0x1.5ab07dd485429p0, 0x1.6324c054647adp-54},
    {0x1.6a09e667f3bcdp0, -0x1.bdd3413b26456p-54},
    {0x1.7a11473eb0187p0, -0x1.41577ee04992fp-55},
    {0x1.8ace5422aa0dbp0, 0x1.6e9f156864b27p-54},
    {0x1.9c49182a3f09p0, 0x1.c7c46b071f2bep-56},
    {0x1.ae89f995ad3adp0, 0x1.7a1cd345dcc81p-54},
    {0x1.c199bdd85529cp0, 0x1.11065895048ddp-55},
    {0x1.d5818dcfba487p0, 0x1.2ed02d75b3707p-55},
    {0x1.ea4afa2a490dap0, -0x1.e9c23179c2893p-54},
};

// e to the x is the result times two to the `*exponent`.
static pair exponential(pair x, int *exponent) {
    if (fabs(x.high) > 800) x = whole(copysign(800, x.high));
    double steps = nearest(x.high * (16 / LN2.high));
    int row = (int)steps & 15;
    *exponent = ((int)steps - row) / 16;
    pair step = exact_sum(x.high - steps / 16 * LN2.high, x.low - steps / 16 * LN2.low);
    double t = step.high, rest = 1.0 / 720 + t * (1.0 / 5040 + t * (1.0 / 40320 + t / 362880));
    step.low +=
        t * (step.low + t * (0.5 + t * (1.0 / 6 + t * (1.0 / 24 + t * (1.0 / 120 + t * rest)))));
    return plus(POWERS[row], times(POWERS[row], step));
}

static double exp_of_pair(pair x) {
    int exponent;
    double scaled = exponential(x, &exponent).high;
    return ldexp(scaled, exponent);
}

double tsl_exp(double x) { return isnan(x) ? NAN : exp_of_pair(whole(x)); }

// Half of e^x plus `sign` times e^-x, for x >= 0, and divided by two to the `*exponent`.
static pair hyperbolic(double x, double sign, int *exponent) {
    pair up = exponential(whole(x), exponent);
    pair down = over(whole(ldexp(sign, -2 * *exponent)), up);
    --*exponent;
    return plus(up, down);
}

double tsl_sinh(double x) {
    if (!(fabs(x) >= SLIGHT)) return x;
    int exponent;
    double scaled = hyperbolic(fabs(x), -1, &exponent).high;
    return copysign(ldexp(scaled, exponent), x);
}

double tsl_cosh(double x) {
    if (isnan(x)) return x;
    int exponent;
    double scaled = hyperbolic(fabs(x), 1, &exponent).high;
    return ldexp(scaled, exponent);
}

double tsl_tanh(double x) {
    if (!(fabs(x) >= SLIGHT)) return x;
    int unused;
    pair odd = hyperbolic(fabs(x), -1, &unused), even = hyperbolic(fabs(x), 1, &unused);
    return copysign(rounded(over(odd, even)), x);
}

// Of 11/16, 12/16 and so on.
static const pair LOGARITHMS[] = {
    {-0x1.7fafa3bd8151cp-2, 0x1.219024acd3b77p-58},
    {-0x1.269621134db92p-2, -0x1.e0efadd9db02bp-56},
    {-0x1.a93ed3c8ad9e3p-3, -0x1.bcafa9de97203p-57},
    {-0x1.1178e8227e47cp-3, 0x1.0e63a5f01c691p-58},
    {-0x1.08598b59e3a07p-4, 0x1.dd7009902bf32p-58},
    {0, 0},
    {0x1.f0a30c01162a6p-5, 0x1.85f325c5bbacdp-59},
    {0x1.e27076e2af2e6p-4, -0x1.61578001e0162p-60},
    {0x1.5ff3070a793d4p-3, -0x1.bc60efafc6f6ep-58},
    {0x1.c8ff7c79a9a22p-3, -0x1.4f689f8434012p-57},
    {0x1.1675cababa60ep-2, 0x1.ce63eab883717p-61},
    {0x1.4618bc21c5ec2p-2, 0x1.f42decdeccf1dp-56},
};

// For a positive, finite x.
static pair logarithm(double x) {
    int exponent;
    double m = frexp(x, &exponent);
    if (m < 0.7) m *= 2, exponent--;
    int row = (int)(16 * m + 0.5);
    pair step = over(whole(2 * (m - row / 16.0)), exact_sum(m, row / 16.0));
    double t = step.high * step.high / 4;
    step.low += t * (step.low + step.high * odd_series(t));
    return plus(plus((pair){exponent * LN2.high, exponent * LN2.low}, LOGARITHMS[row - 11]), step);
}

static bool is_ordinary(double x) { return x > 0 && x < INFINITY; }

double tsl_log(double x) {
    return is_ordinary(x) ? logarithm(x).high : x == 0 ? -INFINITY : x > 0 ? x : NAN;
}

double tsl_log2(double x) {
    return is_ordinary(x)
               ? rounded(times(logarithm(x), (pair){0x1.71547652b82fep0, 0x1.777d0ffda0d24p-56}))
               : tsl_log(x);
}

double tsl_log10(double x) {
    return is_ordinary(x)
               ? rounded(times(logarithm(x), (pair){0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}))
               : tsl_log(x);
}

double tsl_pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (y == 2) return x * x;
    bool is_whole = y == floor(y), is_odd = is_whole && y / 2 != floor(y / 2);
    if (isnan(x) || isnan(y) || (is_ordinary(-x) && !is_whole)) return NAN;
    double size = fabs(x), power;
    if (size == 1)
        power = 1;
    else if (!is_ordinary(size) || fabs(y) > 0x1p64)
        power = (size > 1) == (y > 0) ? INFINITY : 0;
    else
        power = y == 0.5 ? sqrt(size) : exp_of_pair(times(logarithm(size), whole(y)));
    return is_odd ? copysign(power, x) : power;
}
