// The frame of a fuzz target. A reader may accept its input or refuse it, but what it accepts must
// be sound, a refusal must be one line, and no small input may run it out of memory or leak.
//
//     FUZZ(scope, bytes, size) {
//         tsl_strands *hair = NULL;
//         tsl_tfx_read(scope->context, bytes, size, &hair);
//         fuzz_hair(scope, hair);
//     }
#pragma once

#include "tousle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void fuzz_require(bool holds, const char *promise, const tsl_context *context) {
    if (holds) return;
    fprintf(stderr, "broken promise: %s (%s)\n", promise, context->message);
    abort();
}

// These take over a reader's result, which may be NULL, and use all of it.
static inline void fuzz_hair(tsl_scope *scope, const tsl_strands *hair) {
    if (!tsl_hold(scope, hair)) return;
    tsl_context check = {0};
    tsl_digest digest;
    fuzz_require(!tsl_strands_validate(&check, hair), "the hair is valid", &check);
    tsl_strands_digest(&check, hair, &digest);
}

static inline void fuzz_mesh(tsl_scope *scope, const tsl_mesh *mesh) {
    if (!tsl_hold(scope, mesh)) return;
    tsl_context check = {0};
    tsl_mesh_stats stats;
    fuzz_require(!tsl_mesh_measure(&check, mesh, &stats), "the mesh can be measured", &check);
    tsl_mesh_digest(mesh);
}

// A sound picture may be far larger than its file, so its reader has a context of its own, in which
// running out of memory is no fault.
static inline void fuzz_image(tsl_scope *scope, const tsl_image *image,
                              const tsl_context *context) {
    fuzz_require(!strchr(context->message, '\n'), "an error is one line", context);
    if (!tsl_hold(scope, image)) return;
    float corner = tsl_image_sample(image, (tsl_vec2){1, 0}, TSL_RED);
    fuzz_require(!isnan(corner), "a pixel is a number", context);
}

// The input as a file in memory, for readers that take a path.
static inline const char *fuzz_path(const char *bytes, size_t size) {
    static char path[32];
    static int file = -1;
    if (file < 0) file = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != (ssize_t)size) abort();
    return path;
}

typedef void fuzz_target(tsl_scope *scope, const char *bytes, size_t size);

static inline int fuzz_run(fuzz_target *target, const uint8_t *data, size_t size) {
    tsl_set_threads(1);
    tsl_memory_set_limit((size_t)256 << 20);
    size_t blocks = tsl_memory().blocks;
    tsl_context context = {0};
    {
        TSL_SCOPE(scope, &context);
        target(scope, tsl_alloc_copy(scope, data, size, 1), size);
    }
    fuzz_require(context.status != TSL_MEMORY, "a small file needs little memory", &context);
    fuzz_require(!context.status || (context.message[0] && !strchr(context.message, '\n')),
                 "an error is one line", &context);
    fuzz_require(tsl_memory().blocks == blocks, "every block is released", &context);
    return 0;
}

// `bytes` is a block, as tsl_file_read gives.
#define FUZZ(scope, bytes, size)                                     \
    static fuzz_target fuzz_one;                                     \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) { \
        return fuzz_run(fuzz_one, data, length);                     \
    }                                                                \
    static void fuzz_one(tsl_scope *(scope), const char *(bytes), size_t(size))
