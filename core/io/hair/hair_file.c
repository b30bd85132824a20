// Cem Yuksel's .hair format.
#include "io/hair/binary_hair.h"
#include "io/samples.h"

#include <string.h>

enum { SEGMENTS = 1, POINTS = 2, THICKNESS = 4, TRANSPARENCY = 8, COLOR = 16 };

// Other programs draw uncoloured hair in the header's colour. With our own text it stands for none.
#define OUR_TEXT "Tousle; thickness is a diameter"
#define BROWN 0.3f, 0.18f, 0.1f

typedef struct header {
    char magic[4];
    uint32_t strands, points, arrays;
    uint32_t segments; // this and the next three stand in for absent arrays
    float thickness, transparency, color[3];
    char text[88];
} header;

_Static_assert(sizeof(header) == 128 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "file headers are read as they lie in memory");

// Takes an array from the file if it is there, or else the header's value unless that is zero.
static const char *read_attribute(tsl_scope *scope, tsl_strands *hair, const char *at, bool present,
                                  const char *name, const float *fallback, size_t components) {
    static const float zero[3];
    size_t size = components * sizeof(float);
    if (!present && memcmp(fallback, zero, size) == 0) return at;
    char *values =
        tsl_attribute_add(scope, hair, name, present ? TSL_PER_POINT : TSL_PER_STRAND,
                          strcmp(name, "width") == 0 ? TSL_LENGTH : TSL_SCALAR, (int)components);
    if (values && present) memcpy(values, at, hair->point_count * size);
    for (size_t i = 0; values && !present && i < hair->count; i++)
        memcpy(values + i * size, fallback, size);
    return at + (present ? hair->point_count * size : 0);
}

tsl_status tsl_hair_file_read(tsl_context *context, const char *bytes, size_t size,
                              tsl_strands **out) {
    TSL_SCOPE(scope, context);
    header head;
    if (memcmp(bytes, "HAIR", TSL_MIN(size, 4)) != 0)
        return tsl_fail(context, TSL_INVALID, "does not start with 'HAIR'; check the file's type");
    if (size < sizeof head)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %zu, inside its header; copy or export it again", size);
    memcpy(&head, bytes, sizeof head);
    if (!(head.arrays & POINTS) || !head.strands || head.strands > head.points)
        return tsl_fail(context, TSL_INVALID, "has no strands with points; export it again");
    const float brown[] = {BROWN};
    if (!memcmp(head.text, OUR_TEXT, sizeof OUR_TEXT) && head.color[0] == brown[0] &&
        head.color[1] == brown[1] && head.color[2] == brown[2])
        memset(head.color, 0, sizeof head.color);
    size_t floats = 3 + !!(head.arrays & THICKNESS) + !!(head.arrays & TRANSPARENCY) +
                    (head.arrays & COLOR ? 3 : 0);
    size_t table = head.arrays & SEGMENTS ? 2 * (size_t)head.strands : 0;
    size_t promised = sizeof head + table + head.points * floats * sizeof(float);
    if (size < promised)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %zu, but its header promises %u strands (%zu bytes); copy or "
                        "export it again",
                        size, head.strands, promised);

    const char *at = bytes + sizeof head;
    uint32_t *counts = TSL_NEW(scope, uint32_t, head.strands);
    TSL_TRY(context->status);
    size_t total = 0;
    for (size_t i = 0; i < head.strands; i++) {
        uint16_t segments = 0;
        if (table) memcpy(&segments, at + 2 * i, 2);
        total += counts[i] = (table ? segments : head.segments) + 1U;
    }
    if (total != head.points)
        return tsl_fail(context, TSL_INVALID,
                        "its strands have %zu points, but its header says %u; export it again",
                        total, head.points);
    tsl_strands *hair = tsl_strands_new(scope, head.strands, counts, 0);
    TSL_TRY(context->status);
    memcpy(hair->positions, at + table, total * sizeof(tsl_vec3));
    at += table + total * sizeof(tsl_vec3);
    at = read_attribute(scope, hair, at, head.arrays & THICKNESS, "width", &head.thickness, 1);
    at = read_attribute(scope, hair, at, head.arrays & TRANSPARENCY, "transparency",
                        &head.transparency, 1);
    read_attribute(scope, hair, at, head.arrays & COLOR, "color", head.color, 3);
    TSL_TRY(context->status);
    TSL_TRY(tsl_strands_finish(context, hair));
    TSL_TRY(tsl_strands_validate(context, hair));
    return TSL_PUBLISH(context, out, hair);
}

// Writes an attribute of either domain once for each point.
static void put_per_point(tsl_output *output, const tsl_strands *hair, tsl_reader reader,
                          size_t components) {
    size_t size = components * sizeof(float);
    if (reader.per_point) tsl_output_bytes(output, reader.data, hair->point_count * size);
    for (size_t i = 0; !reader.per_point && i < hair->count; i++)
        for (size_t k = tsl_points_in(hair, i); k; k--)
            tsl_output_bytes(output, tsl_read(reader, i, 0), size);
}

tsl_status tsl_hair_file_write(tsl_context *context, const tsl_strands *hair, const char *path) {
    TSL_SCOPE(scope, context);
    const tsl_vec3 *positions = tsl_world_positions(scope, hair);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    tsl_reader widths = tsl_width_reader(hair),
               transparency = tsl_attribute_reader(hair, "transparency", 1, NULL),
               colors = tsl_attribute_reader(hair, "color", 3, NULL);
    header head = {{'H', 'A', 'I', 'R'},
                   (uint32_t)hair->count,
                   (uint32_t)hair->point_count,
                   SEGMENTS | POINTS | THICKNESS | (transparency.data ? TRANSPARENCY : 0) |
                       (colors.data ? COLOR : 0),
                   hair->most_points - 1,
                   *widths.data,
                   .color = {BROWN},
                   .text = OUR_TEXT};
    tsl_output_bytes(output, &head, sizeof head);
    for (size_t i = 0; i < hair->count; i++)
        tsl_output_bytes(output, &(uint16_t){(uint16_t)(tsl_points_in(hair, i) - 1)}, 2);
    tsl_output_bytes(output, positions, hair->point_count * sizeof *positions);
    put_per_point(output, hair, widths, 1);
    if (transparency.data) put_per_point(output, hair, transparency, 1);
    if (colors.data) put_per_point(output, hair, colors, 3);
    return tsl_output_commit(context, output);
}
