// The .tousle file, which docs/tousle-file.md lays out: checksummed chunks, each named by its
// offset, and a manifest that says which of them are what. A chunk that is written twice is stored
// once, so the frames of a motion share whatever does not move, on disk and again when loaded.
#pragma once

#include "io/archive/pack.h"
#include "io/file.h"

enum { TSL_ARCHIVE_VERSION = 2 };

typedef uint64_t tsl_chunk; // an offset in the file, or 0 for nothing

typedef enum tsl_value_type {
    TSL_HAIR_VALUE,
    TSL_MESH_VALUE,
    TSL_SCALP_VALUE,
    TSL_IMAGE_VALUE,
} tsl_value_type;

typedef struct tsl_archive_writer tsl_archive_writer;

tsl_status tsl_archive_begin(tsl_context *context, tsl_output *output, tsl_archive_writer **out);

// Stores a value and all that it holds. With a `tolerance` in metres, the points of hair may move
// that far and its frames turn a little; everything else is always exact.
tsl_status tsl_archive_put(tsl_context *context, tsl_archive_writer *writer, tsl_value_type type,
                           const void *value, double tolerance, tsl_chunk *out);

// Completes the file. The caller commits the output.
tsl_status tsl_archive_end(tsl_context *context, tsl_archive_writer *writer, const char *manifest,
                           size_t size);

// An open file. It serves one job at a time.
typedef struct tsl_archive tsl_archive;

tsl_status tsl_archive_open(tsl_context *context, const char *path, tsl_archive **out);
const char *tsl_archive_manifest(const tsl_archive *archive); // a block

// Reads only the chunks of this value, and checks it as if it came from a stranger.
tsl_status tsl_archive_get(tsl_context *context, tsl_archive *archive, tsl_value_type type,
                           tsl_chunk chunk, void **out);

// The rest is how values are built from chunks.

// Returns 0 for NULL data or on failure.
tsl_chunk tsl_chunk_write(tsl_context *context, tsl_archive_writer *writer, const void *data,
                          size_t size, tsl_packing how);

// The chunk's data, as a block of the scope that must not be changed; NULL for 0 or on failure.
const void *tsl_chunk_read(tsl_scope *scope, tsl_archive *archive, tsl_chunk chunk,
                           tsl_packing how);

// What was made of a chunk in the last few reads. `use` tells apart different readings of it.
const void *tsl_chunk_recall(tsl_scope *scope, tsl_archive *archive, tsl_chunk chunk, int use);
void tsl_chunk_remember(tsl_archive *archive, tsl_chunk chunk, int use, const void *block);

// Starts a read of one value or one frame, and forgets what the last few have not used.
void tsl_archive_age(tsl_archive *archive);
