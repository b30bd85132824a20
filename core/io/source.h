// A file that is read in pieces, so that a long animation never has to fit in memory.
#pragma once

#include "base/memory.h"

typedef struct tsl_source {
    const char *bytes; // if it is in memory already; otherwise NULL
    uint64_t size;
    intptr_t file; // a tsl_handle
} tsl_source;

// The file stays open until the scope closes. NULL on failure.
const tsl_source *tsl_source_open(tsl_scope *scope, const char *path);

// Fails, and does nothing else, unless the file has these bytes.
tsl_status tsl_source_has(tsl_context *context, const tsl_source *source, uint64_t offset,
                          uint64_t size);

tsl_status tsl_source_read(tsl_context *context, const tsl_source *source, uint64_t offset,
                           void *to, size_t size);

// The same into a new block, which is allocated only if the file is long enough. NULL on failure.
void *tsl_source_block(tsl_scope *scope, const tsl_source *source, uint64_t offset, uint64_t size);
