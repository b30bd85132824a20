// Loading a library's functions on first use. With LIST(X) as `X(one) X(two)`,
// TSL_LIBRARY("name", "libname-dev", LIST) defines `lib.one`, `lib.two` and `load(context)`.
#pragma once

#include "base/platform.h"
#include "geometry/field/image.h"

#define TSL_LIBRARY_MEMBER(name) __typeof__(name) *(name);
#define TSL_LIBRARY_FIND(name) found = found && (lib.name = tsl_os_function(handle, #name));

// The name has no version, since that one belongs to the headers that this was compiled with.
#define TSL_LIBRARY(file, package, list)                                                      \
    static struct { list(TSL_LIBRARY_MEMBER) bool loaded; } lib;                              \
    static void find_functions(void) {                                                        \
        void *handle = tsl_os_library(file, 0);                                               \
        bool found = handle;                                                                  \
        list(TSL_LIBRARY_FIND) lib.loaded = found;                                            \
    }                                                                                         \
    static tsl_status load(tsl_context *context) {                                            \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                       \
        pthread_once(&once, find_functions);                                                  \
        return lib.loaded ? TSL_OK                                                            \
                          : tsl_fail(context, TSL_IO, "needs lib" file "; install " package); \
    }

// Fails with a library's own words, on one line.
tsl_status tsl_fail_image(tsl_context *context, const char *format, const char *cause);

// Fails at the first pixel that is not finite.
tsl_status tsl_check_pixels(tsl_context *context, const tsl_image *image);
