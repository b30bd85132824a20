// A kernel that goes one item outside its block, for planted.sh. The argument names the fault.
#include "base/memory.h"

#include <string.h>

static void kernel(tsl_scope *scope, const char *fault, size_t count) {
    volatile float *floats = TSL_ZEROED(scope, float, count);
    volatile float *sparse = tsl_alloc_sparse(scope, count, sizeof(float));
    volatile char *text = TSL_ZEROED(scope, char, count);

    // These two are allowed: a vector load into the slack, and the zero after a file's bytes.
    floats[count - 1] = floats[count + TSL_SLACK / sizeof(float) - 1] + (float)text[count];

    if (!strcmp(fault, "write-after")) floats[count] = 1;
    if (!strcmp(fault, "write-before")) floats[-1] = 1;
    if (!strcmp(fault, "write-after-sparse")) sparse[count] = 1;
    if (!strcmp(fault, "read-after-slack")) floats[0] = floats[count + TSL_SLACK / sizeof(float)];
    if (!strcmp(fault, "read-after-text")) text[0] = text[count + 1];
}

int main(int count, char **words) {
    tsl_context context = {0};
    TSL_SCOPE(scope, &context);
    kernel(scope, count > 1 ? words[1] : "none", 100001); // large enough for the pool
    return 0;
}
