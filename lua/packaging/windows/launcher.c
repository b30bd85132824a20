// "Tousle Viewer.exe", which runs `bin\tousle.exe view` with no console, and shows why if that
// fails.
//
// New projects go in the working folder, which should not be the download's own. So it starts
// beside the file that was dropped on it, or else in Documents.
#include <windows.h>

#include <shlobj.h>
#include <shlwapi.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { LONGEST = 4096, KEPT = 1500 };

static int complain(const wchar_t *text) {
    MessageBoxW(NULL, text, L"Tousle", MB_ICONERROR);
    return 1;
}

// Reads until the viewer ends, and keeps the end of what it said.
static void listen_to(HANDLE pipe, wchar_t said[KEPT + 1]) {
    char bytes[2 * KEPT];
    DWORD size = 0, got;
    while (ReadFile(pipe, bytes + size, KEPT, &got, NULL))
        if ((size += got) > KEPT) memmove(bytes, bytes + size - KEPT, KEPT), size = KEPT;
    said[MultiByteToWideChar(CP_UTF8, 0, bytes, (int)size, said, KEPT)] = 0;
}

int WINAPI wWinMain(HINSTANCE self, HINSTANCE unused, wchar_t *words, int show) {
    static wchar_t program[LONGEST + 16], source[LONGEST], folder[LONGEST], line[3 * LONGEST];
    if (__argc > 2) return complain(L"The viewer opens one file or folder at a time.");
    GetModuleFileNameW(NULL, program, LONGEST);
    wcscpy(PathFindFileNameW(program), L"bin\\tousle.exe");
    if (__argc == 2 && GetFullPathNameW(__wargv[1], LONGEST, source, NULL)) {
        PathRemoveBackslashW(source);
        *PathFindFileNameW(wcscpy(folder, source)) = 0;
        for (wchar_t *at = source; (at = wcschr(at, L'\\'));) *at = L'/'; // none may end the quotes
    } else {
        SHGetFolderPathW(NULL, CSIDL_PERSONAL, NULL, SHGFP_TYPE_CURRENT, folder);
    }
    swprintf(line, ARRAYSIZE(line), *source ? L"\"%ls\" view \"%ls\"" : L"\"%ls\" view", program,
             source);

    HANDLE output, input;
    if (!CreatePipe(&output, &input, NULL, 0)) return 1;
    SetHandleInformation(input, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    start.hStdOutput = start.hStdError = input;
    PROCESS_INFORMATION viewer;
    if (!CreateProcessW(program, line, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL,
                        PathIsDirectoryW(folder) && wcslen(folder) < MAX_PATH - 2 ? folder : NULL,
                        &start, &viewer))
        return complain(L"bin\\tousle.exe cannot be started. Extract the whole zip first, and "
                        L"keep this program in the folder that it came in.");
    AllowSetForegroundWindow(viewer.dwProcessId);
    CloseHandle(input);
    wchar_t said[KEPT + 1];
    listen_to(output, said);
    DWORD status = 1;
    WaitForSingleObject(viewer.hProcess, INFINITE);
    GetExitCodeProcess(viewer.hProcess, &status);
    return status ? complain(*said ? said : L"The viewer has stopped unexpectedly.") : 0;
}
