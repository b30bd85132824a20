// USC-HairSalon's .data format. It has no signature, so its counts must use up the file exactly.
#include "io/hair/binary_hair.h"
#include "io/samples.h"

#include <string.h>

static size_t count_at(const char *at) {
    uint32_t count;
    memcpy(&count, at, sizeof count);
    return count;
}

tsl_status tsl_data_file_read(tsl_context *context, const char *bytes, size_t size,
                              tsl_strands **out) {
    TSL_SCOPE(scope, context);
    size_t promised = size >= 4 ? count_at(bytes) : 1, at = 4;
    tsl_list counts = {0};
    for (size_t i = 0; i < promised && !context->status; i++) {
        size_t points = at + 4 <= size ? count_at(bytes + at) : 0;
        at += 4 + points * sizeof(tsl_vec3);
        if (at > size)
            return tsl_fail(context, TSL_INVALID,
                            "ends at byte %zu, inside strand %zu of %zu; it is cut short, or is "
                            "not HairSalon data",
                            size, i + 1, promised);
        if (points > 1) TSL_PUSH(scope, &counts, uint32_t, (uint32_t)points);
    }
    if (at < size)
        return tsl_fail(context, TSL_INVALID,
                        "has %zu bytes after its last strand, so it is not HairSalon data",
                        size - at);
    if (!counts.count)
        return tsl_fail(context, TSL_INVALID, "has no strands of two points or more");
    tsl_strands *hair = tsl_strands_new(scope, counts.count, counts.items, 0);
    TSL_TRY(context->status);
    tsl_vec3 *next = hair->positions;
    for (at = 4; at < size; at += 4 + count_at(bytes + at) * sizeof(tsl_vec3))
        if (count_at(bytes + at) > 1)
            next = mempcpy(next, bytes + at + 4, count_at(bytes + at) * sizeof(tsl_vec3));
    TSL_TRY(tsl_strands_finish(context, hair));
    return TSL_PUBLISH(context, out, hair);
}

tsl_status tsl_data_file_write(tsl_context *context, const tsl_strands *hair, const char *path) {
    TSL_SCOPE(scope, context);
    const tsl_vec3 *positions = tsl_world_positions(scope, hair);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    tsl_output_bytes(output, &(uint32_t){(uint32_t)hair->count}, 4);
    for (size_t i = 0; i < hair->count; i++) {
        uint32_t points = (uint32_t)tsl_points_in(hair, i);
        tsl_output_bytes(output, &points, 4);
        tsl_output_bytes(output, positions + hair->offsets[i], points * sizeof *positions);
    }
    return tsl_output_commit(context, output);
}
