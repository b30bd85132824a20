// The module `tousle.core`.
#include "bind.h"

static bind_exports *all_exports;

void bind_register(bind_exports *exports) {
    exports->next = all_exports;
    all_exports = exports;
}

static int unload(lua_State *L) {
    tsl_stop_threads();
    tsl_memory_trim();
    return 0;
}

__attribute__((visibility("default"))) int luaopen_tousle_core(lua_State *L) {
    // Finalisers run newest first, so this one joins the workers after the last job has gone and
    // before Lua unloads their code.
    lua_newuserdata(L, 1);
    lua_newtable(L);
    lua_pushcfunction(L, unload);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    luaL_ref(L, LUA_REGISTRYINDEX);

    bind_open_data(L);
    bind_open_jobs(L);
    lua_newtable(L);
    for (const bind_exports *exports = all_exports; exports; exports = exports->next)
        luaL_setfuncs(L, exports->functions, 0);
    luaL_newmetatable(L, "tousle.statuses");
    lua_setfield(L, -2, "statuses");
    lua_pushliteral(L, TSL_VERSION);
    lua_setfield(L, -2, "version");
    lua_pushliteral(L, TSL_SOURCES);
    lua_setfield(L, -2, "sources");
    return 1;
}
