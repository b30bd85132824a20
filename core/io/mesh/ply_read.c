#include "io/mesh/ply_read.h"

#include "base/sort.h"
#include "base/text.h"
#include "io/hair/polylines.h"
#include "io/scan.h"

#include <string.h>
#include <strings.h>

typedef enum encoding { UNSTATED, TEXT, LITTLE, BIG } encoding;
typedef enum number_type { I8, U8, I16, U16, I32, U32, F32, F64, NO_TYPE } number_type;
typedef enum kind { VERTICES, FACES, STRIPS, LINES, OTHER } kind;

// CORNERS, CORNER_UVS and PATH are lists.
typedef enum role {
    X,
    Y,
    Z,
    U,
    V,
    RED,
    GREEN,
    BLUE,
    ALPHA,
    WIDTH,
    RADIUS,
    STRAND,
    FROM,
    TO,
    POINTS,
    SEGMENTS,
    FIRST,
    CORNERS,
    CORNER_UVS,
    PATH,
    SKIPPED
} role;

typedef struct property {
    number_type type, count_type; // NO_TYPE unless it is a list
    role role;
} property;

typedef struct element {
    kind kind;
    size_t count, first, properties;
    unsigned roles; // a bit for each that it has
} element;

// Vertices in a row that make one strand.
typedef struct run {
    size_t first, count;
} run;

typedef struct reader {
    tsl_scope *scope;
    tsl_scanner text; // the cursor of a binary body too
    encoding encoding;
    element elements[TSL_MAX_PLY_ELEMENTS];
    property properties[TSL_MAX_PLY_PROPERTIES];
    size_t element_count, property_count;
    tsl_mesh_draft draft;
    tsl_list colors;     // tsl_color
    tsl_list vertex_uvs; // tsl_vec2
    bool for_hair;
    bool whole_colors;   // they were stored as integers
    tsl_list widths;     // float for each vertex
    tsl_list strand_ids; // uint32_t for each vertex
    tsl_polylines lines; // edges, and lists of vertices
    tsl_list runs;       // run
} reader;

static const char CUT_SHORT[] = "the file looks cut short, so copy or export it again";

static bool has(const element *owner, role which) { return owner->roles >> which & 1; }

static number_type read_type(reader *ply, tsl_word word) {
    static const char *const names[][2] = {
        {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
        {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}};
    for (number_type type = I8; type < NO_TYPE; type++)
        if (tsl_word_is(word, names[type][0]) || tsl_word_is(word, names[type][1])) return type;
    tsl_scan_fail(&ply->text, "'%.*s' is not a PLY type; export the file again",
                  (int)TSL_MIN(word.length, 40), word.text);
    return U8;
}

// `names` has spaces between them.
static bool is_among(tsl_word word, const char *names) {
    for (size_t length; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        if (length == word.length && strncasecmp(names, word.text, length) == 0) return true;
    }
    return false;
}

static role role_of(const reader *ply, const element *owner, tsl_word name, bool list) {
    enum { MESH = 1, HAIR = 2, BOTH = 3 };
    static const struct {
        kind kind;
        role role;
        int wanted;
        const char *names;
    } known[] = {
        {VERTICES, X, BOTH, "x"},
        {VERTICES, Y, BOTH, "y"},
        {VERTICES, Z, BOTH, "z"},
        {VERTICES, U, MESH, "s u texture_u texture_s"},
        {VERTICES, V, MESH, "t v texture_v texture_t"},
        {VERTICES, RED, BOTH, "red r diffuse_red"},
        {VERTICES, GREEN, BOTH, "green g diffuse_green"},
        {VERTICES, BLUE, BOTH, "blue b diffuse_blue"},
        {VERTICES, ALPHA, MESH, "alpha a diffuse_alpha"},
        {VERTICES, WIDTH, HAIR, "thickness width diameter"},
        {VERTICES, RADIUS, HAIR, "radius"},
        {VERTICES, STRAND, HAIR,
         "strand strand_id strand_index curve curve_id curve_index hair_id"},
        {FACES, CORNERS, MESH, "vertex_indices vertex_index"},
        {FACES, CORNER_UVS, MESH, "texcoord"},
        {STRIPS, CORNERS, MESH, "vertex_indices vertex_index"},
        {LINES, PATH, HAIR, "vertex_indices vertex_index"},
        {LINES, FROM, HAIR, "vertex1 vertex_1 source"},
        {LINES, TO, HAIR, "vertex2 vertex_2 target"},
        {LINES, POINTS, HAIR,
         "points npoints num_points point_count points_per_strand nverts num_vertices vertex_count "
         "count"},
        {LINES, SEGMENTS, HAIR, "nsegs segments num_segments segment_count"},
        {LINES, FIRST, HAIR, "first start offset root_index"},
    };
    for (size_t i = 0; i < TSL_COUNT(known); i++)
        if (known[i].kind == owner->kind && known[i].wanted & (ply->for_hair ? HAIR : MESH) &&
            list == (known[i].role >= CORNERS) && is_among(name, known[i].names) &&
            !has(owner, known[i].role))
            return known[i].role;
    return SKIPPED;
}

// A name with a stray character would otherwise be passed over as unknown.
static tsl_word read_name(reader *ply) {
    tsl_word name = tsl_scan_word(&ply->text);
    for (size_t i = 0; i < name.length; i++)
        if ((unsigned char)name.text[i] < ' ')
            tsl_scan_fail(&ply->text, "a name holds the control character %d; remove it",
                          name.text[i]);
    return name;
}

static tsl_status declare_property(reader *ply) {
    if (!ply->element_count || ply->property_count == TSL_MAX_PLY_PROPERTIES)
        return tsl_scan_fail(&ply->text,
                             "a header has at most %d properties, each after an element",
                             TSL_MAX_PLY_PROPERTIES);
    element *owner = &ply->elements[ply->element_count - 1];
    property *it = &ply->properties[ply->property_count++];
    tsl_word word = tsl_scan_word(&ply->text);
    bool list = tsl_word_is(word, "list");
    it->count_type = list ? read_type(ply, tsl_scan_word(&ply->text)) : NO_TYPE;
    it->type = read_type(ply, list ? tsl_scan_word(&ply->text) : word);
    it->role = role_of(ply, owner, read_name(ply), list);
    owner->roles |= 1U << it->role;
    if (it->role == RED) ply->whole_colors = it->type < F32;
    owner->properties++;
    return ply->text.context->status;
}

static tsl_status declare_element(reader *ply) {
    if (ply->element_count == TSL_MAX_PLY_ELEMENTS)
        return tsl_scan_fail(&ply->text, "a header has at most %d elements", TSL_MAX_PLY_ELEMENTS);
    tsl_word name = read_name(ply);
    double count;
    if (!tsl_scan_number(&ply->text, "the element's count", &count)) return TSL_INVALID;
    if (count < 0 || count > INT32_MAX || count != floor(count))
        return tsl_scan_fail(&ply->text, "%g is not a count below 2^31; export the file again",
                             count);
    static const char *const kinds[] = {"vertex", "face", "tristrips",
                                        "edge line polyline strand strands curve curves hair"};
    kind found = VERTICES;
    while (found < OTHER && !is_among(name, kinds[found])) found++;
    ply->elements[ply->element_count++] = (element){found, (size_t)count, ply->property_count};
    return TSL_OK;
}

static bool is_garbled(tsl_word word, const char *keyword) {
    return word.length > strlen(keyword) &&
           tsl_find(word.text, word.length, keyword, strlen(keyword));
}

// Lines that start with no keyword are taken as comments, because some exporters write them so.
static tsl_status read_header(reader *ply) {
    tsl_scanner *text = &ply->text;
    while (text->at < text->end && !tsl_scan_more(text)) tsl_scan_next_line(text);
    if (!tsl_word_is(tsl_scan_word(text), "ply"))
        return tsl_fail(text->context, TSL_INVALID,
                        "does not start with 'ply'; check the file's type");
    for (; text->at < text->end && !text->context->status; tsl_scan_next_line(text)) {
        tsl_word keyword = tsl_scan_word(text);
        if (tsl_word_is(keyword, "element")) declare_element(ply);
        if (tsl_word_is(keyword, "property")) declare_property(ply);
        if (tsl_word_is(keyword, "format")) {
            tsl_word name = tsl_scan_word(text);
            ply->encoding = tsl_word_is(name, "ascii")                  ? TEXT
                            : tsl_word_is(name, "binary_little_endian") ? LITTLE
                            : tsl_word_is(name, "binary_big_endian")    ? BIG
                                                                        : UNSTATED;
        }
        if (is_garbled(keyword, "element") || is_garbled(keyword, "property"))
            tsl_scan_fail(text, "'%.*s' has stray characters; separate words with plain spaces",
                          (int)TSL_MIN(keyword.length, 40), keyword.text);
        if (!tsl_word_is(keyword, "end_header")) continue;
        if (!ply->encoding)
            return tsl_scan_fail(text, "the header names no known format; export the file again");
        tsl_scan_next_line(text);
        return TSL_OK;
    }
    return tsl_fail(text->context, TSL_INVALID, "has no 'end_header'; %s", CUT_SHORT);
}

static double binary_number(reader *ply, number_type type) {
    static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    size_t size = sizes[type];
    if ((size_t)(ply->text.end - ply->text.at) < size)
        return tsl_fail(ply->text.context, TSL_INVALID, "holds less than its header promises; %s",
                        CUT_SHORT),
               0;
    union {
        uint64_t bits;
        double wide;
    } number = {0};
    for (size_t i = 0; i < size; i++)
        number.bits =
            number.bits << 8 | (unsigned char)ply->text.at[ply->encoding == BIG ? i : size - 1 - i];
    ply->text.at += size;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)number.bits};
    switch (type) {
    case I8: return (int8_t)narrow.bits;
    case I16: return (int16_t)narrow.bits;
    case I32: return (int32_t)narrow.bits;
    case F32: return narrow.value;
    case F64: return number.wide;
    default: return narrow.bits;
    }
}

// Unused text is not parsed, since scanners write "nan" for normals they could not find.
static double read_number(reader *ply, number_type type, bool used) {
    double number = 0;
    if (ply->encoding != TEXT) return binary_number(ply, type);
    if (used || !tsl_scan_word(&ply->text).length) tsl_scan_number(&ply->text, "a value", &number);
    return number;
}

static size_t whole(reader *ply, double number, const char *what) {
    if (number >= 0 && number <= INT32_MAX && number == floor(number)) return (size_t)number;
    if (ply->encoding == TEXT)
        tsl_scan_fail(&ply->text, "%s cannot be %g; export the file again", what, number);
    tsl_fail(ply->text.context, TSL_INVALID, "%s cannot be %g; export the file again", what,
             number);
    return 0;
}

// Every other triangle of a strip is wound backwards. -1 starts a new strip, and triangles that
// repeat a vertex only lead from one to the next.
static void read_strips(reader *ply, const property *it, size_t count) {
    uint32_t a = 0, b = 0;
    for (size_t length = 0; count-- && !ply->text.context->status;) {
        double number = read_number(ply, it->type, true);
        if (number == -1 || number == UINT32_MAX) {
            length = 0;
            continue;
        }
        uint32_t c = (uint32_t)whole(ply, number, "a vertex number");
        if (++length >= 3 && a != b && b != c && a != c) {
            uint32_t *corners = tsl_list_add(ply->scope, &ply->draft.corners, 3, sizeof *corners);
            if (!corners) return;
            corners[0] = length % 2 ? a : b, corners[1] = length % 2 ? b : a, corners[2] = c;
            tsl_draft_face(ply->scope, &ply->draft, NULL);
        }
        a = b, b = c;
    }
}

static void read_list(reader *ply, const element *owner, const property *it) {
    size_t count = whole(ply, read_number(ply, it->count_type, true), "the length of a list");
    if (owner->kind == STRIPS && it->role == CORNERS) return read_strips(ply, it, count);
    float u = 0;
    for (size_t i = 0; i < count && !ply->text.context->status; i++) {
        if (it->role == CORNERS || it->role == PATH) {
            size_t vertex = whole(ply, read_number(ply, it->type, true), "a vertex number");
            TSL_PUSH(ply->scope, it->role == PATH ? &ply->lines.vertices : &ply->draft.corners,
                     uint32_t, (uint32_t)vertex);
            continue;
        }
        float value = (float)read_number(ply, it->type, it->role != SKIPPED);
        if (it->role == CORNER_UVS && i % 2)
            TSL_PUSH(ply->scope, &ply->draft.uvs, tsl_vec2, (tsl_vec2){u, value});
        u = value;
    }
}

static void add_vertex(reader *ply, const element *owner, const double *values) {
    if (has(owner, RED) && has(owner, GREEN) && has(owner, BLUE)) {
        tsl_color color;
        for (int k = 0; k < 4; k++)
            color.channel[k] = has(owner, (role)(RED + k)) ? (float)values[RED + k] : 1;
        tsl_color_set(ply->scope, &ply->colors, ply->draft.positions.count, color);
    }
    TSL_PUSH(ply->scope, &ply->draft.positions, tsl_dvec3,
             (tsl_dvec3){values[X], values[Y], values[Z]});
    if (has(owner, U) && has(owner, V))
        TSL_PUSH(ply->scope, &ply->vertex_uvs, tsl_vec2,
                 (tsl_vec2){(float)values[U], (float)values[V]});
    if (has(owner, WIDTH) || has(owner, RADIUS))
        TSL_PUSH(ply->scope, &ply->widths, float,
                 (float)(has(owner, WIDTH) ? values[WIDTH] : 2 * values[RADIUS]));
    if (has(owner, STRAND)) {
        uint32_t id = (uint32_t)whole(ply, values[STRAND], "a strand number");
        TSL_PUSH(ply->scope, &ply->strand_ids, uint32_t, id);
    }
}

static void add_line(reader *ply, const element *owner, const double *values) {
    for (int end = FROM; end <= TO && has(owner, FROM) && has(owner, TO); end++) {
        uint32_t vertex = (uint32_t)whole(ply, values[end], "a vertex number");
        TSL_PUSH(ply->scope, &ply->lines.vertices, uint32_t, vertex);
    }
    tsl_polyline_end(ply->scope, &ply->lines);
    if (has(owner, PATH) || !(has(owner, POINTS) || has(owner, SEGMENTS))) return;
    const run *last = ply->runs.count ? (const run *)ply->runs.items + ply->runs.count - 1 : NULL;
    run next = {has(owner, FIRST) ? whole(ply, values[FIRST], "a vertex number")
                : last            ? last->first + last->count
                                  : 0,
                whole(ply, has(owner, POINTS) ? values[POINTS] : values[SEGMENTS] + 1, "a count")};
    TSL_PUSH(ply->scope, &ply->runs, run, next);
}

// Integer colours count up to the most that a byte or two can hold.
static double read_scalar(reader *ply, const property *it) {
    double number = read_number(ply, it->type, it->role != SKIPPED);
    if (it->role < RED || it->role > ALPHA) return number;
    if (!(fabs(number) < 1e30)) return 0;
    return it->type >= F32 ? number : number / (it->type == U16 ? 65535 : 255);
}

static void read_item(reader *ply, const element *owner) {
    tsl_scanner *text = &ply->text;
    double values[SKIPPED + 1] = {0};
    while (ply->encoding == TEXT && text->at < text->end && !tsl_scan_more(text))
        tsl_scan_next_line(text);
    for (size_t i = 0; i < owner->properties && !text->context->status; i++) {
        const property *it = &ply->properties[owner->first + i];
        if (it->count_type == NO_TYPE)
            values[it->role] = read_scalar(ply, it);
        else
            read_list(ply, owner, it);
    }
    if (ply->encoding == TEXT && tsl_scan_more(text))
        tsl_scan_fail(text, "has more values than the header declares; export the file again");
    if (owner->kind == VERTICES) add_vertex(ply, owner, values);
    if (owner->kind == LINES) add_line(ply, owner, values);
    if (owner->kind == FACES && has(owner, CORNERS)) tsl_draft_face(ply->scope, &ply->draft, NULL);
}

static void spread_vertex_uvs(reader *ply) {
    const uint32_t *corners = ply->draft.corners.items;
    const tsl_vec2 *uvs = ply->vertex_uvs.items;
    if (ply->draft.uvs.count || !uvs) return;
    for (size_t i = 0; i < ply->draft.corners.count; i++)
        TSL_PUSH(ply->scope, &ply->draft.uvs, tsl_vec2,
                 uvs[corners[i] < ply->vertex_uvs.count ? corners[i] : 0]);
}

static tsl_status read_file(reader *ply) {
    tsl_context *context = ply->scope->context;
    TSL_TRY(context->status);
    TSL_TRY(read_header(ply));
    for (const element *it = ply->elements; it < ply->elements + ply->element_count; it++) {
        if (it->kind == VERTICES && (it->roles & 7) != 7)
            return tsl_fail(context, TSL_INVALID, "its vertices lack x, y or z; export it again");
        for (size_t i = 0; it->properties && i < it->count && !tsl_check(context); i++)
            read_item(ply, it);
    }
    while (ply->encoding == TEXT && ply->text.at < ply->text.end && !context->status) {
        if (tsl_scan_more(&ply->text))
            tsl_scan_fail(&ply->text,
                          "goes on past the counts in the header; export the file again");
        tsl_scan_next_line(&ply->text);
    }
    if (ply->encoding != TEXT && ply->text.end - ply->text.at > 2) // a last line end is harmless
        tsl_fail(context, TSL_INVALID,
                 "goes on past the counts in its header; copy or export it again");
    return context->status;
}

static bool holds(const reader *ply, kind which) {
    for (size_t i = 0; i < ply->element_count; i++)
        if (ply->elements[i].kind == which && ply->elements[i].count) return true;
    return false;
}

tsl_status tsl_ply_read(tsl_context *context, const char *bytes, size_t size, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    reader ply = {scope, tsl_scan_start(scope, bytes, size)};
    TSL_TRY(read_file(&ply));
    if (!ply.draft.ends.count)
        return TSL_FAIL_MISSING(context, "has no faces; %s",
                                holds(&ply, LINES) ? "read its strands with tousle.hair"
                                                   : "mesh a point cloud before using it");
    spread_vertex_uvs(&ply);
    TSL_TRY(context->status);
    return tsl_mesh_build(context, &ply.draft, out);
}

static void lines_from_runs(reader *ply) {
    size_t total = 0, count = ply->draft.positions.count;
    const run *runs = ply->runs.items;
    for (size_t i = 0; i < ply->runs.count; i++) total += runs[i].count;
    if (total != count)
        tsl_fail(ply->text.context, TSL_INVALID,
                 "its strands have %zu points, but it has %zu vertices; export it again", total,
                 count);
    ply->lines = (tsl_polylines){0};
    for (size_t i = 0; i < ply->runs.count && !ply->text.context->status; i++) {
        for (size_t k = 0; k < runs[i].count; k++)
            TSL_PUSH(ply->scope, &ply->lines.vertices, uint32_t, (uint32_t)(runs[i].first + k));
        tsl_polyline_end(ply->scope, &ply->lines);
    }
}

// By the vertices' strand numbers or, where they have none, so many at a time.
static void lines_from_vertices(reader *ply, size_t points) {
    size_t count = ply->draft.positions.count;
    const uint32_t *ids = ply->strand_ids.count == count ? ply->strand_ids.items : NULL;
    const uint32_t *order = ids ? tsl_order_by(ply->scope, ids, count) : NULL;
    if (!ids && (!points || !count))
        TSL_FAIL_MISSING(ply->text.context, "has no strands; %s",
                         holds(ply, FACES) || holds(ply, STRIPS)
                             ? "read its faces with tousle.mesh"
                             : "if its points are in order, say how many each strand has, as in "
                               "{ points = 100 }");
    else if (!ids && count % points)
        tsl_fail(ply->text.context, TSL_INVALID,
                 "has %zu points, which do not make strands of %zu; check 'points'", count, points);
    for (uint32_t i = 0; i < count && !ply->text.context->status; i++) {
        if (i && (order ? ids[order[i]] != ids[order[i - 1]] : points && i % points == 0))
            tsl_polyline_end(ply->scope, &ply->lines);
        TSL_PUSH(ply->scope, &ply->lines.vertices, uint32_t, order ? order[i] : i);
    }
    tsl_polyline_end(ply->scope, &ply->lines);
}

static float linear_from_srgb(float x) {
    return x <= 0.04045f ? x / 12.92f : (float)tsl_pow((x + 0.055) / 1.055, 2.4);
}

static void add_attributes(reader *ply, tsl_strands *hair) {
    const uint32_t *vertices = ply->lines.vertices.items;
    size_t count = ply->draft.positions.count;
    float *widths = ply->widths.count != count ? NULL
                                               : tsl_attribute_add(ply->scope, hair, "width",
                                                                   TSL_PER_POINT, TSL_LENGTH, 1);
    for (size_t i = 0; widths && i < hair->point_count; i++)
        widths[i] = ((const float *)ply->widths.items)[vertices[i]];
    float *colors = ply->colors.count != count ? NULL
                                               : tsl_attribute_add(ply->scope, hair, "color",
                                                                   TSL_PER_POINT, TSL_SCALAR, 3);
    float last = 0, linear = 0; // neighbours are mostly alike
    for (int c = 0; colors && c < 3; c++)
        for (size_t i = 0; i < hair->point_count; i++) {
            float stored = ((const tsl_color *)ply->colors.items)[vertices[i]].channel[c];
            if (stored != last) last = stored, linear = linear_from_srgb(stored);
            colors[3 * i + (size_t)c] = ply->whole_colors ? linear : stored;
        }
}

tsl_status tsl_ply_read_hair(tsl_context *context, const char *bytes, size_t size, size_t points,
                             tsl_strands **out) {
    TSL_SCOPE(scope, context);
    reader ply = {scope, tsl_scan_start(scope, bytes, size), .for_hair = true};
    TSL_TRY(read_file(&ply));
    bool in_pieces = ply.lines.ends.count && !ply.runs.count;
    if (ply.runs.count) lines_from_runs(&ply);
    if (!ply.runs.count && !in_pieces) lines_from_vertices(&ply, points);
    const uint32_t *vertices = ply.lines.vertices.items;
    for (size_t i = 0; i < ply.lines.vertices.count; i++)
        if (vertices[i] >= ply.draft.positions.count)
            return tsl_fail(context, TSL_INVALID, "uses vertex %zu of %zu; export it again",
                            (size_t)vertices[i] + 1, ply.draft.positions.count);
    if (in_pieces) tsl_polylines_join(scope, &ply.lines, ply.draft.positions.count);
    if (!ply.lines.ends.count) return TSL_FAIL_MISSING(context, "has no strands; export it again");
    tsl_strands *hair = tsl_polylines_hair(scope, &ply.lines, ply.draft.positions.items);
    if (hair) add_attributes(&ply, hair);
    TSL_TRY(context->status);
    TSL_TRY(tsl_strands_validate(context, hair));
    return TSL_PUBLISH(context, out, hair);
}

tsl_status tsl_ply_read_colors(tsl_context *context, const char *bytes, size_t size,
                               tsl_color **out) {
    TSL_SCOPE(scope, context);
    reader ply = {scope, tsl_scan_start(scope, bytes, size)};
    TSL_TRY(read_file(&ply));
    tsl_color *colors = tsl_alloc_copy(scope, ply.colors.items, ply.colors.count, sizeof *colors);
    return TSL_PUBLISH(context, out, colors);
}
