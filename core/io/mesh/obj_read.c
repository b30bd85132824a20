#include "io/mesh/obj_read.h"

#include "geometry/strands/join.h"
#include "geometry/strands/nurbs.h"
#include "io/hair/polylines.h"
#include "io/scan.h"

#include <string.h>

static const char CUT_SHORT[] = "the file looks cut short, so copy or export it again";

typedef struct reader {
    tsl_scope *scope;
    tsl_scanner text;
    tsl_mesh_draft draft;
    tsl_list colors;     // tsl_color
    tsl_list uvs;        // tsl_vec2, as the file lists them
    tsl_list corner_uvs; // uint32_t: which of those each corner has, or TSL_NONE
    tsl_polylines lines, curves;
    tsl_list orders, knots, weights; // of the curves: uint8_t, double, and double for each vertex
    double degree;
    bool is_spline;                  // curves are B-splines, as `cstype` last said
    size_t knots_due;                // for all curves so far
    tsl_word names[TSL_LABEL_KINDS]; // in force; they become labels when a face uses them
    uint32_t labels[TSL_LABEL_KINDS];
    size_t painted; // vertices that ZBrush's comments have coloured
    // The highest vertex and UV that are used, and where. They may be listed later.
    struct {
        double number;
        size_t line;
    } highest[2];
    size_t bad_uvs, thin_faces, other_curves;
} reader;

// After the position may come a weight, or a colour with or without alpha.
static void read_vertex(reader *obj) {
    tsl_dvec3 p;
    if (!tsl_scan_number(&obj->text, "a vertex's x", &p.x) ||
        !tsl_scan_number(&obj->text, "a vertex's y", &p.y) ||
        !tsl_scan_number(&obj->text, "a vertex's z", &p.z))
        return;
    double more[4] = {1, 1, 1, 1};
    size_t count = 0, vertex = obj->draft.positions.count;
    while (count < 4 && tsl_scan_more(&obj->text) && tsl_scan_decimal(&obj->text, more + count))
        more[count] = TSL_MIN(TSL_MAX(more[count], -1e9), 1e9), count++;
    TSL_PUSH(obj->scope, &obj->draft.positions, tsl_dvec3, p);
    while (count == 1 && obj->weights.count <= vertex && !obj->text.context->status)
        TSL_PUSH(obj->scope, &obj->weights, double, 1);
    if (count == 1 && !obj->text.context->status) ((double *)obj->weights.items)[vertex] = more[0];
    if (count >= 3)
        tsl_color_set(
            obj->scope, &obj->colors, vertex,
            (tsl_color){{(float)more[0], (float)more[1], (float)more[2], (float)more[3]}});
}

// ZBrush writes its polypaint in comments, with eight hex digits for each vertex: mask, then RGB.
static void read_polypaint(reader *obj) {
    static const char DIGITS[] = "0123456789abcdef";
    obj->text.at += strlen("#MRGB ");
    tsl_word word = tsl_scan_word(&obj->text);
    for (const char *at = word.text; word.text + word.length - at >= 8; obj->painted++) {
        tsl_color color = {{0}};
        for (int k = 0; k < 8; k++) {
            const char *digit = strchr(DIGITS, *at++ | 0x20);
            if (!digit) return;
            color.channel[(k / 2 + 3) % 4] += (float)(digit - DIGITS) * (k % 2 ? 1 : 16);
        }
        for (int k = 0; k < 4; k++) color.channel[k] /= 255;
        tsl_color_set(obj->scope, &obj->colors, obj->painted, color);
    }
}

// Programs print a UV that they could not work out as nan, inf or 1.#QNAN.
static bool skip_undefined(reader *obj) {
    tsl_scanner ahead = obj->text;
    tsl_word word = tsl_scan_word(&ahead);
    if (word.length && (*word.text == '-' || *word.text == '+')) word.text++, word.length--;
    bool undefined = (tsl_word_is(word, "1.") && ahead.at < ahead.end && *ahead.at == '#') ||
                     tsl_word_is((tsl_word){word.text, TSL_MIN(word.length, 3)}, "nan") ||
                     tsl_word_is(word, "inf");
    return obj->bad_uvs += undefined, undefined;
}

static void read_uv(reader *obj) {
    double u = 0, v = 0;
    if (!skip_undefined(obj) && tsl_scan_number(&obj->text, "a texture U", &u) &&
        tsl_scan_more(&obj->text) && !skip_undefined(obj))
        tsl_scan_number(&obj->text, "a texture V", &v);
    TSL_PUSH(obj->scope, &obj->uvs, tsl_vec2, (tsl_vec2){(float)u, (float)v});
}

static void fail_index(reader *obj, int part, double number) {
    tsl_scan_fail(&obj->text, "uses %s %.10g, but there are %zu; export the file again",
                  part ? "UV" : "vertex", number,
                  part ? obj->uvs.count : obj->draft.positions.count);
}

// Reads "v", "v/vt", "v//vn" or "v/vt/vn". The UV is TSL_NONE where there is none, or it is 0.
static bool read_corner(reader *obj, uint32_t index[2]) {
    const size_t counts[] = {obj->draft.positions.count, obj->uvs.count};
    tsl_word word = tsl_scan_word(&obj->text);
    tsl_scanner corner = {obj->text.context, word.text, word.text + word.length, obj->text.line};
    index[0] = index[1] = TSL_NONE;
    for (int part = 0; part < 3 && corner.at < corner.end; part++) {
        double number;
        if (part && *corner.at++ != '/') break;
        if (!tsl_scan_decimal(&corner, &number) || part == 2) continue;
        if (part == 1 && (number == 0 || (number < 0 && !counts[1]))) continue;
        if (number != floor(number) || number == 0 || number < -(double)counts[part] ||
            number > INT32_MAX)
            return fail_index(obj, part, number), false;
        if (number > obj->highest[part].number)
            obj->highest[part].number = number, obj->highest[part].line = obj->text.line;
        index[part] = (uint32_t)(number < 0 ? (double)counts[part] + number : number - 1);
    }
    if (index[0] != TSL_NONE && corner.at == corner.end && corner.end[-1] != '/') return true;
    if (index[0] != TSL_NONE && corner.at == corner.end && corner.end != obj->text.end) return true;
    tsl_scan_fail(&obj->text, "'%.*s' is not a corner like 3, 3/1 or 3/1/2; %s",
                  (int)TSL_MIN(word.length, 40), word.text,
                  corner.end == obj->text.end ? CUT_SHORT : "export the file again");
    return false;
}

static void read_face(reader *obj) {
    size_t first = obj->draft.corners.count, with_uv = 0;
    uint32_t index[2];
    while (tsl_scan_more(&obj->text) && read_corner(obj, index)) {
        TSL_PUSH(obj->scope, &obj->draft.corners, uint32_t, index[0]);
        TSL_PUSH(obj->scope, &obj->corner_uvs, uint32_t, index[1]);
        with_uv += index[1] != TSL_NONE;
    }
    size_t size = obj->draft.corners.count - first;
    if (obj->text.at == obj->text.end && (size < 3 || (with_uv && with_uv < size)))
        tsl_scan_fail(&obj->text, "a face is incomplete; %s", CUT_SHORT);
    if (size < 3) {
        obj->draft.corners.count = obj->corner_uvs.count = first, obj->thin_faces++;
        return;
    }
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
        if (obj->labels[kind] == TSL_NONE && obj->names[kind].length)
            obj->labels[kind] = tsl_draft_name(obj->scope, &obj->draft, (tsl_label_kind)kind,
                                               obj->names[kind].text, obj->names[kind].length);
    tsl_draft_face(obj->scope, &obj->draft, obj->labels);
}

// Returns how many vertices the line has.
static size_t read_line(reader *obj, tsl_polylines *lines) {
    size_t first = lines->vertices.count;
    uint32_t index[2];
    while (tsl_scan_more(&obj->text) && read_corner(obj, index))
        TSL_PUSH(obj->scope, &lines->vertices, uint32_t, index[0]);
    tsl_polyline_end(obj->scope, lines);
    return lines->vertices.count - first;
}

// Curves matter only to hair, so one that cannot be read is counted, and no error here.
static void read_curve(reader *obj) {
    if (!obj->is_spline || !(obj->degree >= 1 && obj->degree < TSL_MAX_NURBS_ORDER) ||
        obj->knots.count != obj->knots_due) {
        obj->other_curves++;
        return;
    }
    tsl_scan_word(&obj->text), tsl_scan_word(&obj->text); // its range, which is taken to be all
    size_t order = (size_t)obj->degree + 1, size = read_line(obj, &obj->curves);
    obj->other_curves += size < order;
    obj->knots_due += size + order;
    TSL_PUSH(obj->scope, &obj->orders, uint8_t, (uint8_t)order);
}

static void read_knots(reader *obj) {
    double knot;
    if (obj->knots.count >= obj->knots_due || !tsl_word_is(tsl_scan_word(&obj->text), "u")) return;
    while (tsl_scan_more(&obj->text) && tsl_scan_decimal(&obj->text, &knot))
        TSL_PUSH(obj->scope, &obj->knots, double, knot);
}

static void read_free_form(reader *obj, tsl_word keyword) {
    if (tsl_word_is(keyword, "cstype")) {
        tsl_word type = tsl_scan_word(&obj->text);
        obj->is_spline =
            tsl_word_is(tsl_word_is(type, "rat") ? tsl_scan_word(&obj->text) : type, "bspline");
    } else if (tsl_word_is(keyword, "deg") && tsl_scan_more(&obj->text)) {
        tsl_scan_decimal(&obj->text, &obj->degree);
    } else if (tsl_word_is(keyword, "curv")) {
        read_curve(obj);
    } else if (tsl_word_is(keyword, "parm")) {
        read_knots(obj);
    }
}

// 3ds Max numbers its names, as in "Material #25", and that is no comment.
static void read_name(reader *obj, tsl_label_kind kind) {
    tsl_scanner *text = &obj->text;
    tsl_word *name = &obj->names[kind];
    *name = tsl_scan_rest(text);
    if (name->length && text->end - text->at > 1 && text->at[0] == '#' && text->at[1] >= '0' &&
        text->at[1] <= '9') {
        text->at++;
        tsl_word number = tsl_scan_word(text);
        name->length = (size_t)(number.text + number.length - name->text);
    }
    obj->labels[kind] = TSL_NONE;
}

// ZBrush ends its files with a zero byte, and some programs pad theirs with more. Zeros that start
// in the middle of a line are what a crash leaves.
static void trim_zeros(tsl_scanner *text) {
    const char *end = text->end;
    while (end > text->at && (end[-1] == '\n' || end[-1] == '\r')) end--;
    const char *last = end;
    while (end > text->at && !end[-1]) end--;
    if (end < last && end > text->at && (last - end == 1 || end[-1] == '\n' || end[-1] == '\r'))
        text->end = end;
}

static tsl_status read_file(reader *obj, const char *bytes, size_t size) {
    tsl_scanner *text = &obj->text;
    *text = tsl_scan_start(obj->scope, bytes, size);
    memset(obj->labels, 0xff, sizeof obj->labels);
    trim_zeros(text);
    if (text->at && memchr(text->at, 0, (size_t)(text->end - text->at)))
        return tsl_fail(text->context, TSL_INVALID,
                        "holds binary data, and OBJ is text; check the file's type");
    for (; text->at < text->end && !tsl_check(text->context); tsl_scan_next_line(text)) {
        tsl_word keyword = tsl_scan_word(text);
        if (tsl_word_is(keyword, "v"))
            read_vertex(obj);
        else if (tsl_word_is(keyword, "vt"))
            read_uv(obj);
        else if (tsl_word_is(keyword, "f") || tsl_word_is(keyword, "fo"))
            read_face(obj);
        else if (tsl_word_is(keyword, "l"))
            read_line(obj, &obj->lines);
        else if (tsl_word_is(keyword, "o"))
            read_name(obj, TSL_OBJECT);
        else if (tsl_word_is(keyword, "g"))
            read_name(obj, TSL_GROUP);
        else if (tsl_word_is(keyword, "usemtl"))
            read_name(obj, TSL_MATERIAL);
        else if (!keyword.length && text->end - text->at > 6 && !memcmp(text->at, "#MRGB ", 6))
            read_polypaint(obj);
        else
            read_free_form(obj, keyword);
    }
    const size_t counts[] = {obj->draft.positions.count, obj->uvs.count};
    for (int part = 0; part < 2; part++)
        if (obj->highest[part].number > (double)counts[part] && (!part || counts[part]))
            text->line = obj->highest[part].line, fail_index(obj, part, obj->highest[part].number);
    return text->context->status;
}

static void look_up_uvs(reader *obj) {
    const uint32_t *chosen = obj->corner_uvs.items;
    const tsl_vec2 *listed = obj->uvs.items;
    if (!listed || !obj->corner_uvs.count) return;
    tsl_vec2 *uvs = tsl_list_add(obj->scope, &obj->draft.uvs, obj->corner_uvs.count, sizeof *uvs);
    bool any = false;
    for (size_t i = 0; uvs && i < obj->corner_uvs.count; i++) {
        uvs[i] = chosen[i] == TSL_NONE ? (tsl_vec2){0, 0} : listed[chosen[i]];
        any |= chosen[i] != TSL_NONE;
    }
    if (!any) obj->draft.uvs.count = 0;
}

// Colours that are all whole numbers, and some of them over 1, count to 255.
static void scale_colors(tsl_list colors) {
    float *values = colors.items, most = 0;
    for (size_t i = 0; i < 4 * colors.count; i++) {
        if (values[i] != floorf(values[i])) return;
        most = maxf(most, values[i]);
    }
    for (size_t i = 0; most > 1 && i < 4 * colors.count; i++)
        if (i % 4 < 3 || values[i] > 1) values[i] /= 255;
}

tsl_status tsl_obj_read_mesh(tsl_context *context, const char *bytes, size_t size, double unit,
                             tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    reader obj = {.scope = scope};
    TSL_TRY(read_file(&obj, bytes, size));
    if (!obj.draft.ends.count)
        return TSL_FAIL_MISSING(context, "has no faces; %s",
                                obj.lines.ends.count + obj.curves.ends.count
                                    ? "read its lines with tousle.hair"
                                    : "if it was cut short, copy or export it again");
    look_up_uvs(&obj);
    if (obj.bad_uvs) tsl_warn(context, "%zu UVs are not numbers, and are read as 0", obj.bad_uvs);
    if (obj.thin_faces)
        tsl_warn(context, "%zu faces have fewer than three corners, and are left out",
                 obj.thin_faces);
    double *numbers = obj.draft.positions.items;
    for (size_t i = 0; i < 3 * obj.draft.positions.count; i++) numbers[i] *= unit;
    return tsl_mesh_build(context, &obj.draft, out);
}

static tsl_strands *evaluate_curves(reader *obj) {
    const uint32_t *vertices = obj->curves.vertices.items;
    double *weights = TSL_NEW(obj->scope, double, obj->curves.vertices.count);
    const tsl_strands *controls =
        tsl_polylines_hair(obj->scope, &obj->curves, obj->draft.positions.items);
    if (!controls) return NULL;
    for (size_t i = 0; i < obj->curves.vertices.count; i++)
        weights[i] =
            vertices[i] < obj->weights.count ? ((double *)obj->weights.items)[vertices[i]] : 1;
    return tsl_nurbs_evaluate(obj->scope, controls,
                              (tsl_nurbs){obj->orders.items, obj->knots.items, weights});
}

tsl_status tsl_obj_read_hair(tsl_context *context, const char *bytes, size_t size,
                             tsl_strands **out) {
    TSL_SCOPE(scope, context);
    reader obj = {.scope = scope};
    TSL_TRY(read_file(&obj, bytes, size));
    if (obj.other_curves || obj.knots.count != obj.knots_due)
        return tsl_fail(context, TSL_INVALID,
                        "has curves that are not whole B-splines of degree 1 to %d; export them as "
                        "lines",
                        TSL_MAX_NURBS_ORDER - 1);
    if (!obj.lines.ends.count && !obj.curves.ends.count)
        return TSL_FAIL_MISSING(context, "has no lines; %s",
                                obj.draft.ends.count
                                    ? "read its faces with tousle.mesh"
                                    : "if it was cut short, copy or export it again");
    const tsl_strands *parts[2];
    size_t count = 0;
    tsl_polylines_join(scope, &obj.lines, obj.draft.positions.count);
    if (obj.lines.ends.count)
        parts[count++] = tsl_polylines_hair(scope, &obj.lines, obj.draft.positions.items);
    if (obj.curves.ends.count) parts[count++] = evaluate_curves(&obj);
    TSL_TRY(context->status);
    return tsl_strands_join(context, parts, count, out);
}

tsl_status tsl_obj_read_colors(tsl_context *context, const char *bytes, size_t size,
                               tsl_color **out) {
    TSL_SCOPE(scope, context);
    reader obj = {.scope = scope};
    TSL_TRY(read_file(&obj, bytes, size));
    scale_colors(obj.colors);
    tsl_color *colors = tsl_alloc_copy(scope, obj.colors.items, obj.colors.count, sizeof *colors);
    return TSL_PUBLISH(context, out, colors);
}
