// Files as bytes, PNG, and what streaming any format needs.
#include "bind/bind.h"

KERNEL(read_file, bind_path, "bytes", tsl_file_read(context, options->path, out),
       REQUIRED(STRING, path))

typedef struct file_digest {
    const char *path;
    tsl_digest digest;
} file_digest;

KERNEL(file_digest, file_digest, NULL, tsl_file_digest(context, options->path, &options->digest),
       REQUIRED(STRING, path), RESULT(DIGEST, digest))

typedef struct text_file {
    const char *path, *text;
} text_file;

KERNEL(write_text, text_file, NULL,
       tsl_file_write(context, options->path, options->text, tsl_block_size(options->text)),
       REQUIRED(STRING, path), REQUIRED(STRING, text))
KERNEL(output_text, text_file, NULL,
       (tsl_output_bytes(in[0], options->text, tsl_block_size(options->text)),
        tsl_output_check(context, in[0])),
       INPUT("output"), REQUIRED(STRING, text))

typedef struct encoded {
    const char *text, *encoding;
} encoded;

static tsl_status decode(tsl_context *context, const encoded *from, char **out) {
    TSL_SCOPE(scope, context);
    char *text = tsl_decode_text(scope, from->text, tsl_block_size(from->text), from->encoding);
    return TSL_PUBLISH(context, out, text);
}

KERNEL(decode_text, encoded, "bytes", decode(context, options, out), REQUIRED(STRING, text),
       REQUIRED(STRING, encoding))

typedef struct replacement {
    const char *from, *to, *backup;
} replacement;

KERNEL(replace_file, replacement, NULL,
       tsl_file_replace(context, options->from, options->to, options->backup),
       REQUIRED(STRING, from), REQUIRED(STRING, to), REQUIRED(STRING, backup))
READER(read_png, "image", tsl_png_read)
KERNEL(write_png, bind_path, NULL, tsl_png_write(context, in[0], options->path), INPUT("image"),
       REQUIRED(STRING, path))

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

EXPORTS(EXPORT(read_file), EXPORT(file_digest), EXPORT(write_text), EXPORT(output_text),
        EXPORT(decode_text), EXPORT(replace_file), EXPORT(read_png), EXPORT(write_png),
        EXPORT(open_output), EXPORT(commit_output), EXPORT(abandon_output), EXPORT(hair_for_export),
        EXPORT(hair_velocity), EXPORT(hair_between), EXPORT(mesh_between))
