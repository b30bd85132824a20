#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_mesh *mesh = NULL;
    tsl_ply_read(scope->context, bytes, size, &mesh);
    fuzz_mesh(scope, mesh);
}
