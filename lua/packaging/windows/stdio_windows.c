// Stands between Lua's DLL and the C library, by the linker's --wrap, so that scripts open, rename
// and remove files as the platform layer does. Every stream is binary.
#include "base/platform/shared_windows.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>

FILE *__wrap_fopen(const char *path, const char *mode) {
    bool both = strchr(mode, '+');
    DWORD access = (both || *mode == 'r' ? GENERIC_READ : 0) |
                   (both || *mode != 'r' ? GENERIC_WRITE : 0),
          creation = *mode == 'r'   ? OPEN_EXISTING
                     : *mode == 'w' ? CREATE_ALWAYS
                                    : OPEN_ALWAYS;
    tsl_handle file;
    int error = tsl_open_path(path, access, creation, &file);
    if (error) return errno = error == EBUSY ? EACCES : error == EILSEQ ? EINVAL : error, NULL;
    int number = _open_osfhandle(file, _O_NOINHERIT | (*mode == 'a' ? _O_APPEND : 0));
    FILE *stream = number < 0 ? NULL : _fdopen(number, (char[]){*mode, 'b', both ? '+' : 0, 0});
    if (!stream) number < 0 ? tsl_os_close(&file) : (void)_close(number);
    return stream;
}

int __wrap_remove(const char *path) { return (errno = tsl_os_remove(path)) ? -1 : 0; }
int __wrap_rename(const char *from, const char *to) {
    return (errno = tsl_os_rename(from, to)) ? -1 : 0;
}

size_t __real_fwrite(const void *bytes, size_t size, size_t count, FILE *stream);

// The C library would write these a byte at a time, which is slow and tears UTF-8 apart.
size_t __wrap_fwrite(const void *bytes, size_t size, size_t count, FILE *stream) {
    if (stream != stderr && !(stream == stdout && _isatty(1)))
        return __real_fwrite(bytes, size, count, stream);
    fflush(stream);
    int written = _write(_fileno(stream), bytes, (unsigned)min(size * count, INT_MAX));
    return written > 0 ? (size_t)written / size : 0;
}
