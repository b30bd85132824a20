// Strands as binary PLY: vertices and edges, which mesh programs show, and each strand's count.
#include "io/hair/binary_hair.h"
#include "io/samples.h"

static uint8_t srgb_byte(float linear) {
    double x = clampf(linear, 0, 1);
    return (uint8_t)(0.5 +
                     255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * tsl_pow(x, 1 / 2.4) - 0.055));
}

tsl_status tsl_ply_write_hair(tsl_context *context, const tsl_strands *hair, const char *path) {
    TSL_SCOPE(scope, context);
    const tsl_vec3 *positions = tsl_world_positions(scope, hair);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    tsl_reader widths = tsl_width_reader(hair),
               colors = tsl_attribute_reader(hair, "color", 3, NULL);
    tsl_output_format(
        output,
        "ply\nformat binary_little_endian 1.0\ncomment Tousle; thickness is a diameter\n"
        "element vertex %zu\nproperty float x\nproperty float y\nproperty float z\n"
        "property float thickness\n%selement edge %zu\nproperty int vertex1\n"
        "property int vertex2\nelement strand %zu\nproperty ushort nsegs\nend_header\n",
        hair->point_count,
        colors.data ? "property uchar red\nproperty uchar green\nproperty uchar blue\n" : "",
        hair->point_count - hair->count, hair->count);
    for (size_t i = 0; i < hair->count && !tsl_check(context); i++) {
        struct {
            tsl_vec3 position;
            float width;
            uint8_t color[4];
        } vertex;
        for (size_t k = hair->offsets[i]; k < hair->offsets[i + 1]; k++) {
            vertex.position = positions[k], vertex.width = *tsl_read(widths, i, k);
            for (int c = 0; c < 3 && colors.data && (colors.per_point || k == hair->offsets[i]);
                 c++)
                vertex.color[c] = srgb_byte(tsl_read(colors, i, k)[c]);
            tsl_output_bytes(output, &vertex, colors.data ? 19 : 16);
        }
    }
    for (size_t i = 0; i < hair->count; i++)
        for (uint32_t k = hair->offsets[i] + 1; k < hair->offsets[i + 1]; k++)
            tsl_output_bytes(output, (uint32_t[]){k - 1, k}, 8);
    for (size_t i = 0; i < hair->count; i++)
        tsl_output_bytes(output, &(uint16_t){(uint16_t)(tsl_points_in(hair, i) - 1)}, 2);
    return tsl_output_commit(context, output);
}
