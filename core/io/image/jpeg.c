// JPEG, through libjpeg.
#include "io/image/image_files.h"
#include "io/image/library.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

// clang-format off
#define FUNCTIONS(X) \
    X(jpeg_std_error) X(jpeg_CreateDecompress) X(jpeg_mem_src) X(jpeg_read_header) \
    X(jpeg_start_decompress) X(jpeg_read_scanlines) X(jpeg_destroy_decompress)
// clang-format on
TSL_LIBRARY("jpeg", "libjpeg-dev", FUNCTIONS)

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    tsl_scope *scope;
    tsl_image *image;
} decoder;

static void on_error(j_common_ptr jpeg) {
    decoder *job = (decoder *)jpeg;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    tsl_fail_image(job->scope->context, "JPEG", cause);
    longjmp(job->escape, 1);
}

// libjpeg only warns of missing data, and fills it with grey.
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void decode(decoder *job, const char *bytes, size_t size) {
    struct jpeg_decompress_struct *jpeg = &job->jpeg;
    if (setjmp(job->escape)) return;
    lib.jpeg_CreateDecompress(jpeg, JPEG_LIB_VERSION, sizeof *jpeg);
    lib.jpeg_mem_src(jpeg, (const unsigned char *)bytes, size);
    lib.jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        tsl_fail(job->scope->context, TSL_INVALID, "is in print colours; save it as RGB or grey");
    job->image = tsl_image_new(job->scope, (int)jpeg->image_width, (int)jpeg->image_height,
                               jpeg->num_components);
    size_t length = jpeg->image_width * (size_t)jpeg->num_components;
    JSAMPROW row = tsl_alloc(job->scope, length, 1);
    if (!row) return;
    lib.jpeg_start_decompress(jpeg);
    for (size_t y = 0; y < jpeg->image_height && !tsl_check(job->scope->context); y++) {
        lib.jpeg_read_scanlines(jpeg, &row, 1);
        for (size_t i = 0; i < length; i++)
            job->image->pixels[y * length + i] = (float)row[i] / 255;
    }
}

tsl_status tsl_jpeg_read(tsl_context *context, const char *bytes, size_t size, tsl_image **out) {
    TSL_TRY(load(context));
    TSL_SCOPE(scope, context);
    decoder job = {.scope = scope};
    job.jpeg.err = lib.jpeg_std_error(&job.errors);
    job.errors.error_exit = on_error, job.errors.emit_message = on_message;
    decode(&job, bytes, size);
    lib.jpeg_destroy_decompress(&job.jpeg);
    return TSL_PUBLISH(context, out, job.image);
}
