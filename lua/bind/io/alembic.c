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

KERNEL(abc_begin, tsl_abc_timing, "abc writer", tsl_abc_begin(context, in[0], options, out),
       INPUT("output"), OPTION(NUMBERS, times), OPTION(DOUBLE, fps))
KERNEL(abc_add_hair, bind_nothing, NULL, tsl_abc_add_hair(context, in[0], in[1]),
       INPUT("abc writer"), INPUT("hair"))
KERNEL(abc_add_mesh, bind_nothing, NULL, tsl_abc_add_mesh(context, in[0], in[1]),
       INPUT("abc writer"), INPUT("mesh"))
KERNEL(abc_end, bind_nothing, NULL, tsl_abc_end(context, in[0]), INPUT("abc writer"))

EXPORTS(EXPORT(abc_index), EXPORT(abc_mesh), EXPORT(abc_pose), EXPORT(abc_hair),
        EXPORT(abc_check_keys), EXPORT(abc_times), EXPORT(abc_begin), EXPORT(abc_add_hair),
        EXPORT(abc_add_mesh), EXPORT(abc_end))
