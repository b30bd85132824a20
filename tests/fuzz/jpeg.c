#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_context context = {0};
    tsl_image *image = NULL;
    tsl_jpeg_read(&context, bytes, size, &image);
    fuzz_image(scope, image, &context);
}
