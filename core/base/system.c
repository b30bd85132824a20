#include "base/system.h"

#include "base/context.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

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

size_t tsl_system_memory(void) {
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
           group = tsl_group_memory("/proc/self/cgroup", "/sys/fs/cgroup"),
           least = TSL_MIN(machine, group);
    struct rlimit space;
    return getrlimit(RLIMIT_AS, &space) == 0 ? TSL_MIN(least, space.rlim_cur) : least;
}
