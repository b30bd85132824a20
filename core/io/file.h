// Reading whole files, and writing them so that a failure never harms what was there.
// Messages leave out the path: the caller, who knows how the user spelt it, puts it in front.
#pragma once

#include "base/hash.h"
#include "base/memory.h"

// Files that are read whole may be this large.
#define TSL_MAX_FILE_SIZE ((size_t)4 << 30)

// A block of the file's bytes (tsl_block_size counts them), followed by a zero byte.
tsl_status tsl_file_read(tsl_context *context, const char *path, char **out);

// Of a file of any size.
tsl_status tsl_file_digest(tsl_context *context, const char *path, tsl_digest *out);

// Text in an encoding that tsl_os_to_utf8 takes, as a block of UTF-8; or NULL. A byte that the
// encoding does not define is read as Latin-1, and a broken unit of UTF-16 is left out or replaced.
char *tsl_decode_text(tsl_scope *scope, const char *bytes, size_t size, const char *encoding);

// A file being written under a temporary name. Releasing it before tsl_output_commit removes it.
// Write errors are sticky, and reported by tsl_output_check and tsl_output_commit.
typedef struct tsl_output tsl_output;

// Makes any missing folders.
tsl_output *tsl_output_open(tsl_scope *scope, const char *path);

void tsl_output_bytes(tsl_output *output, const void *bytes, size_t size);
void tsl_output_format(tsl_output *output, const char *format, ...) TSL_PRINTF(2, 3);

// Overwrites bytes already written, as a header that points forward needs.
void tsl_output_patch(tsl_output *output, uint64_t offset, const void *bytes, size_t size);
uint64_t tsl_output_size(const tsl_output *output);

// A nameless file beside `output`, for bytes that belong later in it. Appending closes the spool.
tsl_output *tsl_output_spool(tsl_scope *scope, const tsl_output *output);
void tsl_output_append(tsl_output *output, tsl_output *spool);

tsl_status tsl_output_check(tsl_context *context, tsl_output *output);

// Flushes to the disk and renames into place, unless the job has failed or been cancelled.
tsl_status tsl_output_commit(tsl_context *context, tsl_output *output);

// Removes the temporary file now.
void tsl_output_abandon(tsl_output *output);

// Renames a file. One that it replaces gives it its permissions, and lives on as `backup`.
tsl_status tsl_file_replace(tsl_context *context, const char *from, const char *to,
                            const char *backup);

tsl_status tsl_file_write(tsl_context *context, const char *path, const void *bytes, size_t size);
