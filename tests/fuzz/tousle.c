// Checksums are off in this build, so that mutations reach the checks behind them.
#include "fuzz.h"

enum { MOST_CHUNKS = 8 };

FUZZ(scope, bytes, size) {
    tsl_archive *archive = NULL;
    tsl_archive_open(scope->context, fuzz_path(bytes, size), &archive);
    if (!tsl_hold(scope, archive)) return;
    // Each number in the manifest is tried as each type.
    const char *at = tsl_archive_manifest(archive);
    for (int tried = 0; tried < MOST_CHUNKS && *(at += strcspn(at, "123456789")); tried++) {
        tsl_chunk chunk = strtoull(at, (char **)&at, 10);
        for (tsl_value_type type = TSL_HAIR_VALUE; type <= TSL_IMAGE_VALUE; type++) {
            tsl_context context = {0};
            void *value = NULL;
            tsl_archive_get(&context, archive, type, chunk, &value);
            fuzz_require(context.status != TSL_MEMORY, "a small file needs little memory",
                         &context);
            if (type == TSL_HAIR_VALUE)
                fuzz_hair(scope, value);
            else if (type == TSL_MESH_VALUE)
                fuzz_mesh(scope, value);
            else if (tsl_hold(scope, value) && type == TSL_SCALP_VALUE)
                tsl_scalp_area(&context, value, &(double){0});
        }
    }
}
