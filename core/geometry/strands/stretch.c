#include "geometry/strands/stretch.h"

float tsl_strand_length(const tsl_strands *hair, size_t strand) {
    float length = 0;
    for (size_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++)
        length += v3_distance(hair->positions[k - 1], hair->positions[k]);
    return length;
}

void tsl_warn_of_stretch(tsl_context *context, const tsl_strands *before, const tsl_strands *after,
                         float most, const char *advice) {
    size_t tried = 0, stretched = 0;
    for (size_t i = 0; i < before->count && !context->quiet;
         i += before->count / TSL_SAMPLED_STRANDS + 1, tried++)
        stretched += tsl_strand_length(after, i) > most * tsl_strand_length(before, i) + 1e-4f;
    // It gives no figures, so that it is said once for all the frames of a motion.
    if (20 * stretched > tried)
        tsl_warn(context, "stretches some hair far past its length; %s", advice);
}
