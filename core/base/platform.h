// All that Tousle asks of the operating system, beyond ISO C and POSIX threads. platform/ has the
// files for each system. Paths are UTF-8, and a function that returns int gives 0 or an errno.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { TSL_PATH_SIZE = 4096, TSL_HUGE_PAGE = 2 << 20, TSL_MOST_POLLED = 256 };

const char *tsl_os_error(int error);

// Memory and processors.

void *tsl_os_alloc(size_t bytes); // aligned to 64, of which `bytes` is a multiple
void tsl_os_free(void *block);
void *tsl_os_map(size_t bytes, bool huge); // zeroed pages, which take memory once they are written
void tsl_os_unmap(void *pages, size_t bytes);

// What this process may use: the machine's, or less if a container, job or ulimit says so.
size_t tsl_os_memory(void);
int tsl_os_processors(void);

// Starts a thread with the stack that Linux gives, where others give far less.
static inline bool tsl_os_thread(pthread_t *thread, void *(*run)(void *), void *user) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setstacksize(&attributes, 8 << 20);
    bool started = pthread_create(thread, &attributes, run, user) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

// POSIX only. The least memory limit of a process's control groups and those above them, in either
// version of their interface; SIZE_MAX if there is none. `membership` is a file like
// /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
size_t tsl_group_memory(const char *membership, const char *mount);

// Files. One that we have open may still be renamed, replaced or removed, on every system.

typedef intptr_t tsl_handle;
enum { TSL_NO_HANDLE = -1 };

extern const char tsl_os_separators[]; // each of these may end a folder's part of a path

typedef struct tsl_file_facts {
    enum { TSL_IS_FILE, TSL_IS_FOLDER, TSL_IS_OTHER } kind;
    uint64_t size;
    int64_t stamp[6]; // changes when the file does, and is shared by its links
} tsl_file_facts;

int tsl_os_stat(const char *path, tsl_file_facts *facts);
int tsl_os_open(const char *path, tsl_handle *file, tsl_file_facts *facts); // to read
int tsl_os_create(const char *path, tsl_handle *file); // EEXIST if it is there already
int tsl_os_read(tsl_handle file, uint64_t offset, void *to, size_t size, size_t *got);
int tsl_os_write(tsl_handle file, uint64_t offset, const void *bytes, size_t size);
int tsl_os_sync(tsl_handle file);
void tsl_os_close(tsl_handle *file); // and sets it to TSL_NO_HANDLE, which is accepted

int tsl_os_rename(const char *from, const char *to); // replaces any file at `to`
int tsl_os_remove(const char *path);                 // a file, or an empty folder
int tsl_os_link(const char *path, const char *second_name);
int tsl_os_make_folder(const char *path);
void tsl_os_copy_permissions(const char *from, const char *to);

// The absolute path of something that exists, with forward slashes and no links.
int tsl_os_real_path(const char *path, char out[TSL_PATH_SIZE]);

// Visits the name of each entry, in no order, with "." and ".." if the system lists them.
void tsl_os_list(const char *folder, void (*visit)(const char *name, void *user), void *user);

// Takes one of a file's numbered locks, until `file` is closed or the process dies. EAGAIN if
// another handle holds it, in this process or any other.
int tsl_os_lock(const char *path, uint64_t slot, bool shared, tsl_handle *file);

// Text. Both return the number of bytes written.

// `encoding` is UTF-8, CP1252, UTF-16BE, UTF-16LE, or UTF-16 with its byte order mark. Three bytes
// for each unit are room enough. Returns SIZE_MAX if the system cannot convert it.
size_t tsl_os_to_utf8(const char *encoding, const char *bytes, size_t size, char *to, size_t room);
size_t tsl_os_from_base64(const char *text, void *to, size_t room); // 0 if it is malformed

// Libraries.

extern const char tsl_os_module_suffix[]; // of Lua's C modules

// By its bare name, such as "jpeg": the given major version if that is not 0, or else the default.
void *tsl_os_library(const char *name, unsigned version);
void *tsl_os_function(void *library, const char *name);

// This program.

// For main: readies the standard streams, which then carry bytes unchanged, and the heap. A request
// to end from tsl_os_wait arrives as SIGTERM.
void tsl_os_start(void);
int tsl_os_program(char path[TSL_PATH_SIZE]); // a real path
unsigned tsl_os_process_id(void);
bool tsl_os_is_terminal(int stream);

// Other processes, which end if this one does.

typedef struct tsl_process {
    intptr_t id; // 0 if there is none
    tsl_handle input, output, group;
} tsl_process;

// `words` is a program's path, its arguments and NULL. With `errors`, its standard error joins its
// output.
int tsl_os_spawn(tsl_process *child, const char *const *words, const char *folder, bool errors);

// Runs `work` in a process with these limits, so that a crash or hang there does no harm here.
typedef void tsl_isolated(const char *bytes, size_t size, FILE *output);
int tsl_os_isolate(tsl_process *child, tsl_isolated *work, const char *bytes, size_t size,
                   double megabytes, double seconds);

// A system that cannot fork starts the program again for that, so main must call this first.
void tsl_os_serve_isolated(char **arguments, tsl_isolated *work);

void tsl_os_send(const tsl_process *child, const void *bytes, size_t size);
size_t tsl_os_receive(const tsl_process *child, void *to, size_t size); // 0 at the end

// The index of a process that has output or has ended; or -1 after that long.
int tsl_os_poll(const tsl_process *const *children, int count, double seconds);

// Closes its input and output, and waits. Returns its exit status, or the negated signal.
typedef enum tsl_ending { TSL_LET_END, TSL_ASK_TO_END, TSL_KILL } tsl_ending;
int tsl_os_wait(tsl_process *child, tsl_ending ending);
