// Memory, processors, text and libraries on POSIX. What only some systems have is optional.
#include "base/platform.h"

#include "base/context.h"

#include <dlfcn.h>
#include <iconv.h>
#include <limits.h>
#include <resolv.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

const char *tsl_os_error(int error) { return strerror(error); }

void *tsl_os_alloc(size_t bytes) { return aligned_alloc(64, bytes); }
void tsl_os_free(void *block) { free(block); }

void *tsl_os_map(size_t bytes, bool huge) {
    size_t extra = huge ? TSL_HUGE_PAGE : 0;
    char *start =
        mmap(NULL, bytes + extra, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    size_t skip = huge ? -(uintptr_t)start & (TSL_HUGE_PAGE - 1) : 0;
    if (skip) munmap(start, skip);
    if (extra > skip) munmap(start + skip + bytes, extra - skip);
#ifdef MADV_HUGEPAGE
    madvise(start + skip, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
#endif
    return start + skip;
}

void tsl_os_unmap(void *pages, size_t bytes) { munmap(pages, bytes); }

// A container may see only the top of its group's path, so missing folders are passed over.
static size_t least_above(const char *mount, const char *controller, char *group,
                          const char *name) {
    size_t least = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = 0;
        char path[PATH_MAX], text[32];
        int length = snprintf(path, sizeof path, "%s%s%s/%s", mount, controller, group, name);
        FILE *file = (size_t)length < sizeof path ? fopen(path, "r") : NULL;
        if (!file) continue;
        size_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0; // or "max"
        if (limit) least = TSL_MIN(least, limit);
        fclose(file);
    }
    return least;
}

size_t tsl_group_memory(const char *membership, const char *mount) {
    size_t least = SIZE_MAX;
    FILE *file = fopen(membership, "r");
    if (!file) return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = 0;
        char *old = strstr(line, ":memory:");
        size_t limit = SIZE_MAX;
        if (strncmp(line, "0::", 3) == 0)
            limit = least_above(mount, "", line + 3, "memory.max");
        else if (old)
            limit = least_above(mount, "/memory", old + 8, "memory.limit_in_bytes");
        least = TSL_MIN(least, limit);
    }
    fclose(file);
    return least;
}

size_t tsl_os_memory(void) {
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
           group = tsl_group_memory("/proc/self/cgroup", "/sys/fs/cgroup"),
           least = TSL_MIN(machine, group);
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 ? TSL_MIN(least, space.rlim_cur) : least;
}

int tsl_os_processors(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    return (int)TSL_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

size_t tsl_os_to_utf8(const char *encoding, const char *bytes, size_t size, char *to, size_t room) {
    size_t unit = strncmp(encoding, "UTF-16", 6) == 0 ? 2 : 1;
    char *end = to, *from = (char *)bytes;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return SIZE_MAX;
    while (iconv(converter, &from, &size, &end, &room) == (size_t)-1 && size >= unit) {
        unsigned char byte = (unsigned char)*from;
        if (unit == 1) *end++ = (char)(0xc0 | byte >> 6), *end++ = (char)(byte & 0xbf), room -= 2;
        from += unit, size -= unit;
    }
    iconv_close(converter);
    return (size_t)(end - to);
}

size_t tsl_os_from_base64(const char *text, void *to, size_t room) {
    int size = b64_pton(text, to, room);
    return (size_t)TSL_MAX(size, 0);
}

const char tsl_os_module_suffix[] = ".so";

#ifdef __APPLE__
#define LIBRARY "lib%s%s.dylib"
#else
#define LIBRARY "lib%s.so%s"
#endif

void *tsl_os_library(const char *name, unsigned version) {
    char file[128], number[16];
    snprintf(number, sizeof number, ".%u", version);
    snprintf(file, sizeof file, LIBRARY, name, number);
    void *library = version ? dlopen(file, RTLD_NOW) : NULL;
    snprintf(file, sizeof file, LIBRARY, name, "");
    return library ? library : dlopen(file, RTLD_NOW);
}

void *tsl_os_function(void *library, const char *name) { return dlsym(library, name); }
