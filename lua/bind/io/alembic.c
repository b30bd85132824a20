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

KERNEL(abc_begin, tsl_abc_timing, "abc writer", tsl_abc_begin(context, in[0], options, out),
       INPUT("output"), OPTION(NUMBERS, times), OPTION(DOUBLE, fps))

typedef struct entry_options {
    uint32_t parent, index;
    tsl_abc_column column;
    bool is_object, is_scalar;
    int type;
    const void *values, *numbers, *text; // one of these has a sample's bytes
} entry_options;

static tsl_status find_child(tsl_context *context, tsl_abc_tree *tree, entry_options *it) {
    tsl_abc_enter(context, tree);
    it->index = (it->is_object ? tsl_abc_object_in : tsl_abc_compound_in)(
        tree, it->parent, it->column.name, it->column.metadata);
    return context->status;
}

static tsl_status put(tsl_context *context, tsl_abc_tree *tree, entry_options *it) {
    const void *bytes = it->values ? it->values : it->numbers ? it->numbers : it->text;
    it->column.kind = it->is_scalar ? TSL_ABC_SCALAR : TSL_ABC_ARRAY, it->column.type = it->type;
    tsl_abc_enter(context, tree);
    tsl_abc_put(tree, it->parent, it->column, bytes,
                tsl_block_size(bytes) / (it->column.extent * tsl_abc_type_size(it->column.type)));
    return context->status;
}

#define COLUMN(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(column.member) }

KERNEL(abc_child, entry_options, NULL, find_child(context, in[0], options), INPUT("abc writer"),
       OPTION(U32, parent), COLUMN(STRING, name), COLUMN(STRING, metadata), OPTION(BOOL, is_object),
       RESULT(U32, index))
KERNEL(abc_put, entry_options, NULL, put(context, in[0], options), INPUT("abc writer"),
       OPTION(U32, parent), COLUMN(STRING, name), COLUMN(STRING, metadata), COLUMN(U32, extent),
       COLUMN(BOOL, once), OPTION(BOOL, is_scalar),
       TYPED(CHOICE, type, "bool u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64 string"),
       DATA(values, "values"), OPTION(NUMBERS, numbers), OPTION(STRING, text))
KERNEL(abc_put_faces, entry_options, NULL,
       tsl_abc_put_faces(context, in[0], options->parent, options->index, in[1]),
       INPUT("abc writer"), INPUT("mesh"), OPTION(U32, parent), OPTION(U32, index))
KERNEL(abc_close_sample, bind_nothing, NULL,
       (tsl_abc_enter(context, in[0]), tsl_abc_close_sample(in[0])), INPUT("abc writer"))
KERNEL(abc_end, bind_nothing, NULL, tsl_abc_end(context, in[0]), INPUT("abc writer"))

EXPORTS(EXPORT(abc_index), EXPORT(abc_mesh), EXPORT(abc_pose), EXPORT(abc_hair),
        EXPORT(abc_check_keys), EXPORT(abc_times), EXPORT(abc_view), EXPORT(abc_cameras),
        EXPORT(abc_begin), EXPORT(abc_child), EXPORT(abc_put), EXPORT(abc_put_faces),
        EXPORT(abc_close_sample), EXPORT(abc_end))
