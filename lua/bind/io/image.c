// Maps in formats other than PNG.
#include "bind/bind.h"

READER(read_jpeg, "image", tsl_jpeg_read)
READER(read_tga, "image", tsl_tga_read)
KERNEL(read_tiff, bind_path, "image", tsl_tiff_read(context, options->path, out),
       REQUIRED(STRING, path))
KERNEL(read_exr, bind_path, "image", tsl_exr_read(context, options->path, out),
       REQUIRED(STRING, path))

EXPORTS(EXPORT(read_jpeg), EXPORT(read_tga), EXPORT(read_tiff), EXPORT(read_exr))
