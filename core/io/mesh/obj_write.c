#include "io/mesh/obj_write.h"

#include "base/sort.h"
#include "io/print.h"
#include "io/samples.h"

#include <string.h>

enum { LINE_SIZE = 4 * TSL_NUMBER_SIZE };

typedef struct vertices {
    const tsl_vec3 *positions;
    tsl_dvec3 anchor;
} vertices;

static char *print_vertex(char *out, size_t row, const void *user) {
    const vertices *all = user;
    *out++ = 'v';
    for (int axis = 0; axis < 3; axis++) {
        double anchor = axis == 0 ? all->anchor.x : axis == 1 ? all->anchor.y : all->anchor.z;
        float value = v3_axis(all->positions[row], axis);
        *out++ = ' ';
        out = anchor != 0 ? tsl_print_double(out, anchor + value) : tsl_print_float(out, value);
    }
    return tsl_print_text(out, "\n");
}

static tsl_output *start_file(tsl_scope *scope, const char *path, tsl_dvec3 origin,
                              const tsl_vec3 *positions, size_t count) {
    tsl_dvec3 anchor = tsl_far_anchor(origin, positions, count);
    vertices all = {tsl_positions_from(scope, anchor, origin, positions, count), anchor};
    tsl_output *output = tsl_output_open(scope, path);
    if (!output) return NULL;
    tsl_output_format(output, "# Tousle\n");
    tsl_print_rows(scope->context, output, count, LINE_SIZE, print_vertex, &all);
    return output;
}

static char *print_segments(char *out, size_t strand, const void *user) {
    const tsl_strands *hair = user;
    for (int64_t k = hair->offsets[strand] + 1; k < hair->offsets[strand + 1]; k++) {
        out = tsl_print_integer(tsl_print_text(out, "l "), k);
        out = tsl_print_integer(tsl_print_text(out, " "), k + 1);
        *out++ = '\n';
    }
    return out;
}

tsl_status tsl_obj_write_hair(tsl_context *context, const tsl_strands *hair, const char *path) {
    TSL_SCOPE(scope, context);
    tsl_output *output = start_file(scope, path, hair->origin, hair->positions, hair->point_count);
    TSL_TRY(context->status);
    size_t longest = (hair->most_points + 1) * sizeof "l 2147483646 2147483647";
    tsl_print_rows(context, output, hair->count, longest, print_segments, hair);
    return tsl_output_commit(context, output);
}

// Writes each distinct UV once, so that only real seams are seams. Returns each corner's number.
static uint32_t *write_uvs(tsl_scope *scope, tsl_output *output, const tsl_topology *topology) {
    tsl_map seen = tsl_map_new(scope, topology->corner_count);
    uint32_t *numbers = TSL_NEW(scope, uint32_t, topology->corner_count), next = 1;
    for (size_t c = 0; numbers && c < topology->corner_count; c++) {
        uint64_t key;
        memcpy(&key, &topology->uvs[c], sizeof key);
        numbers[c] = tsl_map_add(&seen, tsl_mix64(key), next);
        if (numbers[c] != next) continue;
        next++;
        char line[LINE_SIZE], *end = tsl_print_text(line, "vt ");
        end = tsl_print_text(tsl_print_float(end, topology->uvs[c].x), " ");
        end = tsl_print_text(tsl_print_float(end, topology->uvs[c].y), "\n");
        tsl_output_bytes(output, line, (size_t)(end - line));
    }
    return numbers;
}

static const char **index_names(tsl_scope *scope, const tsl_labels *labels) {
    const char **names = TSL_NEW(scope, const char *, labels->count), *name = labels->names;
    for (size_t i = 0; names && i < labels->count; i++, name += strlen(name) + 1) names[i] = name;
    return names;
}

// OBJ has no quoting, so what would start a comment or continue the line becomes an underscore.
static void write_name(tsl_output *output, tsl_label_kind kind, const char *name) {
    static const char *const keywords[] = {"o", "g", "usemtl"};
    tsl_output_format(output, "%s%s", keywords[kind], *name ? " " : "");
    for (; *name; name++) tsl_output_bytes(output, strchr("#\\\r\n", *name) ? "_" : name, 1);
    tsl_output_format(output, "\n");
}

tsl_status tsl_obj_write_mesh(tsl_context *context, const tsl_mesh *mesh, const char *path) {
    TSL_SCOPE(scope, context);
    const tsl_topology *topology = mesh->topology;
    mesh = tsl_mesh_unrotated(scope, mesh);
    TSL_TRY(context->status);
    tsl_output *output =
        start_file(scope, path, mesh->pose.origin, mesh->positions, topology->vertex_count);
    const uint32_t *uvs = output && topology->uvs ? write_uvs(scope, output, topology) : NULL;
    const char **names[TSL_LABEL_KINDS];
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
        names[kind] = index_names(scope, &topology->labels[kind]);
    TSL_TRY(context->status);
    for (size_t face = 0; face < topology->face_count; face++) {
        for (tsl_label_kind kind = 0; kind < TSL_LABEL_KINDS; kind++) {
            const uint32_t *label = topology->labels[kind].of_face;
            if (label && label[face] != (face ? label[face - 1] : TSL_NONE))
                write_name(output, kind, label[face] == TSL_NONE ? "" : names[kind][label[face]]);
        }
        tsl_output_format(output, "f");
        for (size_t c = topology->offsets[face]; c < topology->offsets[face + 1]; c++) {
            tsl_output_format(output, " %u", topology->corners[c] + 1);
            if (uvs) tsl_output_format(output, "/%u", uvs[c]);
        }
        tsl_output_format(output, "\n");
    }
    return tsl_output_commit(context, output);
}
