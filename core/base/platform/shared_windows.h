// What the files for Windows share.
#pragma once

#include "base/platform.h"

#define WIN32_LEAN_AND_MEAN
#include <errno.h>
#include <windows.h>

typedef wchar_t tsl_wide_path[TSL_PATH_SIZE + 8];

// Fills and returns `wide` with an absolute path, in the form that may be longer than MAX_PATH if
// it needs to be. It is empty, and so names nothing, if the path is too long even for that.
wchar_t *tsl_widen_path(const char *path, tsl_wide_path wide);

// Opens a file so that others may still write, rename or remove it. `access` and `creation` are
// those of CreateFile.
int tsl_open_path(const char *path, DWORD access, DWORD creation, tsl_handle *file);

// 0 after a call that succeeded; otherwise the errno for GetLastError.
int tsl_windows_outcome(bool succeeded);
