#include "io/mesh/ply_read.h"

#include "io/scan.h"

#include <string.h>

typedef enum encoding { UNSTATED, TEXT, LITTLE, BIG } encoding;
typedef enum number_type { I8, U8, I16, U16, I32, U32, F32, F64, NO_TYPE } number_type;
typedef enum role { X, Y, Z, U, V, CORNERS, CORNER_UVS, SKIPPED } role;

typedef struct property {
    number_type type, count_type; // NO_TYPE unless it is a list
    role role;
} property;

typedef struct element {
    enum { VERTICES, FACES, OTHER } kind;
    size_t count, first, properties;
    unsigned roles; // a bit for each that it has
} element;

typedef struct reader {
    tsl_scope *scope;
    tsl_scanner text; // the cursor of a binary body too
    encoding encoding;
    element elements[TSL_MAX_PLY_ELEMENTS];
    property properties[TSL_MAX_PLY_PROPERTIES];
    size_t element_count, property_count;
    tsl_mesh_draft draft;
    tsl_list vertex_uvs; // tsl_vec2
} reader;

static const char CUT_SHORT[] = "the file looks cut short, so copy or export it again";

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

static role role_of(const element *owner, tsl_word name, bool list) {
    static const struct {
        const char *name;
        role role;
    } known[] = {{"x", X},
                 {"y", Y},
                 {"z", Z},
                 {"s", U},
                 {"t", V},
                 {"u", U},
                 {"v", V},
                 {"texture_u", U},
                 {"texture_v", V},
                 {"texture_s", U},
                 {"texture_t", V},
                 {"vertex_indices", CORNERS},
                 {"vertex_index", CORNERS},
                 {"texcoord", CORNER_UVS}};
    for (size_t i = 0; i < TSL_COUNT(known); i++) {
        bool of_face = known[i].role >= CORNERS;
        if (tsl_word_is(name, known[i].name) && list == of_face &&
            owner->kind == (of_face ? FACES : VERTICES) && !(owner->roles >> known[i].role & 1))
            return known[i].role;
    }
    return SKIPPED;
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
    it->role = role_of(owner, tsl_scan_word(&ply->text), list);
    owner->roles |= 1U << it->role;
    owner->properties++;
    return ply->text.context->status;
}

static tsl_status declare_element(reader *ply) {
    if (ply->element_count == TSL_MAX_PLY_ELEMENTS)
        return tsl_scan_fail(&ply->text, "a header has at most %d elements", TSL_MAX_PLY_ELEMENTS);
    tsl_word name = tsl_scan_word(&ply->text);
    double count;
    if (!tsl_scan_number(&ply->text, "the element's count", &count)) return TSL_INVALID;
    if (count < 0 || count > INT32_MAX || count != floor(count))
        return tsl_scan_fail(&ply->text, "%g is not a count below 2^31; export the file again",
                             count);
    ply->elements[ply->element_count++] = (element){tsl_word_is(name, "vertex") ? VERTICES
                                                    : tsl_word_is(name, "face") ? FACES
                                                                                : OTHER,
                                                    (size_t)count, ply->property_count};
    return TSL_OK;
}

static bool is_garbled(tsl_word word, const char *keyword) {
    return word.length > strlen(keyword) &&
           memmem(word.text, word.length, keyword, strlen(keyword));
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

static size_t read_whole(reader *ply, number_type type, const char *what) {
    double number = read_number(ply, type, true);
    if (number >= 0 && number <= INT32_MAX && number == floor(number)) return (size_t)number;
    if (ply->encoding == TEXT)
        tsl_scan_fail(&ply->text, "%s cannot be %g; export the file again", what, number);
    tsl_fail(ply->text.context, TSL_INVALID, "%s cannot be %g; export the file again", what,
             number);
    return 0;
}

static void read_list(reader *ply, const property *it) {
    size_t count = read_whole(ply, it->count_type, "the length of a list");
    float u = 0;
    for (size_t i = 0; i < count && !ply->text.context->status; i++) {
        if (it->role == CORNERS) {
            uint32_t vertex = (uint32_t)read_whole(ply, it->type, "a vertex number");
            TSL_PUSH(ply->scope, &ply->draft.corners, uint32_t, vertex);
            continue;
        }
        float value = (float)read_number(ply, it->type, it->role != SKIPPED);
        if (it->role == CORNER_UVS && i % 2)
            TSL_PUSH(ply->scope, &ply->draft.uvs, tsl_vec2, (tsl_vec2){u, value});
        u = value;
    }
}

static void read_item(reader *ply, const element *owner) {
    tsl_scanner *text = &ply->text;
    double values[SKIPPED + 1] = {0};
    while (ply->encoding == TEXT && text->at < text->end && !tsl_scan_more(text))
        tsl_scan_next_line(text);
    for (size_t i = 0; i < owner->properties && !text->context->status; i++) {
        const property *it = &ply->properties[owner->first + i];
        if (it->count_type == NO_TYPE)
            values[it->role] = read_number(ply, it->type, it->role != SKIPPED);
        else
            read_list(ply, it);
    }
    if (ply->encoding == TEXT && tsl_scan_more(text))
        tsl_scan_fail(text, "has more values than the header declares; export the file again");
    if (owner->kind == VERTICES)
        TSL_PUSH(ply->scope, &ply->draft.positions, tsl_dvec3,
                 (tsl_dvec3){values[X], values[Y], values[Z]});
    if (owner->roles >> U & owner->roles >> V & 1)
        TSL_PUSH(ply->scope, &ply->vertex_uvs, tsl_vec2,
                 (tsl_vec2){(float)values[U], (float)values[V]});
    if (owner->roles >> CORNERS & 1) tsl_draft_face(ply->scope, &ply->draft, NULL);
}

static void spread_vertex_uvs(reader *ply) {
    const uint32_t *corners = ply->draft.corners.items;
    const tsl_vec2 *uvs = ply->vertex_uvs.items;
    if (ply->draft.uvs.count || !uvs) return;
    for (size_t i = 0; i < ply->draft.corners.count; i++)
        TSL_PUSH(ply->scope, &ply->draft.uvs, tsl_vec2,
                 uvs[corners[i] < ply->vertex_uvs.count ? corners[i] : 0]);
}

tsl_status tsl_ply_read(tsl_context *context, const char *bytes, size_t size, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    reader ply = {scope, tsl_scan_start(scope, bytes, size)};
    TSL_TRY(context->status);
    TSL_TRY(read_header(&ply));
    for (const element *it = ply.elements; it < ply.elements + ply.element_count; it++) {
        if (it->kind == VERTICES && (it->roles & 7) != 7)
            return tsl_fail(context, TSL_INVALID, "its vertices lack x, y or z; export it again");
        for (size_t i = 0; it->properties && i < it->count && !tsl_check(context); i++)
            read_item(&ply, it);
    }
    while (ply.encoding == TEXT && ply.text.at < ply.text.end && !context->status) {
        if (tsl_scan_more(&ply.text))
            tsl_scan_fail(&ply.text,
                          "goes on past the counts in the header; export the file again");
        tsl_scan_next_line(&ply.text);
    }
    if (ply.encoding != TEXT && ply.text.end - ply.text.at > 2) // a last line end is harmless
        tsl_fail(context, TSL_INVALID,
                 "goes on past the counts in its header; copy or export it again");
    if (!ply.draft.ends.count)
        return TSL_FAIL_MISSING(context, "has no faces; mesh a point cloud before using it");
    spread_vertex_uvs(&ply);
    TSL_TRY(context->status);
    return tsl_mesh_build(context, &ply.draft, out);
}
