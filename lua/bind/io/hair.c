// Files of strands.
#include "bind/bind.h"

READER(read_obj_hair, "hair", tsl_obj_read_hair)
READER(read_hair_file, "hair", tsl_hair_file_read)
READER(read_tfx, "hair", tsl_tfx_read)
READER(read_data_file, "hair", tsl_data_file_read)
WRITER(write_hair_file, "hair", tsl_hair_file_write)
WRITER(write_tfx, "hair", tsl_tfx_write)
WRITER(write_data_file, "hair", tsl_data_file_write)
WRITER(write_obj_hair, "hair", tsl_obj_write_hair)

EXPORTS(EXPORT(read_obj_hair), EXPORT(read_hair_file), EXPORT(read_tfx), EXPORT(read_data_file),
        EXPORT(write_hair_file), EXPORT(write_tfx), EXPORT(write_data_file), EXPORT(write_obj_hair))
