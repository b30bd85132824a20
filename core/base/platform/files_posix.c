// Files and locks on POSIX.
#include "base/platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define fdatasync fsync
#endif

_Static_assert(PATH_MAX <= TSL_PATH_SIZE, "realpath needs the room");

const char tsl_os_separators[] = "/";

static int outcome(intptr_t result) { return result < 0 ? errno : 0; }

static tsl_file_facts facts_of(const struct stat *it) {
    return (tsl_file_facts){S_ISREG(it->st_mode)   ? TSL_IS_FILE
                            : S_ISDIR(it->st_mode) ? TSL_IS_FOLDER
                                                   : TSL_IS_OTHER,
                            (uint64_t)it->st_size,
                            {(int64_t)it->st_ino, it->st_size, it->st_mtim.tv_sec,
                             it->st_mtim.tv_nsec, it->st_ctim.tv_sec, it->st_ctim.tv_nsec}};
}

int tsl_os_stat(const char *path, tsl_file_facts *facts) {
    struct stat status;
    return stat(path, &status) == 0 ? (*facts = facts_of(&status), 0) : errno;
}

int tsl_os_open(const char *path, tsl_handle *file, tsl_file_facts *facts) {
    struct stat status;
    // Opening without blocking keeps a named pipe from hanging us before it is refused.
    *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return *file >= 0 && fstat((int)*file, &status) == 0 ? (*facts = facts_of(&status), 0) : errno;
}

int tsl_os_create(const char *path, tsl_handle *file) {
    return outcome(*file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

int tsl_os_read(tsl_handle file, uint64_t offset, void *to, size_t size, size_t *got) {
    ssize_t count;
    do count = pread((int)file, to, size, (off_t)offset);
    while (count < 0 && errno == EINTR);
    *got = count < 0 ? 0 : (size_t)count;
    return outcome(count);
}

int tsl_os_write(tsl_handle file, uint64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        size_t part = size - done < INT_MAX ? size - done : INT_MAX;
        ssize_t count = pwrite((int)file, (const char *)bytes + done, part, (off_t)(offset + done));
        if (count == 0 || (count < 0 && errno != EINTR)) return count ? errno : EIO;
        if (count > 0) done += (size_t)count;
    }
    return 0;
}

int tsl_os_sync(tsl_handle file) {
    return fdatasync((int)file) == 0 || errno == EINVAL ? 0 : errno;
}

void tsl_os_close(tsl_handle *file) {
    if (*file != TSL_NO_HANDLE) close((int)*file);
    *file = TSL_NO_HANDLE;
}

int tsl_os_rename(const char *from, const char *to) { return outcome(rename(from, to)); }
int tsl_os_remove(const char *path) { return outcome(remove(path)); }
int tsl_os_link(const char *path, const char *second_name) {
    return outcome(link(path, second_name));
}
int tsl_os_make_folder(const char *path) { return outcome(mkdir(path, 0777)); }

void tsl_os_copy_permissions(const char *from, const char *to) {
    struct stat status;
    if (stat(from, &status) == 0) chmod(to, status.st_mode & 0777);
}

int tsl_os_real_path(const char *path, char out[TSL_PATH_SIZE]) {
    return realpath(path, out) ? 0 : errno;
}

void tsl_os_list(const char *folder, void (*visit)(const char *name, void *user), void *user) {
    DIR *entries = opendir(folder);
    if (!entries) return;
    for (const struct dirent *entry; (entry = readdir(entries));) visit(entry->d_name, user);
    closedir(entries);
}

// The older kind of lock will not do, since closing any handle of the file releases them all.
int tsl_os_lock(const char *path, uint64_t slot, bool shared, tsl_handle *file) {
    int error = outcome(*file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (error) return error;
#ifdef F_OFD_SETLK
    struct flock range = {.l_type = shared ? F_RDLCK : F_WRLCK,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)slot,
                          .l_len = 1};
    error = outcome(fcntl((int)*file, F_OFD_SETLK, &range));
#else
    error = ENOLCK;
#endif
    if (error) tsl_os_close(file);
    return error == EACCES ? EAGAIN : error;
}
