// Alembic, in both directions.
#include "bind/clip.h"

typedef struct sample_options {
    const char *path;
    tsl_clip_moment moment;
    double seconds;
    size_t checked;
} sample_options;

KERNEL(abc_index, bind_path, "archive", WITH_SOURCE(tsl_abc_index_read(context, source, out)),
       REQUIRED(STRING, path))
KERNEL(abc_mesh, bind_path, "mesh", WITH_SOURCE(tsl_abc_read_mesh(context, in[0], source, out)),
       INPUT("archive"), REQUIRED(STRING, path))
KERNEL(abc_pose, sample_options, "mesh",
       WITH_SOURCE(tsl_abc_pose_mesh(context, in[0], source, &options->moment, out)),
       INPUT("archive"), REQUIRED(STRING, path), MOMENT)
KERNEL(abc_hair, sample_options, "hair",
       WITH_SOURCE(tsl_abc_read_hair(context, in[0], source, options->seconds, out)),
       INPUT("archive"), REQUIRED(STRING, path), OPTION(DOUBLE, seconds))
KERNEL(abc_check_keys, sample_options, NULL,
       WITH_SOURCE(tsl_abc_check_keys(context, in[0], source, &options->checked)), INPUT("archive"),
       REQUIRED(STRING, path), RESULT(SIZE, checked))

// abc_times(archive): the seconds at which it has samples.
static int l_abc_times(lua_State *L) {
    bind_push_numbers(L, ((const tsl_abc_index *)bind_check(L, 1, "archive"))->moments);
    return 1;
}

KERNEL(abc_view, view_options, NULL,
       WITH_SOURCE(tsl_abc_view(context, in[0], source, options->camera, &options->moment,
                                &options->view)),
       INPUT("archive"), REQUIRED(STRING, path), VIEW)

// abc_cameras(archive): { number, name } for each, where the name is its path.
static int l_abc_cameras(lua_State *L) {
    const tsl_abc_index *index = bind_check(L, 1, "archive");
    tsl_scope *scope = bind_scope(L);
    tsl_list objects = tsl_abc_cameras(scope, index);
    lua_newtable(L);
    for (size_t i = 0; i < objects.count; i++) {
        char path[256];
        tsl_abc_path(index, TSL_ITEMS(objects, uint32_t)[i], path);
        lua_newtable(L);
        set_integer(L, "number", TSL_ITEMS(objects, uint32_t)[i]);
        lua_pushstring(L, path), lua_setfield(L, -2, "name");
        lua_rawseti(L, -2, (int)i + 1);
    }
    bind_finish(L, scope);
    return 1;
}

// abc_key(values or string): the sixteen bytes that stand before them as a sample, and their size.
static int l_abc_key(lua_State *L) {
    size_t size = 0;
    const void *bytes =
        lua_isstring(L, 1) ? lua_tolstring(L, 1, &size) : bind_check(L, 1, "values");
    if (!lua_isstring(L, 1)) size = tsl_block_size(bytes);
    tsl_sample_key key = tsl_sample_key_of(bytes, size);
    lua_pushlstring(L, (const char *)&key, sizeof key);
    lua_pushinteger(L, (lua_Integer)size);
    return 2;
}

EXPORTS(EXPORT(abc_index), EXPORT(abc_mesh), EXPORT(abc_pose), EXPORT(abc_hair),
        EXPORT(abc_check_keys), EXPORT(abc_times), EXPORT(abc_view), EXPORT(abc_cameras),
        EXPORT(abc_key))
