// Replaces the C library's inexact functions throughout the `tousle` command. That is the only way
// to reach Lua's `^`, and it also serves `math`, LuaJIT's compiled code, OpenSubdiv and assimp.
// The Lua module leaves this out, since its process belongs to another program.
#include "base/maths.h"

#define REPLACE(name)                               \
    double name(double x) { return tsl_##name(x); } \
    float name##f(float x) { return (float)tsl_##name(x); }

REPLACE(sin)
REPLACE(cos)
REPLACE(tan)
REPLACE(asin)
REPLACE(acos)
REPLACE(sinh)
REPLACE(cosh)
REPLACE(tanh)
REPLACE(exp)
REPLACE(log)
REPLACE(log2)
REPLACE(log10)

double atan(double x) { return tsl_signed_atan2(x, 1); }
float atanf(float x) { return (float)tsl_signed_atan2(x, 1); }
double atan2(double y, double x) { return tsl_signed_atan2(y, x); }
float atan2f(float y, float x) { return (float)tsl_signed_atan2(y, x); }
double pow(double x, double y) { return tsl_pow(x, y); }
float powf(float x, float y) { return (float)tsl_pow(x, y); }

// Compilers join the sine and cosine of one angle into these.
void sincos(double x, double *sine, double *cosine) { *sine = tsl_sin(x), *cosine = tsl_cos(x); }
void sincosf(float x, float *sine, float *cosine) {
    *sine = (float)tsl_sin(x), *cosine = (float)tsl_cos(x);
}
