// AMD's TressFX 4 format.
#include "io/hair/binary_hair.h"
#include "io/samples.h"

#include <string.h>

enum { POSITIONS, STRAND_UVS, POINT_UVS, THICKNESS, COLORS, ARRAYS };

// The runtime holds points still where their inverse mass is zero. Two fix the root's direction.
enum { PINNED_POINTS = 2 };

typedef struct header {
    float version;
    uint32_t strands, points;
    uint32_t offsets[ARRAYS]; // zero for an absent array
    uint32_t reserved[32];
} header;

static void array_sizes(const header *head, size_t sizes[ARRAYS]) {
    size_t strands = head->strands, points = strands * head->points;
    sizes[POSITIONS] = sizes[COLORS] = 16 * points;
    sizes[STRAND_UVS] = 8 * strands;
    sizes[POINT_UVS] = 8 * points;
    sizes[THICKNESS] = 4 * strands;
}

static void read_triples(void *out, const char *quadruples, size_t count) {
    for (size_t k = 0; out && k < count; k++) memcpy((char *)out + 12 * k, quadruples + 16 * k, 12);
}

tsl_status tsl_tfx_read(tsl_context *context, const char *bytes, size_t size, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    header head;
    if (size < sizeof head)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %zu, inside its header; copy or export it again", size);
    memcpy(&head, bytes, sizeof head);
    if (!(head.version >= 4 && head.version < 5))
        return tsl_fail(context, TSL_INVALID,
                        "is not a binary TressFX 4 file; export it as version 4");
    if (!head.strands || !head.points || head.points > TSL_MAX_POINTS || !head.offsets[POSITIONS])
        return tsl_fail(context, TSL_INVALID,
                        "its header gives %u strands of %u points at byte %u; export it again",
                        head.strands, head.points, head.offsets[POSITIONS]);
    size_t sizes[ARRAYS], promised = 0;
    array_sizes(&head, sizes);
    for (int array = 0; array < ARRAYS; array++) {
        if (!head.offsets[array]) continue;
        if (head.offsets[array] < sizeof head)
            return tsl_fail(context, TSL_INVALID,
                            "has an array inside its header; export it again");
        promised = TSL_MAX(promised, head.offsets[array] + sizes[array]);
    }
    if (size < promised)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %zu, but its header promises %u strands (%zu bytes); copy or "
                        "export it again",
                        size, head.strands, promised);

    tsl_strands *hair = tsl_strands_new(scope, head.strands, NULL, head.points);
    TSL_TRY(context->status);
    read_triples(hair->positions, bytes + head.offsets[POSITIONS], hair->point_count);
    if (head.offsets[STRAND_UVS]) {
        void *uvs = tsl_attribute_add(scope, hair, "root_uv", TSL_PER_STRAND, TSL_SCALAR, 2);
        if (uvs) memcpy(uvs, bytes + head.offsets[STRAND_UVS], sizes[STRAND_UVS]);
    }
    if (head.offsets[THICKNESS]) {
        void *widths = tsl_attribute_add(scope, hair, "width", TSL_PER_STRAND, TSL_LENGTH, 1);
        if (widths) memcpy(widths, bytes + head.offsets[THICKNESS], sizes[THICKNESS]);
    }
    if (head.offsets[COLORS])
        read_triples(tsl_attribute_add(scope, hair, "color", TSL_PER_POINT, TSL_SCALAR, 3),
                     bytes + head.offsets[COLORS], hair->point_count);
    TSL_TRY(context->status);
    TSL_TRY(tsl_strands_finish(context, hair));
    TSL_TRY(tsl_strands_validate(context, hair));
    return TSL_PUBLISH(context, out, hair);
}

static void write_quadruple(tsl_output *output, const float *xyz, float w) {
    tsl_output_bytes(output, (float[]){xyz[0], xyz[1], xyz[2], w}, 16);
}

tsl_status tsl_tfx_write(tsl_context *context, const tsl_strands *hair, const char *path) {
    TSL_SCOPE(scope, context);
    uint32_t points = hair->most_points;
    if (points < 4 || points > 64 || points & (points - 1) ||
        hair->point_count != hair->count * points)
        return tsl_fail(context, TSL_INVALID,
                        "TressFX needs 4, 8, 16, 32 or 64 points in every strand; resample it");
    static const float no_uv[2];
    tsl_reader uvs = tsl_attribute_reader(hair, "root_uv", 2, no_uv),
               colors = tsl_attribute_reader(hair, "color", 3, NULL),
               widths = tsl_width_reader(hair);
    header head = {4, (uint32_t)hair->count, points};
    size_t sizes[ARRAYS], at = sizeof head;
    array_sizes(&head, sizes);
    for (int array = 0; array < ARRAYS; array++) {
        if (array == POINT_UVS || (array == COLORS && !colors.data)) continue;
        head.offsets[array] = (uint32_t)at;
        at += (sizes[array] + 7) / 8 * 8;
    }
    if (at > UINT32_MAX)
        return tsl_fail(context, TSL_INVALID, "would pass TressFX's limit of 4 GiB; use guides");
    const tsl_vec3 *positions = tsl_world_positions(scope, hair);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    tsl_output_bytes(output, &head, sizeof head);
    for (size_t k = 0; k < hair->point_count; k++)
        write_quadruple(output, &positions[k].x, k % points < PINNED_POINTS ? 0 : 1);
    for (size_t i = 0; i < hair->count; i++)
        tsl_output_bytes(output, tsl_read(uvs, i, hair->offsets[i]), 8);
    for (size_t i = 0; i < hair->count; i++)
        tsl_output_bytes(output, tsl_read(widths, i, hair->offsets[i]), 4);
    if (colors.data) tsl_output_bytes(output, no_uv, sizes[THICKNESS] % 8);
    for (size_t k = 0; colors.data && k < hair->point_count; k++)
        write_quadruple(output, tsl_read(colors, k / points, k), 1);
    return tsl_output_commit(context, output);
}
