#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_mesh *mesh = NULL;
    tsl_strands *hair = NULL;
    tsl_ply_read(&(tsl_context){0}, bytes, size, &mesh);
    fuzz_mesh(scope, mesh);
    tsl_ply_read_hair(scope->context, bytes, size, size % 4, &hair);
    fuzz_hair(scope, hair);
}
