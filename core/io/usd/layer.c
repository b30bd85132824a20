#include "io/usd/layer.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Text pasted from a web page has these for spaces.
static const char NO_BREAK_SPACE[] = "\xc2\xa0";

typedef struct parser {
    tsl_scope *scope;
    tsl_usd_layer *layer;
    tsl_scanner text;
    tsl_list prims, properties, samples;
    double frames_per_second;
} parser;

tsl_status tsl_usd_fail(tsl_context *context, const tsl_usd_layer *layer, const char *at,
                        const char *format, ...) {
    if (context->status) return context->status;
    char message[TSL_MESSAGE_SIZE / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tsl_scanner place = {context, .line = 1};
    for (const char *c = layer->text.text; c < at; c++)
        place.line += *c == '\n' || (*c == '\r' && (c + 1 == at || c[1] != '\n'));
    return tsl_scan_fail(&place, "%s", message);
}

static void expected(parser *p, const char *what) {
    tsl_scanner rest = p->text;
    tsl_word found = tsl_scan_word(&rest);
    if (p->text.at == p->text.end)
        tsl_usd_fail(p->text.context, p->layer, p->text.at,
                     "%s is missing; the file looks cut short, so copy or export it again", what);
    else
        tsl_usd_fail(p->text.context, p->layer, p->text.at,
                     "expected %s, not '%.*s'; repair the file or export it again", what,
                     (int)TSL_MIN(found.length, 24), found.text);
    p->text.at = p->text.end;
}

bool tsl_usd_is(tsl_word word, const char *text) {
    return word.length == strlen(text) && (!word.length || !memcmp(word.text, text, word.length));
}

static bool is_one_of(tsl_word word, const char *const *texts) {
    while (*texts && !tsl_usd_is(word, *texts)) texts++;
    return *texts;
}

#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

static bool starts_with(const tsl_scanner *text, const char *prefix, size_t length) {
    return (size_t)(text->end - text->at) >= length && memcmp(text->at, prefix, length) == 0;
}

void tsl_usd_skip_space(tsl_scanner *text) {
    while (text->at < text->end) {
        char c = *text->at;
        if (c == ' ' || (c >= '\t' && c <= '\r') || c == 0x1a) {
            text->at++;
        } else if (c == *NO_BREAK_SPACE && starts_with(text, NO_BREAK_SPACE, 2)) {
            text->at += 2;
        } else if (c == '#' || (c == '/' && starts_with(text, "//", 2))) {
            tsl_scan_next_line(text);
        } else if (c == '/' && starts_with(text, "/*", 2)) {
            const char *close = tsl_find(text->at + 2, (size_t)(text->end - text->at - 2), "*/", 2);
            text->at = close ? close + 2 : text->end;
        } else {
            return;
        }
    }
}

// Takes a string, asset or path. One that never closes takes the cursor to the end.
static tsl_word take_quoted(tsl_scanner *text) {
    char close[3];
    memset(close, *text->at == '<' ? '>' : *text->at, sizeof close);
    size_t marks = starts_with(text, close, 3) ? 3 : 1;
    bool escapes = marks == 3 || *close == '"' || *close == '\'';
    const char *start = text->at += marks;
    while (text->at < text->end && !starts_with(text, close, marks))
        text->at += escapes && *text->at == '\\' && text->at + 1 < text->end ? 2 : 1;
    tsl_word inside = {start, (size_t)(text->at - start)};
    if (text->at < text->end) text->at += marks;
    return inside;
}

tsl_word tsl_usd_take_string(tsl_scanner *text) {
    tsl_usd_skip_space(text);
    bool quoted = text->at < text->end && (*text->at == '"' || *text->at == '\'');
    return quoted ? take_quoted(text) : (tsl_word){0};
}

static char peek(parser *p) {
    tsl_usd_skip_space(&p->text);
    return (char)(p->text.at < p->text.end ? *p->text.at : 0);
}

static bool take(parser *p, char wanted) { return peek(p) == wanted && p->text.at++; }
static bool failed(const parser *p) { return tsl_check(p->text.context); }
static bool is_quote(char c) { return c == '"' || c == '\'' || c == '@' || c == '<'; }

// A name or a number. Bytes past ASCII belong to names.
static tsl_word take_word(parser *p, const char *punctuation) {
    peek(p);
    const char *start = p->text.at;
    for (; p->text.at < p->text.end; p->text.at++) {
        unsigned char c = (unsigned char)*p->text.at;
        bool plain = c >= 0x80 || c == '_' || (c >= '0' && c <= '9') || (c | 0x20U) - 'a' < 26;
        if (plain ? starts_with(&p->text, NO_BREAK_SPACE, 2) : !c || !strchr(punctuation, c)) break;
    }
    return (tsl_word){start, (size_t)(p->text.at - start)};
}

static void skip_brackets(parser *p) {
    static const bool special[256] = {
        ['('] = 1, [')'] = 1,  ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1,
        ['"'] = 1, ['\''] = 1, ['@'] = 1, ['<'] = 1, ['#'] = 1, ['/'] = 1};
    char closers[TSL_USD_MAX_DEPTH];
    size_t depth = 0;
    do {
        const char *at = p->text.at;
        while (at < p->text.end && !special[(unsigned char)*at]) at++;
        p->text.at = at;
        char c = peek(p);
        if (is_quote(c)) {
            take_quoted(&p->text);
        } else if (c == '(' || c == '[' || c == '{') {
            if (depth == TSL_USD_MAX_DEPTH) return expected(p, "brackets at most 128 deep");
            closers[depth++] = (char)(c == '(' ? ')' : c + 2);
            p->text.at++;
        } else if (!c || c == ')' || c == ']' || c == '}') {
            if (!depth || c != closers[--depth]) return expected(p, "a matching bracket");
            p->text.at++;
        } else {
            p->text.at++;
        }
    } while (depth);
}

static tsl_word take_value(parser *p) {
    char c = peek(p);
    const char *start = p->text.at;
    if (c == '(' || c == '[' || c == '{')
        skip_brackets(p);
    else if (is_quote(c))
        take_quoted(&p->text);
    else if (!take_word(p, "+-.:").length)
        expected(p, "a value");
    return (tsl_word){start, (size_t)(p->text.at - start)};
}

static tsl_scanner scan(const parser *p, tsl_word value) {
    return (tsl_scanner){p->text.context, value.text, value.text + value.length};
}

static double positive(parser *p, tsl_word key, tsl_word value) {
    tsl_scanner text = scan(p, value);
    double number = 0;
    if (!tsl_scan_decimal(&text, &number) || text.at != text.end || number < 1e-9 || number > 1e9)
        tsl_usd_fail(text.context, p->layer, value.text, "%.*s must be a positive number",
                     (int)key.length, key.text);
    return number;
}

// `prim` and `property` are what the metadata belongs to; with neither, it is the layer's.
static void parse_metadata(parser *p, tsl_usd_prim *prim, tsl_usd_property *property) {
    if (!take(p, '(')) return;
    while (!failed(p) && !take(p, ')')) {
        if (take(p, ';')) continue;
        if (!peek(p)) return expected(p, "')'");
        tsl_word key = take_value(p);
        if (!take(p, '=')) continue;
        tsl_word value = take_value(p);
        tsl_scanner inside = scan(p, value);
        tsl_word string = tsl_usd_take_string(&inside);
        if (property) {
            if (tsl_usd_is(key, "interpolation")) property->interpolation = string;
            if (tsl_usd_is(key, "elementSize")) property->element_size = positive(p, key, value);
        } else if (IS_ONE_OF(key, "references", "payload", "inherits", "specializes", "subLayers",
                             "clips")) {
            p->layer->composed |= !IS_ONE_OF(value, "None", "[]");
        } else if (prim) {
            prim->ignored |= tsl_usd_is(key, "active") &&
                             (tsl_word_is(value, "false") || tsl_usd_is(value, "0"));
        } else if (tsl_usd_is(key, "upAxis")) {
            p->layer->z_up = tsl_word_is(string, "Z");
            if (!p->layer->z_up && !tsl_word_is(string, "Y"))
                tsl_usd_fail(inside.context, p->layer, value.text, "upAxis must be \"Y\" or \"Z\"");
        } else if (tsl_usd_is(key, "metersPerUnit")) {
            p->layer->unit = positive(p, key, value);
        } else if (tsl_usd_is(key, "timeCodesPerSecond")) {
            p->layer->codes_per_second = positive(p, key, value);
        } else if (tsl_usd_is(key, "framesPerSecond")) {
            p->frames_per_second = positive(p, key, value);
        }
    }
}

static int by_time(const void *left, const void *right) {
    const tsl_usd_sample *a = left, *b = right;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    return (a->value.text > b->value.text) - (a->value.text < b->value.text);
}

static void parse_samples(parser *p, tsl_usd_property *property) {
    property->first_sample = p->samples.count;
    if (!take(p, '{')) expected(p, "'{'");
    while (!failed(p) && !take(p, '}')) {
        tsl_usd_sample sample;
        if (!tsl_scan_decimal(&p->text, &sample.time) || fabs(sample.time) > 1e12 || !take(p, ':'))
            return expected(p, "a time and a colon");
        sample.value = take_value(p);
        take(p, ',');
        if (!tsl_usd_is(sample.value, "None"))
            TSL_PUSH(p->scope, &p->samples, tsl_usd_sample, sample);
    }
    property->sample_count = p->samples.count - property->first_sample;
    if (property->sample_count)
        qsort((tsl_usd_sample *)p->samples.items + property->first_sample, property->sample_count,
              sizeof(tsl_usd_sample), by_time);
}

// OpenUSD still reads the names that its types had before it was public.
static tsl_word modern_type(tsl_word type) {
    static const char *const renamed[][2] = {
        {"Vec2i", "int2"},           {"Vec3i", "int3"},         {"Vec4i", "int4"},
        {"Vec2h", "half2"},          {"Vec3h", "half3"},        {"Vec4h", "half4"},
        {"Vec2f", "float2"},         {"Vec3f", "float3"},       {"Vec4f", "float4"},
        {"Vec2d", "double2"},        {"Vec3d", "double3"},      {"Vec4d", "double4"},
        {"Point", "point3d"},        {"PointFloat", "point3f"}, {"Normal", "normal3d"},
        {"NormalFloat", "normal3f"}, {"Vector", "vector3d"},    {"VectorFloat", "vector3f"},
        {"Color", "color3d"},        {"ColorFloat", "color3f"}, {"Quath", "quath"},
        {"Quatf", "quatf"},          {"Quatd", "quatd"},        {"Matrix4d", "matrix4d"},
        {"Frame", "matrix4d"},       {"frame4d", "matrix4d"},   {"Transform", "matrix4d"},
        {"PointIndex", "int"},       {"EdgeIndex", "int"},      {"FaceIndex", "int"}};
    for (size_t i = 0; i < TSL_COUNT(renamed); i++)
        if (tsl_usd_is(type, renamed[i][0]))
            return (tsl_word){renamed[i][1], strlen(renamed[i][1])};
    return type;
}

// An attribute's default and its samples are separate statements, so the second finds the first.
static tsl_usd_property *declare(parser *p, uint32_t owner, tsl_word type, tsl_word name) {
    enum { MOST_PROPERTIES = 4096 };
    tsl_usd_prim *prim = (tsl_usd_prim *)p->prims.items + owner;
    size_t seen = 0;
    for (uint32_t at = prim->first_property; at != TSL_NONE; seen++) {
        tsl_usd_property *known = (tsl_usd_property *)p->properties.items + at;
        if (known->name.length == name.length && !memcmp(known->name.text, name.text, name.length))
            return known;
        at = known->next;
    }
    if (seen == MOST_PROPERTIES) return expected(p, "at most 4096 properties in a prim"), NULL;
    tsl_usd_property *added = tsl_list_add(p->scope, &p->properties, 1, sizeof *added);
    if (!added) return NULL;
    *added = (tsl_usd_property){modern_type(type), name, .element_size = 1,
                                .next = prim->first_property};
    prim->first_property = (uint32_t)p->properties.count - 1;
    return added;
}

static void parse_property(parser *p, uint32_t owner, tsl_word type) {
    while (IS_ONE_OF(type, "custom", "uniform", "varying", "config", "add", "append", "prepend",
                     "delete", "reorder"))
        type = take_word(p, "");
    if (!type.length) return expected(p, "a prim, an attribute or '}'");
    if (take(p, '[') && !take(p, ']')) return expected(p, "']'");
    if (IS_ONE_OF(type, "variantSet", "nameChildren", "properties", "rootPrims")) {
        p->layer->composed |= tsl_usd_take_string(&p->text).text != NULL;
        if (!take(p, '=')) return expected(p, "'='");
        take_value(p);
        return;
    }
    tsl_word name = take_word(p, ":"), suffix = take(p, '.') ? take_word(p, "") : (tsl_word){0};
    if (!name.length || owner == TSL_NONE)
        return p->text.at = type.text, expected(p, owner == TSL_NONE ? "a prim" : "an attribute");
    tsl_usd_property *property = declare(p, owner, type, name);
    if (!property) return;
    if (tsl_usd_is(suffix, "spline"))
        tsl_warn(p->text.context, "an attribute's spline is not read; bake it to time samples");
    if (take(p, '=')) {
        if (tsl_usd_is(suffix, "timeSamples")) return parse_samples(p, property);
        tsl_word value = take_value(p);
        if (!suffix.length && !tsl_usd_is(value, "None")) property->value = value;
    }
    parse_metadata(p, NULL, property);
}

static void parse_prims(parser *p) {
    uint32_t open = TSL_NONE;
    for (size_t depth = 0; !failed(p) && (depth || peek(p) || p->text.at < p->text.end);) {
        const tsl_usd_prim *prims = p->prims.items;
        if (take(p, ';')) continue;
        if (depth && take(p, '}')) {
            open = prims[open].parent, depth--;
            continue;
        }
        tsl_word word = take_word(p, "");
        if (!IS_ONE_OF(word, "def", "over", "class")) {
            parse_property(p, open, word);
            continue;
        }
        tsl_usd_prim prim = {take_word(p, "."), .parent = open, .first_property = TSL_NONE};
        prim.name = tsl_usd_take_string(&p->text);
        prim.ignored = !tsl_usd_is(word, "def") || (depth && prims[open].ignored);
        if (!prim.name.text) return expected(p, "a prim's name in quotes");
        parse_metadata(p, &prim, NULL);
        if (!take(p, '{')) return expected(p, "'{'");
        if (++depth > TSL_USD_MAX_DEPTH) return expected(p, "prims at most 128 deep");
        open = (uint32_t)p->prims.count;
        TSL_PUSH(p->scope, &p->prims, tsl_usd_prim, prim);
    }
}

// Samples override a default. A prim that shows at any time counts as shown throughout.
static bool is_invisible(const tsl_usd_layer *layer, const tsl_usd_prim *prim) {
    const tsl_usd_property *visibility = tsl_usd_find(layer, prim, "visibility");
    if (!visibility || !visibility->sample_count)
        return tsl_usd_is(tsl_usd_token(layer, prim, "visibility", ""), "invisible");
    for (size_t s = 0; s < visibility->sample_count; s++) {
        tsl_word value = layer->samples[visibility->first_sample + s].value;
        if (!tsl_find(value.text, value.length, "invisible", strlen("invisible"))) return false;
    }
    return true;
}

// A prim has its parent's purpose unless it gives another than the default. Proxies and guides are
// left out, except where the file has nothing else of their type.
static void ignore_hidden(tsl_scope *scope, tsl_usd_layer *layer) {
    static const char *const types[] = {"Mesh", "BasisCurves"};
    enum {
        RENDER,
        PROXY,
        GUIDE
    } *purposes = tsl_alloc(scope, layer->prim_count, sizeof *purposes),
      best[] = {GUIDE, GUIDE};
    for (size_t i = 0; purposes && i < layer->prim_count; i++) {
        tsl_usd_prim *prim = &layer->prims[i];
        bool top = prim->parent == TSL_NONE;
        prim->ignored |= is_invisible(layer, prim) || tsl_usd_is(prim->type, "PointInstancer") ||
                         (!top && layer->prims[prim->parent].ignored);
        tsl_word purpose = tsl_usd_token(layer, prim, "purpose", "default");
        purposes[i] = tsl_usd_is(purpose, "proxy")           ? PROXY
                      : tsl_usd_is(purpose, "guide")         ? GUIDE
                      : top || tsl_usd_is(purpose, "render") ? RENDER
                                                             : purposes[prim->parent];
        for (size_t t = 0; t < TSL_COUNT(types); t++)
            if (!prim->ignored && tsl_usd_is(prim->type, types[t]) && purposes[i] < best[t])
                best[t] = purposes[i];
    }
    for (size_t i = 0; purposes && i < layer->prim_count; i++)
        for (size_t t = 0; t < TSL_COUNT(types); t++)
            if (tsl_usd_is(layer->prims[i].type, types[t]) && purposes[i] > best[t])
                layer->prims[i].ignored = true;
}

static void layer_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_usd_layer *layer = value;
    const void *blocks[] = {layer->bytes, layer->converted, layer->prims, layer->properties,
                            layer->samples};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

tsl_status tsl_usd_parse(tsl_context *context, const char *bytes, size_t size,
                         tsl_usd_layer **out) {
    TSL_SCOPE(scope, context);
    tsl_usd_layer *layer = tsl_alloc_value(scope, sizeof *layer, layer_children);
    parser p = {scope, layer, tsl_scan_start(scope, bytes, size), .frames_per_second = 24};
    TSL_TRY(context->status);
    TSL_SET(layer->bytes, bytes);
    if (size >= 2 && (unsigned char)bytes[0] >= 0xfe && (bytes[0] ^ bytes[1]) == 1)
        TSL_SET(layer->converted, p.text.at);
    layer->text = (tsl_word){p.text.at, (size_t)(p.text.end - p.text.at)};
    while (p.text.at < p.text.end && *p.text.at && strchr(" \t\r\n", *p.text.at)) p.text.at++;
    if (!starts_with(&p.text, "#usda", 5))
        return tsl_fail(context, TSL_INVALID, "does not start with '#usda'; check the file's type");
    parse_metadata(&p, NULL, NULL);
    parse_prims(&p);
    if (layer->codes_per_second == 0) layer->codes_per_second = p.frames_per_second;
    layer->prim_count = p.prims.count;
    TSL_SET(layer->prims, p.prims.items);
    TSL_SET(layer->properties, p.properties.items);
    TSL_SET(layer->samples, p.samples.items);
    ignore_hidden(scope, layer);
    return TSL_PUBLISH(context, out, layer);
}
