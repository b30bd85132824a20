#include "io/source.h"

#include "base/platform.h"

#include <inttypes.h>
#include <string.h>

static void close_source(void *source) { tsl_os_close(&((tsl_source *)source)->file); }

const tsl_source *tsl_source_open(tsl_scope *scope, const char *path) {
    tsl_source *source = TSL_ZEROED(scope, tsl_source, 1);
    if (!source) return NULL;
    tsl_file_facts facts;
    int error = tsl_os_open(path, &source->file, &facts);
    tsl_on_free(source, close_source);
    if (error)
        tsl_fail(scope->context, TSL_IO, "cannot be read: %s", tsl_os_error(error));
    else if (facts.kind != TSL_IS_FILE)
        tsl_fail(scope->context, TSL_IO, "is a folder or device, not a file");
    else
        source->size = facts.size;
    return scope->context->status ? NULL : source;
}

tsl_status tsl_source_has(tsl_context *context, const tsl_source *source, uint64_t offset,
                          uint64_t size) {
    if (offset <= source->size && size <= source->size - offset) return tsl_check(context);
    return tsl_fail(context, TSL_INVALID,
                    "ends at byte %" PRIu64 ", but promises %" PRIu64 " bytes at %" PRIu64
                    "; copy or export it again",
                    source->size, size, offset);
}

tsl_status tsl_source_read(tsl_context *context, const tsl_source *source, uint64_t offset,
                           void *to, size_t size) {
    TSL_TRY(tsl_source_has(context, source, offset, size));
    if (source->bytes) return memcpy(to, source->bytes + offset, size), TSL_OK;
    for (size_t done = 0; done < size;) {
        TSL_TRY(tsl_check(context));
        size_t wanted = TSL_MIN(size - done, (size_t)64 << 20); // between looks for a cancel
        size_t got;
        int error = tsl_os_read(source->file, offset + done, (char *)to + done, wanted, &got);
        if (error) return tsl_fail(context, TSL_IO, "cannot be read: %s", tsl_os_error(error));
        if (got == 0) return tsl_fail(context, TSL_IO, "shrank while it was read; try again");
        done += got;
    }
    return TSL_OK;
}

void *tsl_source_block(tsl_scope *scope, const tsl_source *source, uint64_t offset, uint64_t size) {
    if (tsl_source_has(scope->context, source, offset, size)) return NULL;
    void *block = tsl_alloc(scope, size, 1);
    return block && !tsl_source_read(scope->context, source, offset, block, size) ? block : NULL;
}
