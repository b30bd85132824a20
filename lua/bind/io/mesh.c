// Files of meshes and of their motion.
#include "bind/clip.h"

READER(read_ply, "mesh", tsl_ply_read)
READER(read_ply_colors, "colors", tsl_ply_read_colors)
READER(read_obj_colors, "colors", tsl_obj_read_colors)
READER(read_bvh, "rig", tsl_bvh_read)

typedef struct cache_options {
    const char *path;
    int format;
    double fps, fraction;
    tsl_clip_moment moment;
} cache_options;

KERNEL(point_cache, cache_options, "point cache",
       WITH_SOURCE(tsl_point_cache_open(context, source, (tsl_cache_format)options->format,
                                        options->fps, out)),
       REQUIRED(STRING, path), TYPED(CHOICE, format, "pc2 mdd"), REQUIRED(DOUBLE, fps))
KERNEL(point_cache_pose, cache_options, "mesh",
       WITH_SOURCE(tsl_point_cache_pose(context, in[0], source, &options->moment, out)),
       INPUT("point cache"), REQUIRED(STRING, path), MOMENT)

// point_cache_times(cache): the seconds of its frames.
static int l_point_cache_times(lua_State *L) {
    bind_push_numbers(L, ((const tsl_point_cache *)bind_check(L, 1, "point cache"))->times);
    return 1;
}

typedef struct unit_options {
    double unit;
} unit_options;

KERNEL(read_obj_mesh, unit_options, "mesh",
       tsl_obj_read_mesh(context, in[0], tsl_block_size(in[0]), options->unit, out), INPUT("bytes"),
       REQUIRED(DOUBLE, unit))
WRITER(write_obj_mesh, "mesh", tsl_obj_write_mesh)

EXPORTS(EXPORT(read_ply_colors), EXPORT(read_obj_colors), EXPORT(read_ply), EXPORT(read_bvh),
        EXPORT(point_cache), EXPORT(point_cache_pose), EXPORT(point_cache_times),
        EXPORT(read_obj_mesh), EXPORT(write_obj_mesh))
