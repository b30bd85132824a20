// This program and its children on Windows. Each child is in a job that ends with our handle to it.
#include "base/platform/shared_windows.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMMAND = 32767, PIPE_BYTES = 1 << 20, KILLED = 0x7501 };

static const char ISOLATED[] = "--isolated";
static tsl_isolated *served;
static UINT console_page;

// Windows has no SIGTERM between processes, so each of ours listens to an event of its own.
static char *stop_event(DWORD process, char name[32]) {
    snprintf(name, 32, "tousle-stop-%lu", process);
    return name;
}

static void CALLBACK on_stop(void *unused, BOOLEAN timed_out) { raise(SIGTERM); }

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(console_page);
}

void tsl_os_start(void) {
    for (int stream = 0; stream < 3; stream++) {
        HANDLE handle = (HANDLE)_get_osfhandle(stream);
        DWORD mode;
        _setmode(stream, _O_BINARY);
        if (stream && GetConsoleMode(handle, &mode))
            SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    setvbuf(stderr, NULL, _IONBF, 0);
    if ((console_page = GetConsoleOutputCP()) != CP_UTF8 && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
    char name[32];
    HANDLE wait, event = CreateEventA(NULL, TRUE, FALSE, stop_event(GetCurrentProcessId(), name));
    RegisterWaitForSingleObject(&wait, event, on_stop, NULL, INFINITE, WT_EXECUTEONLYONCE);
}

int tsl_os_program(char path[TSL_PATH_SIZE]) {
    tsl_wide_path wide;
    char name[TSL_PATH_SIZE];
    bool found = GetModuleFileNameW(NULL, wide, TSL_PATH_SIZE) &&
                 WideCharToMultiByte(CP_UTF8, 0, wide, -1, name, sizeof name, NULL, NULL);
    return found ? tsl_os_real_path(name, path) : ENAMETOOLONG;
}

unsigned tsl_os_process_id(void) { return GetCurrentProcessId(); }

bool tsl_os_is_terminal(int stream) {
    return GetConsoleMode((HANDLE)_get_osfhandle(stream), &(DWORD){0});
}

// Quotes words so that the C library of the child splits them again as they were: backslashes are
// doubled where they come before a quote.
static bool join(const char *const *words, wchar_t command[LONGEST_COMMAND]) {
    char text[LONGEST_COMMAND], *end = text;
    for (; *words; words++) {
        if (2 * strlen(*words) + 3 > (size_t)(text + sizeof text - end)) return false;
        *end++ = '"';
        for (const char *at = *words; *at; at++) {
            char next = at[strspn(at, "\\")];
            if (*at == '"' || (*at == '\\' && (next == '"' || !next))) *end++ = '\\';
            *end++ = *at;
        }
        *end++ = '"';
        *end++ = words[1] ? ' ' : 0;
    }
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, command, LONGEST_COMMAND);
}

// The child inherits its three streams alone, or it could keep another child's pipe from ending.
static int launch(tsl_process *child, const char *const *words, const char *folder,
                  HANDLE streams[3]) {
    wchar_t command[LONGEST_COMMAND];
    tsl_wide_path program, place;
    if (!join(words, command)) return E2BIG;
    _Alignas(16) char attributes[256];
    STARTUPINFOEXW start = {{sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdInput = streams[0],
                             .hStdOutput = streams[1], .hStdError = streams[2]},
                            (void *)attributes};
    InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &(SIZE_T){sizeof attributes});
    for (int i = 0; i < 3; i++)
        SetHandleInformation(streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams,
                              (streams[2] ? 3 : 2) * sizeof(HANDLE), NULL, NULL);
    DWORD flags =
        EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED | (GetConsoleCP() ? 0 : CREATE_NO_WINDOW);
    PROCESS_INFORMATION made;
    int error = tsl_windows_outcome(CreateProcessW(
        tsl_widen_path(words[0], program), command, NULL, NULL, TRUE, flags, NULL,
        strcmp(folder, ".") ? tsl_widen_path(folder, place) : NULL, &start.StartupInfo, &made));
    DeleteProcThreadAttributeList(start.lpAttributeList);
    if (error) return error;
    AssignProcessToJobObject((HANDLE)child->group, made.hProcess);
    ResumeThread(made.hThread);
    CloseHandle(made.hThread);
    child->id = (intptr_t)made.hProcess;
    return 0;
}

static void close_all(tsl_process *child) {
    tsl_os_close(&child->input), tsl_os_close(&child->output), tsl_os_close(&child->group);
    child->id = 0;
}

static int spawn(tsl_process *child, const char *const *words, const char *folder, bool errors,
                 JOBOBJECT_EXTENDED_LIMIT_INFORMATION *limits) {
    HANDLE self = GetCurrentProcess(), job = CreateJobObjectW(NULL, NULL), streams[3] = {0},
           input = INVALID_HANDLE_VALUE, output = INVALID_HANDLE_VALUE;
    limits->BasicLimitInformation.LimitFlags |= JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    int error = tsl_windows_outcome(
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, limits, sizeof *limits) &&
        CreatePipe(&streams[0], &input, NULL, PIPE_BYTES) &&
        CreatePipe(&output, &streams[1], NULL, PIPE_BYTES));
    *child = (tsl_process){0, (tsl_handle)input, (tsl_handle)output, (tsl_handle)job};
    DuplicateHandle(self, errors ? streams[1] : GetStdHandle(STD_ERROR_HANDLE), self, &streams[2],
                    0, FALSE, DUPLICATE_SAME_ACCESS);
    if (!error) error = launch(child, words, folder, streams);
    for (int i = 0; i < 3; i++)
        if (streams[i]) CloseHandle(streams[i]);
    if (error) close_all(child);
    return error;
}

int tsl_os_spawn(tsl_process *child, const char *const *words, const char *folder, bool errors) {
    return spawn(child, words, folder, errors, &(JOBOBJECT_EXTENDED_LIMIT_INFORMATION){0});
}

int tsl_os_isolate(tsl_process *child, tsl_isolated *work, const char *bytes, size_t size,
                   double megabytes, double seconds) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        {.PerProcessUserTimeLimit.QuadPart = (LONGLONG)(seconds * 1e7),
         .LimitFlags = JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_PROCESS_MEMORY},
        .ProcessMemoryLimit = (size_t)(megabytes * 1e6) + size};
    char program[TSL_PATH_SIZE];
    int error = work == served ? tsl_os_program(program) : ENOSYS;
    if (!error)
        error = spawn(child, (const char *[]){program, ISOLATED, NULL}, ".", false, &limits);
    if (error) return error;
    tsl_os_send(child, &size, sizeof size);
    tsl_os_send(child, bytes, size);
    return 0;
}

static void end_quietly(int number) { TerminateProcess(GetCurrentProcess(), 1); }
static LONG WINAPI on_crash(EXCEPTION_POINTERS *unused) { return end_quietly(0), 0; }

void tsl_os_serve_isolated(char **arguments, tsl_isolated *work) {
    served = work;
    if (!arguments[0] || !arguments[1] || strcmp(arguments[1], ISOLATED) != 0) return;
    SetUnhandledExceptionFilter(on_crash); // or a dialogue would wait for an answer
    signal(SIGABRT, end_quietly);
    _setmode(0, _O_BINARY), _setmode(1, _O_BINARY);
    FILE *output = _fdopen(_dup(1), "wb");
    int nowhere = _open("NUL", _O_WRONLY);
    _dup2(nowhere, 1), _dup2(nowhere, 2);
    size_t size = 0;
    char *bytes =
        fread(&size, sizeof size, 1, stdin) && size <= INT_MAX ? calloc(size + 1, 1) : NULL;
    if (bytes && output && fread(bytes, 1, size, stdin) == size) work(bytes, size, output);
    _exit(0);
}

void tsl_os_send(const tsl_process *child, const void *bytes, size_t size) {
    DWORD count = 0;
    for (size_t done = 0; child->id && done < size; done += count)
        if (!WriteFile((HANDLE)child->input, (const char *)bytes + done,
                       (DWORD)min(size - done, PIPE_BYTES), &count, NULL))
            return;
}

size_t tsl_os_receive(const tsl_process *child, void *to, size_t size) {
    DWORD got = 0;
    while (child->id && ReadFile((HANDLE)child->output, to, (DWORD)size, &got, NULL) && !got) {
    }
    return got;
}

// Nothing can wait on an anonymous pipe, so this looks at short intervals.
int tsl_os_poll(const tsl_process *const *children, int count, double seconds) {
    for (ULONGLONG until = GetTickCount64() + (ULONGLONG)(seconds * 1000);; Sleep(4)) {
        for (int i = 0; i < count; i++) {
            DWORD ready = 0;
            if (children[i]->id &&
                (!PeekNamedPipe((HANDLE)children[i]->output, NULL, 0, NULL, &ready, NULL) || ready))
                return i;
        }
        if (GetTickCount64() >= until) return -1;
    }
}

int tsl_os_wait(tsl_process *child, tsl_ending ending) {
    if (!child->id) return 0;
    char name[32];
    HANDLE process = (HANDLE)child->id,
           event = OpenEventA(EVENT_MODIFY_STATE, FALSE, stop_event(GetProcessId(process), name));
    if (ending && (ending == TSL_KILL || !event || !SetEvent(event)))
        TerminateProcess(process, KILLED);
    if (event) CloseHandle(event);
    tsl_os_close(&child->input), tsl_os_close(&child->output);
    DWORD status = 0;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    close_all(child);
    return status == KILLED ? -9 : status > INT_MAX ? -SIGSEGV : (int)status; // or an exception
}
