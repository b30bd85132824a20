// Windows has no EGL, but it always has a desktop, on which a hidden window serves.
#include "native.h"

const char *open_without_display() { return ""; }

void close_without_display() {}
