// This program and its children on POSIX. One socket is both a child's input and its output.
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <malloc.h>
#include <sys/prctl.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#define SOCK_CLOEXEC 0
#endif

enum { NOT_STARTED = 127 };

void tsl_os_start(void) {
    // A closed standard stream would give its number, and so our printing, to the next file opened.
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) _exit(1);
    signal(SIGXFSZ, SIG_IGN); // a file size limit then shows as a failed write
#ifdef M_TRIM_THRESHOLD
    // Giving heap back between kernels only means faulting it in again.
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

int tsl_os_program(char path[TSL_PATH_SIZE]) {
    char link[TSL_PATH_SIZE] = "/proc/self/exe";
#ifdef __APPLE__
    _NSGetExecutablePath(link, &(uint32_t){sizeof link});
#endif
    return tsl_os_real_path(link, path);
}

unsigned tsl_os_process_id(void) { return (unsigned)getpid(); }
bool tsl_os_is_terminal(int stream) { return isatty(stream); }

// Returns in both processes, each with its own end of the socket. The child's `id` is 0.
static int split(tsl_process *child) {
    int ends[2];
    *child = (tsl_process){0, TSL_NO_HANDLE, TSL_NO_HANDLE, TSL_NO_HANDLE};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return errno;
    for (int i = 0; !SOCK_CLOEXEC && i < 2; i++) fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pid_t parent = getpid(), id = fork();
    int error = id < 0 ? errno : 0;
    close(ends[id != 0]);
    if (error) return close(ends[0]), error;
    child->id = id, child->output = ends[id == 0];
#ifdef PR_SET_PDEATHSIG // without it, a child ends when it next uses the socket
    if (!id) prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (!id && getppid() != parent) _exit(NOT_STARTED);
    return 0;
}

int tsl_os_spawn(tsl_process *child, const char *const *words, const char *folder, bool errors) {
    int error = split(child), line = (int)child->output;
    if (error || child->id) return error;
    if (chdir(folder) == 0 && dup2(line, 0) >= 0 && dup2(line, 1) >= 0 &&
        (!errors || dup2(line, 2) >= 0))
        execv(words[0], (char *const *)words);
    _exit(NOT_STARTED);
}

// The limit is on top of what the parent had, so there is none where that cannot be found.
static void limit_memory(double megabytes) {
    char text[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0 || read(file, text, sizeof text - 1) <= 0) return;
    rlim_t most =
        strtoull(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + (rlim_t)(megabytes * 1e6);
    setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
}

int tsl_os_isolate(tsl_process *child, tsl_isolated *work, const char *bytes, size_t size,
                   double megabytes, double seconds) {
    int error = split(child);
    if (error || child->id) return error;
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    limit_memory(megabytes);
    alarm((unsigned)seconds);
    work(bytes, size, fdopen((int)child->output, "wb"));
    _exit(0);
}

void tsl_os_serve_isolated(char **arguments, tsl_isolated *work) {}

void tsl_os_send(const tsl_process *child, const void *bytes, size_t size) {
    if (child->id) send((int)child->output, bytes, size, MSG_NOSIGNAL);
}

size_t tsl_os_receive(const tsl_process *child, void *to, size_t size) {
    ssize_t got = 0;
    while (child->id && (got = read((int)child->output, to, size)) < 0 && errno == EINTR) {
    }
    return got < 0 ? 0 : (size_t)got;
}

int tsl_os_poll(const tsl_process *const *children, int count, double seconds) {
    struct pollfd lines[TSL_MOST_POLLED];
    for (int i = 0; i < count; i++)
        lines[i] = (struct pollfd){children[i]->id ? (int)children[i]->output : -1, POLLIN};
    if (poll(lines, (nfds_t)count, (int)(seconds * 1000)) <= 0) return -1;
    int first = 0;
    while (first + 1 < count && !lines[first].revents) first++;
    return first;
}

int tsl_os_wait(tsl_process *child, tsl_ending ending) {
    int status = 0;
    if (!child->id) return 0;
    if (ending) kill((pid_t)child->id, ending == TSL_KILL ? SIGKILL : SIGTERM);
    tsl_os_close(&child->output);
    while (waitpid((pid_t)child->id, &status, 0) < 0 && errno == EINTR) {
    }
    child->id = 0;
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}
