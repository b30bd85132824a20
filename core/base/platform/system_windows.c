// Memory, processors, text and libraries on Windows.
#include "base/platform/shared_windows.h"

#include <malloc.h>
#include <string.h>
#include <wincrypt.h>

const char *tsl_os_error(int error) {
    if (error == EBUSY || error == EAGAIN)
        return "another program has it open; close it there, and try again";
    if (error == EILSEQ) return "Windows allows no such name; leave out < > : \" | ? and *";
    return error == ENAMETOOLONG ? "File name too long" : strerror(error);
}

void *tsl_os_alloc(size_t bytes) { return _aligned_malloc(bytes, 64); }
void tsl_os_free(void *block) { _aligned_free(block); }

// Large pages need a privilege that users do not have.
void *tsl_os_map(size_t bytes, bool huge) {
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void tsl_os_unmap(void *pages, size_t bytes) { VirtualFree(pages, 0, MEM_RELEASE); }

size_t tsl_os_memory(void) {
    MEMORYSTATUSEX machine = {sizeof machine};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION job = {0};
    size_t least = GlobalMemoryStatusEx(&machine) ? machine.ullTotalPhys : SIZE_MAX;
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &job, sizeof job, NULL);
    DWORD limits = job.BasicLimitInformation.LimitFlags;
    if (limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY) least = min(least, job.ProcessMemoryLimit);
    return limits & JOB_OBJECT_LIMIT_JOB_MEMORY ? min(least, job.JobMemoryLimit) : least;
}

int tsl_os_processors(void) {
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? __builtin_popcountll(allowed)
                   : (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

size_t tsl_os_to_utf8(const char *encoding, const char *bytes, size_t size, char *to, size_t room) {
    wchar_t *wide = size <= INT_MAX / 3 ? malloc(2 * size + 2) : NULL;
    if (!wide) return SIZE_MAX;
    int count = 0;
    if (strncmp(encoding, "UTF-16", 6) == 0) {
        const unsigned char *in = (const unsigned char *)bytes;
        bool marked = !encoding[6], big = marked ? size && *in == 0xfe : encoding[6] == 'B';
        // Half of a surrogate pair is left out, as on POSIX systems.
        bool half = false;
        for (size_t at = marked ? 2 : 0; at + 1 < size; at += 2) {
            wchar_t unit = (wchar_t)(in[at + !big] << 8 | in[at + big]);
            count -= half && !IS_LOW_SURROGATE(unit);
            if (half || !IS_LOW_SURROGATE(unit)) wide[count++] = unit;
            half = IS_HIGH_SURROGATE(unit);
        }
        count -= half;
    } else {
        UINT page = strcmp(encoding, "UTF-8") == 0 ? CP_UTF8 : 1252;
        count = MultiByteToWideChar(page, 0, bytes, (int)size, wide, (int)size);
    }
    count = WideCharToMultiByte(CP_UTF8, 0, wide, count, to, (int)room, NULL, NULL);
    free(wide);
    return (size_t)count;
}

size_t tsl_os_from_base64(const char *text, void *to, size_t room) {
    DWORD size = (DWORD)room;
    return CryptStringToBinaryA(text, 0, CRYPT_STRING_BASE64, to, &size, NULL, NULL) ? size : 0;
}

const char tsl_os_module_suffix[] = ".dll";

// Libraries are beside the program. No other folder is trusted.
void *tsl_os_library(const char *name, unsigned version) {
    char path[TSL_PATH_SIZE + 128];
    tsl_wide_path wide;
    if (tsl_os_program(path)) return NULL;
    snprintf(strrchr(path, '/'), 128, "/lib%s.dll", name);
    return LoadLibraryExW(tsl_widen_path(path, wide), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
}

void *tsl_os_function(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}
