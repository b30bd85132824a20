#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_context context = {0};
    tsl_image *image = NULL;
    tsl_tiff_read(&context, fuzz_path(bytes, size), &image);
    fuzz_image(scope, image, &context);
}
