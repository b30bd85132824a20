#include "io/file.h"

#include "base/platform.h"
#include "io/source.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 20 };

static tsl_status fail_system(tsl_context *context, const char *action, int error) {
    return tsl_fail(context, TSL_IO, "cannot be %s: %s", action, tsl_os_error(error));
}

tsl_status tsl_file_read(tsl_context *context, const char *path, char **out) {
    TSL_SCOPE(scope, context);
    const tsl_source *source = tsl_source_open(scope, path);
    if (!source) return context->status;
    if (source->size > TSL_MAX_FILE_SIZE)
        return tsl_fail(context, TSL_INVALID, "is %.1f GB, past the limit of 4 GiB for this format",
                        (double)source->size / 1e9);
    char *bytes = tsl_source_block(scope, source, 0, source->size);
    return TSL_PUBLISH(context, out, bytes);
}

tsl_status tsl_file_digest(tsl_context *context, const char *path, tsl_digest *out) {
    TSL_SCOPE(scope, context);
    const tsl_source *source = tsl_source_open(scope, path);
    char *chunk = tsl_alloc(scope, CHUNK, 1);
    *out = (tsl_digest){0};
    for (size_t at = 0; source && at < source->size; at += CHUNK) {
        size_t size = TSL_MIN(source->size - at, (size_t)CHUNK);
        TSL_TRY(tsl_source_read(context, source, at, chunk, size));
        tsl_digest_add(out, chunk, size);
    }
    return context->status;
}

char *tsl_decode_text(tsl_scope *scope, const char *bytes, size_t size, const char *encoding) {
    size_t unit = strncmp(encoding, "UTF-16", 6) == 0 ? 2 : 1, room = size / unit * 3;
    char *text = tsl_alloc(scope, room, 1);
    if (!text) return NULL;
    size_t length = tsl_os_to_utf8(encoding, bytes, size, text, room);
    if (length != SIZE_MAX) return tsl_alloc_copy(scope, text, length, 1);
    return tsl_fail(scope->context, TSL_IO, "is %s, which cannot be converted here", encoding),
           NULL;
}

struct tsl_output {
    tsl_handle file;
    int error;
    uint64_t size;
    size_t held; // the last bytes, which are still in the buffer
    char path[TSL_PATH_SIZE], temporary[TSL_PATH_SIZE + 64];
    char buffer[1 << 16];
};

void tsl_output_abandon(tsl_output *output) {
    if (output->file == TSL_NO_HANDLE) return;
    tsl_os_close(&output->file);
    tsl_os_remove(output->temporary);
    if (!output->error) output->error = EBADF;
}

// Makes the folders that hold a file, and returns the length of their part of its path.
static int make_folders(const char *path) {
    char folder[TSL_PATH_SIZE];
    int length = 0;
    for (const char *at = path; (at = strpbrk(at, tsl_os_separators));) length = (int)(++at - path);
    if (length < 2 || length >= TSL_PATH_SIZE) return length;
    snprintf(folder, sizeof folder, "%.*s", length - 1, path);
    if (tsl_os_make_folder(folder) == ENOENT) { // a failure shows when the file is opened
        make_folders(folder);
        tsl_os_make_folder(folder);
    }
    return length;
}

static void finalise_output(void *output) { tsl_output_abandon(output); }

tsl_output *tsl_output_open(tsl_scope *scope, const char *path) {
    static atomic_uint serial;
    tsl_output *output = tsl_alloc_zeroed(scope, 1, sizeof *output);
    if (!output) return NULL;
    output->file = TSL_NO_HANDLE;
    tsl_on_free(output, finalise_output);
    if (!*path || strlen(path) >= sizeof output->path)
        return fail_system(scope->context, "written", *path ? ENAMETOOLONG : ENOENT), NULL;
    // A link is followed, so that the file it names is replaced and the link stays.
    if (tsl_os_real_path(path, output->path))
        snprintf(output->path, sizeof output->path, "%s", path);
    tsl_file_facts facts;
    if (!tsl_os_stat(output->path, &facts) && facts.kind != TSL_IS_FILE)
        return tsl_fail(scope->context, TSL_IO, "cannot be written: it is a folder or device"),
               NULL;
    int folder = make_folders(output->path), error;
    do {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.tousle-%u-%u.part", folder,
                 output->path, tsl_os_process_id(), serial++);
    } while ((error = tsl_os_create(output->temporary, &output->file)) == EEXIST);
    if (error) return fail_system(scope->context, "written", error), NULL;
    tsl_os_copy_permissions(output->path, output->temporary);
    return output;
}

static void write_at(tsl_output *output, uint64_t offset, const void *bytes, size_t size) {
    if (!output->error) output->error = tsl_os_write(output->file, offset, bytes, size);
}

static void flush(tsl_output *output) {
    write_at(output, output->size - output->held, output->buffer, output->held);
    output->held = 0;
}

void tsl_output_bytes(tsl_output *output, const void *bytes, size_t size) {
    if (size > sizeof output->buffer - output->held) flush(output);
    if (size > sizeof output->buffer) {
        write_at(output, output->size, bytes, size);
    } else if (size) {
        memcpy(output->buffer + output->held, bytes, size);
        output->held += size;
    }
    output->size += size;
}

void tsl_output_format(tsl_output *output, const char *format, ...) {
    char line[1024], *text = line;
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int size = vsnprintf(line, sizeof line, format, arguments);
    if (size >= (int)sizeof line && (text = malloc((size_t)size + 1)))
        vsnprintf(text, (size_t)size + 1, format, again);
    va_end(again);
    va_end(arguments);
    if (size >= 0 && text)
        tsl_output_bytes(output, text, (size_t)size);
    else if (!output->error)
        output->error = ENOMEM;
    if (text != line) free(text);
}

void tsl_output_patch(tsl_output *output, uint64_t offset, const void *bytes, size_t size) {
    flush(output);
    write_at(output, offset, bytes, size);
}

tsl_output *tsl_output_spool(tsl_scope *scope, const tsl_output *output) {
    tsl_output *spool = tsl_output_open(scope, output->path);
    if (spool) tsl_os_remove(spool->temporary);
    return spool;
}

void tsl_output_append(tsl_output *output, tsl_output *spool) {
    flush(spool);
    size_t got;
    for (uint64_t at = 0; at < spool->size && !spool->error && !output->error; at += got) {
        spool->error = tsl_os_read(spool->file, at, spool->buffer, sizeof spool->buffer, &got);
        if (!got && !spool->error) spool->error = EIO;
        tsl_output_bytes(output, spool->buffer, got);
    }
    if (!output->error) output->error = spool->error;
    tsl_output_abandon(spool);
}

uint64_t tsl_output_size(const tsl_output *output) { return output->size; }

tsl_status tsl_output_check(tsl_context *context, tsl_output *output) {
    return output->error ? fail_system(context, "written", output->error) : tsl_check(context);
}

tsl_status tsl_output_commit(tsl_context *context, tsl_output *output) {
    if (!output->error && !tsl_check(context)) {
        flush(output);
        if (!output->error) output->error = tsl_os_sync(output->file);
        if (!output->error) output->error = tsl_os_rename(output->temporary, output->path);
    }
    tsl_status status =
        output->error ? fail_system(context, "written", output->error) : context->status;
    tsl_output_abandon(output);
    return status;
}

tsl_status tsl_file_replace(tsl_context *context, const char *from, const char *to,
                            const char *backup) {
    make_folders(to);
    int error = 0;
    if (!tsl_os_stat(to, &(tsl_file_facts){0})) {
        tsl_os_copy_permissions(to, from);
        if (tsl_os_link(to, backup))
            error = tsl_os_rename(to, backup); // not every system has links
    }
    if (!error) error = tsl_os_rename(from, to);
    return error ? fail_system(context, "written", error) : TSL_OK;
}

tsl_status tsl_file_write(tsl_context *context, const char *path, const void *bytes, size_t size) {
    TSL_SCOPE(scope, context);
    tsl_output *output = tsl_output_open(scope, path);
    if (!output) return context->status;
    tsl_output_bytes(output, bytes, size);
    return tsl_output_commit(context, output);
}
