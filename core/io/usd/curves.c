// BasisCurves prims as strands, with their primvars as attributes.
#include "base/text.h"
#include "io/usd/read.h"

#include "geometry/strands/join.h"
#include "geometry/strands/spline.h"

#include <string.h>

// Leaves room for the attributes that grooming adds.
enum { MOST_PRIMVARS = TSL_MAX_ATTRIBUTES - 10 };

typedef struct curves {
    tsl_scope *scope;
    const tsl_usd_layer *layer;
    const tsl_usd_prim *prim;
    double time;
    tsl_affine world;
    tsl_spline spline;
    tsl_strands *controls;
    tsl_attribute varying[TSL_MAX_ATTRIBUTES]; // these wait for the evaluated points
    size_t varying_count;
} curves;

// The position of a token's value among `words`, the first of which is its default.
static int choose(curves *c, const char *name, const char *const words[], int count) {
    tsl_word token = tsl_usd_token(c->layer, c->prim, name, words[0]);
    for (int i = 0; i < count; i++)
        if (tsl_word_is(token, words[i])) return i;
    tsl_usd_fail(c->scope->context, c->layer, token.text,
                 "curves of %s '%.*s' cannot be read; export them as linear curves", name,
                 (int)TSL_MIN(token.length, 40), token.text);
    return 0;
}

static tsl_spline find_spline(curves *c) {
    static const char *const types[] = {"cubic", "linear"};
    static const char *const bases[] = {"bezier", "bspline", "catmullRom"};
    static const char *const wraps[] = {"nonperiodic", "pinned", "periodic"};
    return (tsl_spline){choose(c, "type", types, 2) ? TSL_LINEAR
                                                    : TSL_BEZIER + choose(c, "basis", bases, 3),
                        choose(c, "wrap", wraps, 3)};
}

// The components of a numeric type such as "color3f", or 0; and what they mean.
static int shape_of(tsl_word type, tsl_meaning *meaning) {
    static const struct {
        const char *stem;
        tsl_meaning meaning;
    } stems[] = {{"float", TSL_SCALAR},    {"double", TSL_SCALAR}, {"half", TSL_SCALAR},
                 {"texCoord", TSL_SCALAR}, {"color", TSL_SCALAR},  {"int", TSL_INDEX},
                 {"vector", TSL_VECTOR},   {"point", TSL_POINT}};
    for (size_t i = 0; i < TSL_COUNT(stems); i++) {
        size_t length = strlen(stems[i].stem);
        if (type.length < length || memcmp(type.text, stems[i].stem, length) != 0) continue;
        int components = type.length == length ? 1 : type.text[length] - '0';
        *meaning = stems[i].meaning;
        bool spatial = *meaning == TSL_VECTOR || *meaning == TSL_POINT;
        return components >= 1 && components <= 4 && (!spatial || components == 3) ? components : 0;
    }
    return 0;
}

// Our name for a property, which stays empty if it is not an attribute of the strands.
static void name_attribute(const curves *c, tsl_word name, tsl_attribute *attribute) {
    static const struct {
        const char *theirs, *ours;
        int components;
        tsl_meaning meaning;
    } known[] = {{"widths", "width", 1, TSL_LENGTH},
                 {"primvars:widths", "width", 1, TSL_LENGTH},
                 {"velocities", "velocity", 3, TSL_VECTOR},
                 {"primvars:displayColor", "color", 3, TSL_SCALAR},
                 {"primvars:st", "root_uv", 2, TSL_SCALAR}};
    static const char *const reserved[] = {"width", "root_triangle", "root_coords", "probe"};
    if (tsl_usd_is(name, "widths") && tsl_usd_find(c->layer, c->prim, "primvars:widths")) return;
    for (size_t i = 0; i < TSL_COUNT(known); i++) {
        if (!tsl_usd_is(name, known[i].theirs)) continue;
        if (attribute->components != known[i].components) return;
        memcpy(attribute->name, known[i].ours, strlen(known[i].ours));
        attribute->meaning = known[i].meaning;
        return;
    }
    size_t prefix = strlen("primvars:");
    if (name.length <= prefix || memcmp(name.text, "primvars:", prefix) != 0) return;
    name = (tsl_word){name.text + prefix, name.length - prefix};
    if (name.length >= TSL_NAME_SIZE || tsl_find(name.text, name.length, ":indices", 8)) return;
    for (size_t i = 0; i < TSL_COUNT(reserved); i++)
        if (tsl_usd_is(name, reserved[i])) return;
    for (size_t i = 0; i < name.length; i++)
        attribute->name[i] =
            (char)(name.text[i] == ':' || name.text[i] & 0x80 ? '_' : name.text[i]);
}

static void convert(const curves *c, const tsl_attribute *attribute, const double *from,
                    float *to) {
    if (attribute->meaning == TSL_POINT) {
        *(tsl_vec3 *)to =
            d3_between(c->controls->origin, tsl_affine_point(&c->world, *(const tsl_dvec3 *)from));
    } else if (attribute->meaning == TSL_VECTOR) {
        *(tsl_vec3 *)to =
            tsl_affine_vector(&c->world, v3((float)from[0], (float)from[1], (float)from[2]));
    } else {
        double scale = attribute->meaning == TSL_LENGTH ? tsl_affine_scale(&c->world) : 1;
        for (int i = 0; i < attribute->components; i++) {
            if (attribute->meaning == TSL_INDEX)
                ((uint32_t *)to)[i] = (uint32_t)(int64_t)fmod(from[i], 0x1p32);
            else
                to[i] = (float)(from[i] * scale);
        }
    }
}

typedef enum spread { CONSTANT, UNIFORM, VERTEX, VARYING, SPREADS } spread;

// The stated interpolation if the count fits it, or else the first that it does fit.
static spread find_spread(const curves *c, tsl_word stated, size_t count) {
    static const char *const words[] = {"constant", "uniform", "vertex", "varying"};
    const size_t counts[] = {1, c->controls->count, c->controls->point_count,
                             tsl_spline_varying_count(c->controls, c->spline)};
    spread fitting = SPREADS;
    for (spread s = CONSTANT; s < SPREADS; s++)
        if (counts[s] == count && (fitting == SPREADS || tsl_usd_is(stated, words[s]))) fitting = s;
    return fitting;
}

static void read_attribute(curves *c, const tsl_usd_property *property) {
    tsl_context *context = c->scope->context;
    tsl_attribute attribute = {0};
    int tuple = shape_of(property->type, &attribute.meaning);
    attribute.components = tuple * (int)TSL_MIN(TSL_MAX(property->element_size, 1), 5);
    if (!tuple || attribute.components > 4) return;
    name_attribute(c, property->name, &attribute);
    if (!attribute.name[0]) return;
    tsl_usd_numbers numbers =
        tsl_usd_primvar(c->scope, c->layer, c->prim, property, (size_t)tuple, c->time);
    if (!numbers.count) return;
    spread over = find_spread(c, property->interpolation, numbers.count);
    bool is_width = attribute.meaning == TSL_LENGTH;
    if (over == SPREADS && is_width) {
        tsl_usd_fail(context, c->layer, property->name.text,
                     "%zu widths fit neither %zu curves nor their %zu points; export them again",
                     numbers.count, c->controls->count, c->controls->point_count);
        return;
    }
    bool full = c->controls->attribute_count + c->varying_count >= MOST_PRIMVARS && !is_width;
    if (full || over == SPREADS ||
        (over == VARYING && attribute.meaning == TSL_INDEX &&
         numbers.count != c->controls->point_count))
        return tsl_warn(context, "'%s' is left out: %s", attribute.name,
                        full ? "there are too many primvars" : "its count does not fit the curves");
    if (over == VARYING && attribute.meaning == TSL_INDEX) over = VERTEX;
    size_t count = over == CONSTANT ? c->controls->count : numbers.count,
           size = (size_t)attribute.components;
    float *values = attribute.data = TSL_NEW(c->scope, float, count *size);
    for (size_t i = 0; values && i < count; i++)
        convert(c, &attribute, numbers.values + (over == CONSTANT ? 0 : i * size),
                values + i * size);
    tsl_drop(c->scope, numbers.values);
    attribute.domain = over >= VERTEX ? TSL_PER_POINT : TSL_PER_STRAND;
    if (over >= VERTEX && strcmp(attribute.name, "root_uv") == 0) memcpy(attribute.name, "st", 3);
    if (over == VARYING)
        c->varying[c->varying_count++] = attribute;
    else if (over <= UNIFORM && attribute.meaning == TSL_INDEX && size == 1 &&
             strcmp(attribute.name, "id") == 0)
        TSL_SET(c->controls->ids, values ? (void *)values : c->controls->ids);
    else
        tsl_attribute_set(context, c->controls, &attribute);
}

// Returns a new reference to unpublished strands, or NULL if there are none.
static tsl_strands *read_curves(tsl_context *context, const tsl_usd_layer *layer,
                                const tsl_usd_prim *prim, double time) {
    TSL_SCOPE(scope, context);
    curves c = {scope, layer, prim, time, tsl_usd_transform(context, layer, prim, time)};
    c.spline = find_spline(&c);
    tsl_usd_numbers points = tsl_usd_points(scope, layer, prim, &c.world, time);
    const uint32_t *counts = tsl_usd_indices(
        scope, layer, tsl_usd_find(layer, prim, "curveVertexCounts"), TSL_MAX_POINTS + 1, time);
    size_t count = tsl_block_size(counts) / sizeof *counts, total = 0;
    for (size_t i = 0; i < count; i++) total += counts[i];
    if (total != points.count)
        tsl_usd_fail(context, layer, prim->name.text,
                     "curveVertexCounts add up to %zu, but there are %zu points; export it again",
                     total, points.count);
    if (context->status || !count) return NULL;
    c.controls = tsl_strands_from_points(scope, count, counts, (const tsl_dvec3 *)points.values);
    tsl_drop(scope, points.values);
    for (uint32_t at = prim->first_property; at != TSL_NONE && !tsl_check(context);
         at = layer->properties[at].next)
        if (layer->properties[at].value.length || layer->properties[at].sample_count)
            read_attribute(&c, &layer->properties[at]);
    if (context->status) return NULL;
    tsl_strands_ensure_ids(scope, c.controls);
    tsl_strands *hair = tsl_spline_evaluate(scope, c.controls, c.spline);
    for (const tsl_attribute *a = c.varying; a < c.varying + c.varying_count; a++) {
        float *values =
            tsl_attribute_add(scope, hair, a->name, TSL_PER_POINT, a->meaning, a->components);
        if (values) tsl_spline_spread(c.controls, c.spline, a->data, a->components, values);
    }
    return context->status ? NULL : tsl_retain(hair);
}

tsl_status tsl_usd_hair(tsl_context *context, const tsl_usd_layer *layer, double time,
                        tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_list list = {0};
    bool nurbs = false;
    for (size_t i = 0; i < layer->prim_count && !tsl_check(context); i++) {
        nurbs |= tsl_usd_shows(layer, &layer->prims[i], "NurbsCurves");
        if (!tsl_usd_shows(layer, &layer->prims[i], "BasisCurves")) continue;
        tsl_strands *part = tsl_hold(scope, read_curves(context, layer, &layer->prims[i], time));
        if (part) TSL_PUSH(scope, &list, tsl_strands *, part);
    }
    if (!list.count)
        return TSL_FAIL_MISSING(context, "has no visible BasisCurves with points; %s",
                                nurbs ? "export its NurbsCurves as BasisCurves"
                                      : "if it was cut short, copy or export it again");
    if (nurbs) tsl_warn(context, "its NurbsCurves are left out; export them as BasisCurves");
    tsl_strands **parts = list.items, *hair = NULL;
    for (uint32_t p = 0; list.count > 1 && p < list.count; p++) {
        if (tsl_attribute_find(parts[p], "group")) continue;
        uint32_t *groups =
            tsl_attribute_add(scope, parts[p], "group", TSL_PER_STRAND, TSL_INDEX, 1);
        for (size_t i = 0; groups && i < parts[p]->count; i++) groups[i] = p;
    }
    TSL_TRY(context->status);
    TSL_TRY(tsl_strands_join(context, (const tsl_strands *const *)parts, list.count, &hair));
    if (tsl_hold(scope, hair)) tsl_strands_validate(context, hair);
    return TSL_PUBLISH(context, out, hair);
}
