// OpenEXR's reader allocates whatever a header asks for. Its core library checks a header against
// the size of the file, so that looks first.
#include "io/image/image_files.h"
#include "io/image/library.h"

#include <OpenEXR/openexr.h>

#define FUNCTIONS(X) X(exr_start_read) X(exr_finish) X(exr_get_default_error_message)
TSL_LIBRARY("OpenEXRCore", "libopenexr-dev", FUNCTIONS)

// The library calls its handler before there is a file to ask for user data.
static _Thread_local tsl_context *listener;

static void report(exr_const_context_t file, exr_result_t code, const char *cause) {
    tsl_fail_image(listener, "EXR", cause);
}

tsl_status tsl_exr_check(tsl_context *context, const char *path) {
    TSL_TRY(load(context));
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = report, setup.flags = EXR_CONTEXT_FLAG_STRICT_HEADER;
    setup.max_image_width = setup.max_image_height = 2 * TSL_MAX_IMAGE_SIDE;
    setup.max_tile_width = setup.max_tile_height = 4096;
    exr_context_t file = NULL;
    listener = context;
    exr_result_t result = lib.exr_start_read(&file, path, &setup);
    if (result != EXR_ERR_SUCCESS)
        return tsl_fail_image(context, "EXR", lib.exr_get_default_error_message(result));
    lib.exr_finish(&file);
    return context->status;
}
