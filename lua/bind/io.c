// Files as bytes, OBJ input and PNG.
#include "bind.h"

typedef struct file_digest {
    const char *path;
    tsl_digest digest;
} file_digest;

typedef struct text_file {
    const char *path, *text;
} text_file;

KERNEL(read_file, bind_path, "bytes", tsl_file_read(context, options->path, out),
       REQUIRED(STRING, path))
KERNEL(file_digest, file_digest, NULL, tsl_file_digest(context, options->path, &options->digest),
       REQUIRED(STRING, path), RESULT(DIGEST, digest))
KERNEL(write_text, text_file, NULL,
       tsl_file_write(context, options->path, options->text, tsl_block_size(options->text)),
       REQUIRED(STRING, path), REQUIRED(STRING, text))

KERNEL(output_text, text_file, NULL,
       (tsl_output_bytes(in[0], options->text, tsl_block_size(options->text)),
        tsl_output_check(context, in[0])),
       INPUT("output"), REQUIRED(STRING, text))

typedef struct unit_options {
    double unit;
} unit_options;

KERNEL(read_obj_mesh, unit_options, "mesh",
       tsl_obj_read_scaled(context, in[0], tsl_block_size(in[0]), options->unit, out),
       INPUT("bytes"), REQUIRED(DOUBLE, unit))
READER(read_obj_hair, "hair", tsl_obj_read_hair)
READER(read_png, "image", tsl_png_read)
KERNEL(write_png, bind_path, NULL, tsl_png_write(context, in[0], options->path), INPUT("image"),
       REQUIRED(STRING, path))

EXPORTS(EXPORT(read_file), EXPORT(file_digest), EXPORT(write_text), EXPORT(output_text),
        EXPORT(read_obj_mesh), EXPORT(read_obj_hair), EXPORT(read_png), EXPORT(write_png))
