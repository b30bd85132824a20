// Files and locks on Windows, made to behave as they do on POSIX.
#include "base/platform/shared_windows.h"

#include <string.h>
#include <wchar.h>

enum { MOST_AT_ONCE = 16 << 20, SHORT_PATH = 240 };

const char tsl_os_separators[] = "/\\:";

int tsl_windows_outcome(bool succeeded) {
    switch (succeeded ? ERROR_SUCCESS : GetLastError()) {
    case ERROR_SUCCESS: return succeeded ? 0 : EIO;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return ENOENT;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return EBUSY;
    case ERROR_LOCK_VIOLATION: return EAGAIN;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DIR_NOT_EMPTY: return ENOTEMPTY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_INVALID_NAME: return EILSEQ;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT: return ENOEXEC;
    default: return EIO;
    }
}

wchar_t *tsl_widen_path(const char *path, tsl_wide_path wide) {
    tsl_wide_path given, full;
    DWORD length = *path && MultiByteToWideChar(CP_UTF8, 0, path, -1, given, TSL_PATH_SIZE)
                       ? GetFullPathNameW(given, TSL_PATH_SIZE, full, NULL)
                       : 0;
    *wide = 0;
    if (!length || length >= TSL_PATH_SIZE) return wide;
    bool network = full[1] == '\\';
    if (length < SHORT_PATH || (network && wcschr(L"?.", full[2]))) return wcscpy(wide, full);
    return wcscat(wcscpy(wide, network ? L"\\\\?\\UNC" : L"\\\\?\\"), full + network);
}

// Virus scanners, indexers and editors hold files for a moment, so this waits two seconds in all.
static bool try_again(int error, int *tries) {
    if (error != EBUSY || ++*tries > 10) return false;
    Sleep(1u << *tries);
    return true;
}

static int open_wide(const wchar_t *path, DWORD access, DWORD creation, tsl_handle *file) {
    *file = (tsl_handle)CreateFileW(path, access,
                                    FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                    creation, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return tsl_windows_outcome(*file != TSL_NO_HANDLE);
}

int tsl_open_path(const char *path, DWORD access, DWORD creation, tsl_handle *file) {
    tsl_wide_path wide;
    tsl_widen_path(path, wide);
    int error, tries = 0;
    do error = open_wide(wide, access, creation, file);
    while (access != FILE_READ_ATTRIBUTES && try_again(error, &tries));
    return error;
}

static int find_facts(tsl_handle file, tsl_file_facts *facts) {
    BY_HANDLE_FILE_INFORMATION it;
    FILE_BASIC_INFO times = {0};
    *facts = (tsl_file_facts){TSL_IS_OTHER};
    if (GetFileType((HANDLE)file) != FILE_TYPE_DISK) return 0;
    if (!GetFileInformationByHandle((HANDLE)file, &it)) return tsl_windows_outcome(false);
    GetFileInformationByHandleEx((HANDLE)file, FileBasicInfo, &times, sizeof times);
    int64_t size = (int64_t)it.nFileSizeHigh << 32 | it.nFileSizeLow;
    *facts = (tsl_file_facts){it.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? TSL_IS_FOLDER
                                                                             : TSL_IS_FILE,
                              (uint64_t)size,
                              {it.dwVolumeSerialNumber, it.nFileIndexHigh, it.nFileIndexLow, size,
                               times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart}};
    return 0;
}

int tsl_os_stat(const char *path, tsl_file_facts *facts) {
    tsl_handle file;
    int error = tsl_open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, &file);
    if (!error) error = find_facts(file, facts);
    tsl_os_close(&file);
    return error;
}

int tsl_os_open(const char *path, tsl_handle *file, tsl_file_facts *facts) {
    int error = tsl_open_path(path, GENERIC_READ, OPEN_EXISTING, file);
    return error ? error : find_facts(*file, facts);
}

int tsl_os_create(const char *path, tsl_handle *file) {
    return tsl_open_path(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, file);
}

#define AT(offset) (&(OVERLAPPED){.Offset = (DWORD)(offset), .OffsetHigh = (DWORD)((offset) >> 32)})

int tsl_os_read(tsl_handle file, uint64_t offset, void *to, size_t size, size_t *got) {
    DWORD count = 0;
    bool read = ReadFile((HANDLE)file, to, (DWORD)min(size, MOST_AT_ONCE), &count, AT(offset));
    *got = count;
    return tsl_windows_outcome(read || GetLastError() == ERROR_HANDLE_EOF);
}

int tsl_os_write(tsl_handle file, uint64_t offset, const void *bytes, size_t size) {
    DWORD count;
    for (size_t done = 0; done < size; done += count)
        if (!WriteFile((HANDLE)file, (const char *)bytes + done,
                       (DWORD)min(size - done, MOST_AT_ONCE), &count, AT(offset + done)))
            return tsl_windows_outcome(false);
    return 0;
}

int tsl_os_sync(tsl_handle file) { return tsl_windows_outcome(FlushFileBuffers((HANDLE)file)); }

void tsl_os_close(tsl_handle *file) {
    if (*file != TSL_NO_HANDLE) CloseHandle((HANDLE)*file);
    *file = TSL_NO_HANDLE;
}

// Replaces a file even if it is open, provided that its readers allow that. Needs NTFS.
static bool rename_over_open(const wchar_t *from, const wchar_t *to) {
    enum { RENAME_INFO_EX = 22, REPLACE_IF_EXISTS = 1, POSIX_SEMANTICS = 2 };
    struct {
        DWORD flags;
        HANDLE root;
        DWORD bytes;
        tsl_wide_path name;
    } request = {REPLACE_IF_EXISTS | POSIX_SEMANTICS, NULL, (DWORD)(2 * wcslen(to))};
    wcscpy(request.name, to);
    tsl_handle file;
    bool done = !open_wide(from, DELETE, OPEN_EXISTING, &file) &&
                SetFileInformationByHandle((HANDLE)file, (FILE_INFO_BY_HANDLE_CLASS)RENAME_INFO_EX,
                                           &request, sizeof request);
    tsl_os_close(&file);
    return done;
}

int tsl_os_rename(const char *from, const char *to) {
    tsl_wide_path source, target, aside;
    tsl_widen_path(from, source), tsl_widen_path(to, target);
    if (wcspbrk(target + wcsspn(target, L"\\?") + 2 * !!*target, L":*?\"<>|")) return EILSEQ;
    int error, tries = 0;
    do {
        error = tsl_windows_outcome(MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING));
        if (error != EACCES ||
            GetFileAttributesW(target) & (FILE_ATTRIBUTE_READONLY | FILE_ATTRIBUTE_DIRECTORY))
            continue;
        if (rename_over_open(source, target)) return 0;
        // On other file systems, an open file may be moved aside, and goes when it is closed.
        char name[TSL_PATH_SIZE + 32];
        snprintf(name, sizeof name, "%s.%lu-%llu.old", to, GetCurrentThreadId(), GetTickCount64());
        error = tsl_windows_outcome(MoveFileW(target, tsl_widen_path(name, aside)));
        if (!error) {
            error = tsl_windows_outcome(MoveFileW(source, target));
            error &&error != EEXIST ? MoveFileW(aside, target) : DeleteFileW(aside);
        }
        if (error == ENOENT || error == EEXIST) error = EBUSY; // another writer is doing the same
    } while (try_again(error, &tries));
    return error;
}

int tsl_os_remove(const char *path) {
    tsl_wide_path wide;
    DWORD attributes = GetFileAttributesW(tsl_widen_path(path, wide));
    if (attributes == INVALID_FILE_ATTRIBUTES) return tsl_windows_outcome(false);
    int error, tries = 0;
    do
        error = tsl_windows_outcome(attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide)
                                                                          : DeleteFileW(wide));
    while (try_again(error, &tries));
    return error;
}

// A second name for a file that cannot be replaced could not be removed either, so it is refused.
int tsl_os_link(const char *path, const char *second_name) {
    tsl_wide_path first, second;
    tsl_handle file;
    int error =
        open_wide(tsl_widen_path(path, first), DELETE | GENERIC_WRITE, OPEN_EXISTING, &file);
    tsl_os_close(&file);
    if (error) return error;
    return tsl_windows_outcome(CreateHardLinkW(tsl_widen_path(second_name, second), first, NULL));
}

int tsl_os_make_folder(const char *path) {
    tsl_wide_path wide;
    return tsl_windows_outcome(CreateDirectoryW(tsl_widen_path(path, wide), NULL));
}

// A new file takes its folder's.
void tsl_os_copy_permissions(const char *from, const char *to) {}

int tsl_os_real_path(const char *path, char out[TSL_PATH_SIZE]) {
    tsl_wide_path wide;
    tsl_handle file;
    int error = tsl_open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, &file);
    if (error) return error;
    DWORD length = GetFinalPathNameByHandleW((HANDLE)file, wide, TSL_PATH_SIZE, 0);
    tsl_os_close(&file);
    if (!length || length >= TSL_PATH_SIZE) tsl_widen_path(path, wide); // as on some virtual drives
    size_t skip = !wcsncmp(wide, L"\\\\?\\UNC\\", 8) ? 6 : !wcsncmp(wide, L"\\\\?\\", 4) ? 4 : 0;
    if (skip == 6) wide[skip] = '\\';
    if (!WideCharToMultiByte(CP_UTF8, 0, wide + skip, -1, out, TSL_PATH_SIZE, NULL, NULL))
        return ENAMETOOLONG;
    for (char *at = out; (at = strchr(at, '\\'));) *at = '/';
    return 0;
}

void tsl_os_list(const char *folder, void (*visit)(const char *name, void *user), void *user) {
    char text[TSL_PATH_SIZE];
    tsl_wide_path wide;
    WIN32_FIND_DATAW entry;
    if (!*folder || snprintf(text, sizeof text, "%s/*", folder) >= TSL_PATH_SIZE) return;
    HANDLE entries = FindFirstFileW(tsl_widen_path(text + !strcmp(folder, "/"), wide), &entry);
    if (entries == INVALID_HANDLE_VALUE) return;
    do
        if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, text, sizeof text, NULL, NULL))
            visit(text, user);
    while (FindNextFileW(entries, &entry));
    FindClose(entries);
}

int tsl_os_lock(const char *path, uint64_t slot, bool shared, tsl_handle *file) {
    DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK);
    int error = tsl_open_path(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS, file);
    // Far from the start, since a lock here also stops other programs from reading those bytes.
    slot += 1ull << 60;
    if (!error) error = tsl_windows_outcome(LockFileEx((HANDLE)*file, flags, 0, 1, 0, AT(slot)));
    if (error) tsl_os_close(file);
    return error;
}
