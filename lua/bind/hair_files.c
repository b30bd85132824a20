// Hair files, and what streaming any format needs.
#include "bind.h"

static tsl_status open_output(tsl_context *context, const char *path, tsl_output **out) {
    TSL_SCOPE(scope, context);
    tsl_output *output = tsl_output_open(scope, path);
    return TSL_PUBLISH(context, out, output);
}

KERNEL(open_output, bind_path, "output", open_output(context, options->path, out),
       REQUIRED(STRING, path))
KERNEL(commit_output, bind_nothing, NULL, tsl_output_commit(context, in[0]), INPUT("output"))

static int l_abandon_output(lua_State *L) {
    tsl_output_abandon(bind_check(L, 1, "output"));
    return 0;
}

KERNEL(hair_for_export, bind_nothing, "hair", tsl_strands_for_export(context, in[0], out),
       INPUT("hair"))
KERNEL(hair_velocity, tsl_velocity_options, "hair",
       tsl_strands_velocity(context, in[0], options, out), INPUT("hair"), DATA(before, "hair"),
       DATA(after, "hair"), OPTION(DOUBLE, since), OPTION(DOUBLE, until))
KERNEL(hair_between, tsl_between_options, "hair",
       tsl_strands_between(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       OPTION(DOUBLE, fraction), DATA(rest, "hair"))
KERNEL(mesh_between, tsl_mesh_between_options, "mesh",
       tsl_mesh_between(context, in[0], in[1], options, out), INPUT("mesh"), INPUT("mesh"),
       OPTION(DOUBLE, fraction), DATA(rest, "mesh"))

#define WRITER(name, input, function)                                                    \
    KERNEL(name, bind_path, NULL, function(context, in[0], options->path), INPUT(input), \
           REQUIRED(STRING, path))

READER(read_hair_file, "hair", tsl_hair_file_read)
READER(read_tfx, "hair", tsl_tfx_read)
READER(read_data_file, "hair", tsl_data_file_read)
WRITER(write_hair_file, "hair", tsl_hair_file_write)
WRITER(write_tfx, "hair", tsl_tfx_write)
WRITER(write_data_file, "hair", tsl_data_file_write)
WRITER(write_obj_hair, "hair", tsl_obj_write_hair)
WRITER(write_obj_mesh, "mesh", tsl_obj_write_mesh)

EXPORTS(EXPORT(open_output), EXPORT(commit_output), EXPORT(abandon_output), EXPORT(hair_for_export),
        EXPORT(hair_velocity), EXPORT(hair_between), EXPORT(mesh_between), EXPORT(read_hair_file),
        EXPORT(read_tfx), EXPORT(read_data_file), EXPORT(write_hair_file), EXPORT(write_tfx),
        EXPORT(write_data_file), EXPORT(write_obj_hair), EXPORT(write_obj_mesh))
