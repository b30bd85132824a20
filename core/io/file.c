#include "io/file.h"

#include "io/source.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 20 };

static tsl_status fail_system(tsl_context *context, const char *action, int error) {
    return tsl_fail(context, TSL_IO, "cannot be %s: %s", action, strerror(error));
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
    char *text = tsl_alloc(scope, room, 1), *end = text, *from = (char *)bytes;
    if (!text) return NULL;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return tsl_fail(scope->context, TSL_IO, "is %s, which iconv lacks here", encoding), NULL;
    while (iconv(converter, &from, &size, &end, &room) == (size_t)-1 && size >= unit) {
        unsigned char byte = (unsigned char)*from;
        if (unit == 1) *end++ = (char)(0xc0 | byte >> 6), *end++ = (char)(byte & 0xbf), room -= 2;
        from += unit, size -= unit;
    }
    iconv_close(converter);
    return tsl_alloc_copy(scope, text, (size_t)(end - text), 1);
}

struct tsl_output {
    FILE *file;
    int error;
    uint64_t size;
    char path[PATH_MAX], temporary[PATH_MAX + 64];
    char buffer[1 << 16];
};

void tsl_output_abandon(tsl_output *output) {
    if (!output->file) return;
    fclose(output->file);
    unlink(output->temporary);
    output->file = NULL;
    if (!output->error) output->error = EBADF;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0777); // a failure shows when the file is opened
        *slash = '/';
    }
}

static void finalise_output(void *output) { tsl_output_abandon(output); }

tsl_output *tsl_output_open(tsl_scope *scope, const char *path) {
    static atomic_uint serial;
    tsl_output *output = tsl_alloc_zeroed(scope, 1, sizeof *output);
    if (!output) return NULL;
    tsl_on_free(output, finalise_output);
    if (!*path || strlen(path) >= sizeof output->path)
        return fail_system(scope->context, "written", *path ? ENAMETOOLONG : ENOENT), NULL;
    // A link is followed, so that the file it names is replaced and the link stays.
    if (!realpath(path, output->path)) snprintf(output->path, sizeof output->path, "%s", path);
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return tsl_fail(scope->context, TSL_IO, "cannot be written: it is a folder or device"),
               NULL;
    make_folders(output->path);
    const char *slash = strrchr(output->path, '/');
    do {
        snprintf(output->temporary, sizeof output->temporary, "%.*s.tousle-%ld-%u.part",
                 slash ? (int)(slash + 1 - output->path) : 0, output->path, (long)getpid(),
                 serial++);
        output->file = fopen(output->temporary, "w+bxe");
    } while (!output->file && errno == EEXIST);
    if (!output->file) return fail_system(scope->context, "written", errno), NULL;
    if (exists) fchmod(fileno(output->file), status.st_mode & 0777);
    setvbuf(output->file, output->buffer, _IOFBF, sizeof output->buffer);
    return output;
}

void tsl_output_bytes(tsl_output *output, const void *bytes, size_t size) {
    if (!output->error && size && fwrite_unlocked(bytes, 1, size, output->file) != size)
        output->error = errno;
    output->size += size;
}

void tsl_output_format(tsl_output *output, const char *format, ...) {
    if (output->error) return;
    va_list arguments;
    va_start(arguments, format);
    int size = vfprintf(output->file, format, arguments);
    va_end(arguments);
    if (size < 0)
        output->error = errno;
    else
        output->size += (uint64_t)size;
}

void tsl_output_patch(tsl_output *output, uint64_t offset, const void *bytes, size_t size) {
    if (output->error) return;
    if (fflush(output->file) != 0 ||
        pwrite(fileno(output->file), bytes, size, (off_t)offset) != (ssize_t)size)
        output->error = errno ? errno : EIO;
}

tsl_output *tsl_output_spool(tsl_scope *scope, const tsl_output *output) {
    tsl_output *spool = tsl_output_open(scope, output->path);
    if (spool) unlink(spool->temporary);
    return spool;
}

void tsl_output_append(tsl_output *output, tsl_output *spool) {
    char bytes[1 << 16];
    if (!spool->error && fseek(spool->file, 0, SEEK_SET) != 0) spool->error = errno;
    for (uint64_t left = spool->size; left && !spool->error && !output->error;) {
        size_t got = fread(bytes, 1, TSL_MIN(left, sizeof bytes), spool->file);
        if (!got) spool->error = EIO;
        tsl_output_bytes(output, bytes, got);
        left -= got;
    }
    if (!output->error) output->error = spool->error;
    tsl_output_abandon(spool);
}

uint64_t tsl_output_size(const tsl_output *output) { return output->size; }

tsl_status tsl_output_check(tsl_context *context, tsl_output *output) {
    return output->error ? fail_system(context, "written", output->error) : tsl_check(context);
}

tsl_status tsl_output_commit(tsl_context *context, tsl_output *output) {
    if (!output->error && !tsl_check(context) &&
        (fflush(output->file) != 0 || (fdatasync(fileno(output->file)) != 0 && errno != EINVAL) ||
         rename(output->temporary, output->path) != 0))
        output->error = errno;
    tsl_status status =
        output->error ? fail_system(context, "written", output->error) : context->status;
    tsl_output_abandon(output);
    return status;
}

tsl_status tsl_file_replace(tsl_context *context, const char *from, const char *to,
                            const char *backup) {
    char folders[PATH_MAX];
    snprintf(folders, sizeof folders, "%s", to);
    make_folders(folders);
    struct stat status;
    if (stat(to, &status) == 0) {
        chmod(from, status.st_mode & 0777);
        if (link(to, backup) != 0 && rename(to, backup) != 0) // not every file system has links
            return fail_system(context, "written", errno);
    }
    return rename(from, to) == 0 ? TSL_OK : fail_system(context, "written", errno);
}

tsl_status tsl_file_write(tsl_context *context, const char *path, const void *bytes, size_t size) {
    TSL_SCOPE(scope, context);
    tsl_output *output = tsl_output_open(scope, path);
    if (!output) return context->status;
    tsl_output_bytes(output, bytes, size);
    return tsl_output_commit(context, output);
}
