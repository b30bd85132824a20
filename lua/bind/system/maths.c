// The core's elementary functions, for `tousle.math`.
#include "bind/bind.h"

#define FUNCTION(name, value)              \
    static int l_##name(lua_State *L) {    \
        double x = luaL_checknumber(L, 1); \
        lua_pushnumber(L, value);          \
        return 1;                          \
    }

// As Lua 5.4 works it out.
static double in_base(double x, double base) {
    return base == 2 ? tsl_log2(x) : base == 10 ? tsl_log10(x) : tsl_log(x) / tsl_log(base);
}

FUNCTION(sin, tsl_sin(x))
FUNCTION(cos, tsl_cos(x))
FUNCTION(tan, tsl_tan(x))
FUNCTION(asin, tsl_asin(x))
FUNCTION(acos, tsl_acos(x))
FUNCTION(atan, tsl_signed_atan2(x, luaL_optnumber(L, 2, 1)))
FUNCTION(exp, tsl_exp(x))
FUNCTION(log, lua_isnoneornil(L, 2) ? tsl_log(x) : in_base(x, luaL_checknumber(L, 2)))
FUNCTION(pow, tsl_pow(x, luaL_checknumber(L, 2)))

EXPORTS(EXPORT(sin), EXPORT(cos), EXPORT(tan), EXPORT(asin), EXPORT(acos), EXPORT(atan),
        EXPORT(exp), EXPORT(log), EXPORT(pow))
