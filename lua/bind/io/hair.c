// Files of strands.
#include "bind/bind.h"

READER(read_obj_hair, "hair", tsl_obj_read_hair)
READER(read_hair_file, "hair", tsl_hair_file_read)
READER(read_tfx, "hair", tsl_tfx_read)
READER(read_data_file, "hair", tsl_data_file_read)

typedef struct ply_options {
    size_t points;
} ply_options;

KERNEL(read_ply_hair, ply_options, "hair",
       tsl_ply_read_hair(context, in[0], tsl_block_size(in[0]), options->points, out),
       INPUT("bytes"), OPTION(SIZE, points))
WRITER(write_ply_hair, "hair", tsl_ply_write_hair)
WRITER(write_hair_file, "hair", tsl_hair_file_write)
WRITER(write_tfx, "hair", tsl_tfx_write)
WRITER(write_data_file, "hair", tsl_data_file_write)
WRITER(write_obj_hair, "hair", tsl_obj_write_hair)

EXPORTS(EXPORT(read_obj_hair), EXPORT(read_hair_file), EXPORT(read_tfx), EXPORT(read_data_file),
        EXPORT(write_hair_file), EXPORT(write_tfx), EXPORT(write_data_file), EXPORT(write_obj_hair),
        EXPORT(read_ply_hair), EXPORT(write_ply_hair))
