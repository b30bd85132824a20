// What the system allows this process.
#pragma once

#include <stddef.h>

// The least memory limit of a process's control groups and those above them, in either version of
// their interface; SIZE_MAX if there is none. `membership` is a file like /proc/self/cgroup, and
// `mount` a folder like /sys/fs/cgroup.
size_t tsl_group_memory(const char *membership, const char *mount);

// Bytes: the least of the machine's memory, that limit, and the limit on address space.
size_t tsl_system_memory(void);
