// A state as a file: a signature, a digest, and the state's own bytes.
#include "motion/solver/state.h"

// The number rises whenever the layout of a state does.
static const char SIGNATURE[16] = "Tousle state 1\n";

enum { HEAD = sizeof SIGNATURE + sizeof(tsl_digest) };

tsl_status tsl_state_encode(tsl_context *context, const tsl_state *state, void **out) {
    TSL_SCOPE(scope, context);
    size_t size = tsl_block_size(state);
    char *bytes = TSL_NEW(scope, char, HEAD + size);
    tsl_state *clean = tsl_alloc_zeroed(scope, size, 1);
    TSL_TRY(context->status);
    tsl_state_copy(state, clean);
    tsl_digest digest = {0};
    tsl_digest_add(&digest, clean, size);
    memcpy(bytes, SIGNATURE, sizeof SIGNATURE);
    memcpy(bytes + sizeof SIGNATURE, &digest, sizeof digest);
    memcpy(bytes + HEAD, clean, size);
    return TSL_PUBLISH(context, out, bytes);
}

tsl_status tsl_state_decode(tsl_context *context, const void *bytes, size_t size, tsl_state **out) {
    if (size < HEAD + sizeof(tsl_state) || memcmp(bytes, SIGNATURE, sizeof SIGNATURE) != 0)
        return tsl_fail(
            context, TSL_INVALID,
            "is not a state that this version of Tousle saved; simulate and save again");
    TSL_SCOPE(scope, context);
    tsl_state *state = tsl_alloc_copy(scope, (const char *)bytes + HEAD, size - HEAD, 1);
    TSL_TRY(context->status);
    tsl_digest digest = {0};
    tsl_digest_add(&digest, state, size - HEAD);
    tsl_timing timing = state->timing;
    if (memcmp(&digest, (const char *)bytes + sizeof SIGNATURE, sizeof digest) != 0 ||
        tsl_state_size(state) != (double)(size - HEAD) ||
        !(timing.step > 0 && timing.step <= 1 && fabs(timing.start) + fabs(timing.index) < 1e12))
        return tsl_fail(context, TSL_INVALID, "is cut short or damaged; simulate and save again");
    return TSL_PUBLISH(context, out, state);
}
