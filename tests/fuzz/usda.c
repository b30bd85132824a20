#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_usd_layer *layer = NULL;
    double *times = NULL;
    tsl_usd_parse(scope->context, bytes, size, &layer);
    if (!tsl_hold(scope, layer)) return;
    tsl_usd_times(scope->context, layer, "BasisCurves", &times);
    tsl_hold(scope, times);
    tsl_mesh *mesh = NULL;
    tsl_strands *hair = NULL;
    tsl_usd_mesh(&(tsl_context){0}, layer, 1.5, &mesh);
    fuzz_mesh(scope, mesh);
    tsl_usd_hair(scope->context, layer, 1.5, &hair);
    fuzz_hair(scope, hair);
}
