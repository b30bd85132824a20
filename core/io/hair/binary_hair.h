// Plain little-endian formats for still strands. None of them records units or axes.
// Readers check every count against the file's size before they allocate.
#pragma once

#include "geometry/strands/strands.h"
#include "io/file.h"

// Cem Yuksel's .hair: points, thickness (taken as a diameter), colour and transparency.
tsl_status tsl_hair_file_read(tsl_context *context, const char *bytes, size_t size,
                              tsl_strands **out);
tsl_status tsl_hair_file_write(tsl_context *context, const tsl_strands *hair, const char *path);

// TressFX 4: 4, 8, 16, 32 or 64 points in every strand, with root UVs, widths and colours.
tsl_status tsl_tfx_read(tsl_context *context, const char *bytes, size_t size, tsl_strands **out);
tsl_status tsl_tfx_write(tsl_context *context, const tsl_strands *hair, const char *path);

// Stanford PLY, with widths and colours. mesh/ply_read.h reads it.
tsl_status tsl_ply_write_hair(tsl_context *context, const tsl_strands *hair, const char *path);

// USC-HairSalon .data: points alone. Placeholder strands of one point or none are dropped.
tsl_status tsl_data_file_read(tsl_context *context, const char *bytes, size_t size,
                              tsl_strands **out);
tsl_status tsl_data_file_write(tsl_context *context, const tsl_strands *hair, const char *path);
