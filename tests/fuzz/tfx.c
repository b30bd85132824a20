#include "fuzz.h"

FUZZ(scope, bytes, size) {
    tsl_strands *hair = NULL;
    tsl_tfx_read(scope->context, bytes, size, &hair);
    fuzz_hair(scope, hair);
}
