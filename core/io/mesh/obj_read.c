#include "io/mesh/obj_read.h"

#include "io/scan.h"

#include <string.h>

typedef struct reader {
    tsl_scope *scope;
    tsl_scanner text;
    tsl_mesh_draft draft;
    tsl_list uvs;                     // tsl_vec2, as the file lists them
    tsl_list line_points, line_sizes; // uint32_t
    tsl_word names[TSL_LABEL_KINDS];  // in force; they become labels when a face uses them
    uint32_t labels[TSL_LABEL_KINDS];
    bool any_uv;
} reader;

static void read_vertex(reader *obj) {
    tsl_dvec3 p;
    if (tsl_scan_number(&obj->text, "a vertex's x", &p.x) &&
        tsl_scan_number(&obj->text, "a vertex's y", &p.y) &&
        tsl_scan_number(&obj->text, "a vertex's z", &p.z))
        TSL_PUSH(obj->scope, &obj->draft.positions, tsl_dvec3, p);
}

static void read_uv(reader *obj) {
    double u, v = 0;
    if (tsl_scan_number(&obj->text, "a texture U", &u) &&
        (!tsl_scan_more(&obj->text) || tsl_scan_number(&obj->text, "a texture V", &v)))
        TSL_PUSH(obj->scope, &obj->uvs, tsl_vec2, (tsl_vec2){(float)u, (float)v});
}

// Reads "v", "v/vt", "v//vn" or "v/vt/vn". The UV is TSL_NONE where there is none.
static bool read_corner(reader *obj, uint32_t index[2]) {
    static const char *const kinds[] = {"vertex", "UV"};
    const size_t counts[] = {obj->draft.positions.count, obj->uvs.count};
    tsl_word word = tsl_scan_word(&obj->text);
    tsl_scanner corner = {obj->text.context, word.text, word.text + word.length, obj->text.line};
    index[0] = index[1] = TSL_NONE;
    for (int part = 0; part < 3 && corner.at < corner.end; part++) {
        double number;
        if (part && *corner.at++ != '/') break;
        if (!tsl_scan_decimal(&corner, &number) || part == 2 || (part == 1 && !counts[1])) continue;
        if (number != floor(number) || number == 0 || fabs(number) > (double)counts[part]) {
            tsl_scan_fail(&obj->text,
                          "uses %s %.10g, but %zu come before it; export the file again",
                          kinds[part], number, counts[part]);
            return false;
        }
        index[part] = (uint32_t)(number < 0 ? (double)counts[part] + number : number - 1);
    }
    if (index[0] != TSL_NONE && corner.at == corner.end && corner.end[-1] != '/') return true;
    if (index[0] != TSL_NONE && corner.at == corner.end && corner.end != obj->text.end) return true;
    tsl_scan_fail(&obj->text, "'%.*s' is not a corner like 3, 3/1 or 3/1/2; %s",
                  (int)TSL_MIN(word.length, 40), word.text,
                  corner.end == obj->text.end
                      ? "the file looks cut short, so copy or export it again"
                      : "export the file again");
    return false;
}

static void read_face(reader *obj) {
    size_t first = obj->draft.corners.count, with_uv = 0;
    uint32_t index[2];
    while (tsl_scan_more(&obj->text) && read_corner(obj, index)) {
        TSL_PUSH(obj->scope, &obj->draft.corners, uint32_t, index[0]);
        TSL_PUSH(obj->scope, &obj->draft.uvs, tsl_vec2,
                 index[1] == TSL_NONE ? (tsl_vec2){0, 0} : ((tsl_vec2 *)obj->uvs.items)[index[1]]);
        with_uv += index[1] != TSL_NONE;
    }
    size_t size = obj->draft.corners.count - first;
    if (size < 3 || (with_uv && with_uv < size && obj->text.at == obj->text.end))
        tsl_scan_fail(&obj->text, "a face is incomplete; %s",
                      obj->text.at == obj->text.end
                          ? "the file looks cut short, so copy or export it again"
                          : "it needs three corners or more");
    obj->any_uv |= with_uv > 0;
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
        if (obj->labels[kind] == TSL_NONE && obj->names[kind].length)
            obj->labels[kind] = tsl_draft_name(obj->scope, &obj->draft, (tsl_label_kind)kind,
                                               obj->names[kind].text, obj->names[kind].length);
    tsl_draft_face(obj->scope, &obj->draft, obj->labels);
}

static void read_line(reader *obj) {
    uint32_t index[2];
    for (bool first = true; tsl_scan_more(&obj->text) && read_corner(obj, index); first = false) {
        size_t count = obj->line_points.count;
        if (first && count && ((uint32_t *)obj->line_points.items)[count - 1] == index[0]) continue;
        if (first) TSL_PUSH(obj->scope, &obj->line_sizes, uint32_t, 0);
        TSL_PUSH(obj->scope, &obj->line_points, uint32_t, index[0]);
        if (obj->text.context->status) return;
        ((uint32_t *)obj->line_sizes.items)[obj->line_sizes.count - 1]++;
    }
}

static void read_name(reader *obj, tsl_label_kind kind) {
    obj->names[kind] = tsl_scan_rest(&obj->text);
    obj->labels[kind] = TSL_NONE;
}

static tsl_status read_file(reader *obj, const char *bytes, size_t size) {
    tsl_scanner *text = &obj->text;
    *text = tsl_scan_start(obj->scope, bytes, size);
    memset(obj->labels, 0xff, sizeof obj->labels);
    if (text->at && memchr(text->at, 0, (size_t)(text->end - text->at)))
        return tsl_fail(text->context, TSL_INVALID,
                        "holds binary data, and OBJ is text; check the file's type");
    for (; text->at < text->end && !tsl_check(text->context); tsl_scan_next_line(text)) {
        tsl_word keyword = tsl_scan_word(text);
        if (tsl_word_is(keyword, "v"))
            read_vertex(obj);
        else if (tsl_word_is(keyword, "vt"))
            read_uv(obj);
        else if (tsl_word_is(keyword, "f"))
            read_face(obj);
        else if (tsl_word_is(keyword, "l"))
            read_line(obj);
        else if (tsl_word_is(keyword, "o"))
            read_name(obj, TSL_OBJECT);
        else if (tsl_word_is(keyword, "g"))
            read_name(obj, TSL_GROUP);
        else if (tsl_word_is(keyword, "usemtl"))
            read_name(obj, TSL_MATERIAL);
    }
    return text->context->status;
}

tsl_status tsl_obj_read_mesh(tsl_context *context, const char *bytes, size_t size, tsl_mesh **out) {
    return tsl_obj_read_scaled(context, bytes, size, 1, out);
}

tsl_status tsl_obj_read_scaled(tsl_context *context, const char *bytes, size_t size, double unit,
                               tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    reader obj = {.scope = scope};
    TSL_TRY(read_file(&obj, bytes, size));
    if (!obj.draft.ends.count)
        return TSL_FAIL_MISSING(context, "has no faces; %s",
                                obj.line_sizes.count
                                    ? "read its lines with tousle.hair"
                                    : "if it was cut short, copy or export it again");
    if (!obj.any_uv) obj.draft.uvs.count = 0;
    double *numbers = obj.draft.positions.items;
    for (size_t i = 0; i < 3 * obj.draft.positions.count; i++) numbers[i] *= unit;
    return tsl_mesh_build(context, &obj.draft, out);
}

tsl_status tsl_obj_read_hair(tsl_context *context, const char *bytes, size_t size,
                             tsl_strands **out) {
    TSL_SCOPE(scope, context);
    reader obj = {.scope = scope};
    TSL_TRY(read_file(&obj, bytes, size));
    if (!obj.line_sizes.count)
        return TSL_FAIL_MISSING(context, "has no lines; %s",
                                obj.draft.ends.count
                                    ? "read its faces with tousle.mesh"
                                    : "if it was cut short, copy or export it again");
    tsl_dvec3 *points = TSL_NEW(scope, tsl_dvec3, obj.line_points.count);
    TSL_TRY(context->status);
    for (size_t i = 0; i < obj.line_points.count; i++)
        points[i] =
            ((tsl_dvec3 *)obj.draft.positions.items)[((uint32_t *)obj.line_points.items)[i]];
    tsl_strands *hair =
        tsl_strands_from_points(scope, obj.line_sizes.count, obj.line_sizes.items, points);
    return TSL_PUBLISH(context, out, hair);
}
