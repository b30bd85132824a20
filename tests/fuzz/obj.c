#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_mesh *mesh = NULL;
    tsl_strands *hair = NULL;
    tsl_obj_read_mesh(&(tsl_context){0}, bytes, size, 1, &mesh);
    fuzz_mesh(scope, mesh);
    tsl_obj_read_hair(scope->context, bytes, size, &hair);
    fuzz_hair(scope, hair);
}
