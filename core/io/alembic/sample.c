#include "io/alembic/sample.h"

#include "base/text.h"
#include "geometry/rig/transform.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tsl_abc_path(const tsl_abc_index *index, uint32_t object, char path[256]) {
    char raw[250];
    size_t at = sizeof raw;
    for (; object && at; object = index->objects[object].parent) {
        const char *name = index->text + index->objects[object].name;
        size_t length = strlen(name), kept = TSL_MIN(length, at - 1);
        memcpy(raw + (at -= kept), name + length - kept, kept);
        raw[--at] = '/';
    }
    tsl_clean_text(path, 256, raw + at, sizeof raw - at);
}

tsl_status tsl_abc_fail(const tsl_abc *abc, const char *format, ...) {
    char message[512], clean[512], path[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tsl_clean_text(clean, sizeof clean, message, strlen(message));
    tsl_abc_path(abc->index, abc->object, path);
    return tsl_fail(abc->scope->context, TSL_INVALID, "%s: %s", path, clean);
}

// The metadata from just past an entry's first characters, or NULL.
static const char *after(const tsl_abc_index *index, uint32_t metadata, const char *start) {
    size_t length = strlen(start);
    for (const char *at = index->text + metadata; at; at = strchr(at, ';'), at = at ? at + 1 : NULL)
        if (strncmp(at, start, length) == 0) return at + length;
    return NULL;
}

bool tsl_abc_says(const tsl_abc_index *index, uint32_t metadata, const char *entry) {
    const char *rest = after(index, metadata, entry);
    return rest && (!*rest || *rest == ';');
}

const tsl_abc_property *tsl_abc_find(const tsl_abc_index *index, const tsl_abc_property *compound,
                                     const char *name) {
    for (uint32_t i = 0; compound && i < compound->children; i++) {
        const tsl_abc_property *it = &index->properties[compound->first_child + i];
        if (strcmp(index->text + it->name, name) == 0)
            return it->kind == TSL_ABC_COMPOUND || it->samples ? it : NULL;
    }
    return NULL;
}

const tsl_abc_property *tsl_abc_schema(const tsl_abc_index *index, uint32_t object,
                                       const char *schema, const char *name) {
    const tsl_abc_object *it = &index->objects[object];
    const char *own = after(index, it->metadata, "schema=");
    if (!own || strncmp(own, schema, strlen(schema)) != 0) return NULL;
    return tsl_abc_find(index, &index->properties[it->properties], name);
}

static uint32_t *list_below(const tsl_abc_index *index, uint32_t object, uint32_t *to) {
    *to++ = object;
    for (uint32_t i = 0; i < index->objects[object].children; i++)
        to = list_below(index, index->objects[object].first_child + i, to);
    return to;
}

const uint32_t *tsl_abc_order(const tsl_abc *abc) {
    // Objects that an instance has replaced are never reached; the top, which has no shape, pads.
    uint32_t *order = TSL_ZEROED(abc->scope, uint32_t, abc->index->object_count);
    if (order) list_below(abc->index, 0, order);
    return order;
}

typedef struct timed {
    const tsl_abc_index *index;
    const tsl_abc_property *property;
} timed;

static double sample_time(const void *samples, size_t sample) {
    const timed *it = samples;
    return tsl_abc_time(it->index, it->property, sample);
}

tsl_bracket tsl_abc_span(const tsl_abc *abc, const tsl_abc_property *property) {
    if (!property || !property->last_change) return (tsl_bracket){0};
    return tsl_bracket_at(sample_time, &(timed){abc->index, property}, property->samples,
                          abc->seconds);
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? NAN
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static void widen(const void *raw, tsl_abc_type type, size_t count, double *to) {
#define WIDEN(c_type)                                                            \
    for (size_t i = 0; i < count; i++) to[i] = (double)((const c_type *)raw)[i]; \
    break
    switch (type) {
    case TSL_ABC_I8: WIDEN(int8_t);
    case TSL_ABC_U16: WIDEN(uint16_t);
    case TSL_ABC_I16: WIDEN(int16_t);
    case TSL_ABC_U32: WIDEN(uint32_t);
    case TSL_ABC_I32: WIDEN(int32_t);
    case TSL_ABC_U64: WIDEN(uint64_t);
    case TSL_ABC_I64: WIDEN(int64_t);
    case TSL_ABC_F32: WIDEN(float);
    case TSL_ABC_F64: WIDEN(double);
    case TSL_ABC_F16:
        for (size_t i = 0; i < count; i++) to[i] = from_half(((const uint16_t *)raw)[i]);
        break;
    default: WIDEN(uint8_t);
    }
}

static bool is_numeric(const tsl_abc_property *property) {
    return property && property->kind != TSL_ABC_COMPOUND && property->type < TSL_ABC_STRING;
}

// One sample, of any numeric type.
static tsl_abc_numbers sample_of(const tsl_abc *abc, const tsl_abc_property *property,
                                 size_t sample) {
    if (!is_numeric(property)) return (tsl_abc_numbers){0};
    tsl_extent extent = tsl_abc_locate(abc->scope->context, abc->source, property, sample);
    if (!extent.size) return (tsl_abc_numbers){0};
    size_t size = extent.size - sizeof(tsl_sample_key), each = tsl_abc_type_size(property->type);
    if (size % (each * property->extent))
        tsl_ogawa_damaged(abc->scope->context, "a sample ends within an element", extent.offset);
    double *values = TSL_NEW(abc->scope, double, size / each);
    void *raw =
        tsl_source_block(abc->scope, abc->source, extent.offset + sizeof(tsl_sample_key), size);
    if (!raw) return (tsl_abc_numbers){0};
    widen(raw, property->type, size / each, values);
    tsl_drop(abc->scope, raw);
    return (tsl_abc_numbers){values, size / each};
}

tsl_abc_numbers tsl_abc_held(const tsl_abc *abc, const tsl_abc_property *property) {
    return sample_of(abc, property, tsl_abc_span(abc, property).first);
}

tsl_abc_numbers tsl_abc_blended(const tsl_abc *abc, const tsl_abc_property *property) {
    tsl_bracket span = tsl_abc_span(abc, property);
    tsl_abc_numbers from = sample_of(abc, property, span.first);
    if (span.first == span.second) return from;
    tsl_abc_numbers to = sample_of(abc, property, span.second);
    for (size_t i = 0; to.count == from.count && i < from.count; i++)
        from.values[i] += (to.values[i] - from.values[i]) * span.t;
    tsl_drop(abc->scope, to.values);
    return from;
}

bool tsl_abc_same(const tsl_abc *abc, const tsl_abc_property *property, size_t first,
                  size_t second) {
    if (!property || !property->last_change || first == second) return true;
    tsl_abc_numbers a = sample_of(abc, property, first);
    tsl_abc_numbers b = sample_of(abc, property, second);
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) same = a.values[i] == b.values[i];
    tsl_drop(abc->scope, b.values);
    tsl_drop(abc->scope, a.values);
    return same;
}

tsl_abc_parameter tsl_abc_parameter_read(const tsl_abc *abc, const tsl_abc_property *property,
                                         bool blend) {
    bool indexed = property && property->kind == TSL_ABC_COMPOUND;
    const tsl_abc_property *own = indexed ? tsl_abc_find(abc->index, property, ".vals") : property;
    if (!is_numeric(own)) return (tsl_abc_parameter){0};
    const char *repeat = after(abc->index, property->metadata, "arrayExtent=");
    long repeats = repeat ? strtol(repeat, NULL, 10) : 1;
    size_t components = own->extent * (size_t)TSL_MIN(TSL_MAX(repeats, 1), 255);
    bool whole = own->type < TSL_ABC_F16;
    tsl_abc_numbers all =
        blend && !whole && !indexed ? tsl_abc_blended(abc, own) : tsl_abc_held(abc, own);
    tsl_abc_parameter plain = {all.values, all.count / components, components, whole};
    const tsl_abc_property *picks = indexed ? tsl_abc_find(abc->index, property, ".indices") : NULL;
    if (!picks || components > 4) return plain;

    tsl_abc_numbers indices = tsl_abc_held(abc, picks);
    double *values = TSL_NEW(abc->scope, double, indices.count *components);
    for (size_t i = 0; values && i < indices.count; i++) {
        if (!(indices.values[i] >= 0 && indices.values[i] < (double)plain.count)) {
            tsl_abc_fail(abc, "'%.64s' picks value %.0f of %zu; export it again",
                         abc->index->text + property->name, indices.values[i] + 1, plain.count);
            return (tsl_abc_parameter){0};
        }
        memcpy(values + i * components, all.values + (size_t)indices.values[i] * components,
               components * sizeof *values);
    }
    return (tsl_abc_parameter){values, values ? indices.count : 0, components, whole};
}

enum { SCALE, TRANSLATE, ROTATE, MATRIX, ROTATE_X, ROTATE_Y, ROTATE_Z, STEP_KINDS };

static tsl_affine step_matrix(int kind, const double *v) {
    if (kind == SCALE) return (tsl_affine){{{v[0], 0, 0, 0}, {0, v[1], 0, 0}, {0, 0, v[2], 0}}};
    if (kind == TRANSLATE) return (tsl_affine){{{1, 0, 0, v[0]}, {0, 1, 0, v[1]}, {0, 0, 1, v[2]}}};
    if (kind == MATRIX)
        return (tsl_affine){
            {{v[0], v[4], v[8], v[12]}, {v[1], v[5], v[9], v[13]}, {v[2], v[6], v[10], v[14]}}};
    tsl_vec3 axis = kind == ROTATE ? v3_unit(v3((float)v[0], (float)v[1], (float)v[2]), v3(0, 0, 1))
                                   : v3(kind == ROTATE_X, kind == ROTATE_Y, kind == ROTATE_Z);
    double degrees = fmod(v[kind == ROTATE ? 3 : 0], 720);
    return tsl_affine_from_pose(
        (tsl_pose){.rotation = tsl_quat_about(axis, degrees * (TSL_PI / 180))});
}

static bool all_modest(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!(fabs(values[i]) < 1e12)) return false;
    return true;
}

// Each step is blended by itself, so that a turn about a pivot stays on its circle.
static tsl_affine local_matrix(const tsl_abc *abc, const tsl_abc_property *xform) {
    static const size_t channels[STEP_KINDS] = {3, 3, 4, 16, 1, 1, 1};
    const tsl_abc_property *values = tsl_abc_find(abc->index, xform, ".vals");
    tsl_bracket span = tsl_abc_span(abc, values);
    tsl_abc_numbers steps = sample_of(abc, tsl_abc_find(abc->index, xform, ".ops"), 0);
    tsl_abc_numbers from = sample_of(abc, values, span.first);
    tsl_abc_numbers to = span.t > 0 ? sample_of(abc, values, span.second) : from;
    bool sound = to.count == from.count && all_modest(from.values, from.count) &&
                 all_modest(to.values, to.count);
    tsl_affine local = TSL_AFFINE_IDENTITY;
    for (size_t i = 0, at = 0; values && i < steps.count; i++) {
        double code = steps.values[i];
        int kind = code >= 0 && code < 16 * STEP_KINDS ? (int)code / 16 : STEP_KINDS;
        if (!sound || kind == STEP_KINDS || channels[kind] > from.count - at) {
            tsl_abc_fail(abc, "a transform on or above it is damaged; export it again");
            break;
        }
        tsl_affine step = step_matrix(kind, from.values + at);
        tsl_affine next = step_matrix(kind, to.values + at);
        if (memcmp(from.values + at, to.values + at, channels[kind] * sizeof(double)) != 0)
            step = tsl_affine_blend(&step, &next, span.t);
        local = tsl_affine_mul(&local, &step);
        at += channels[kind];
    }
    return local;
}

tsl_affine tsl_abc_placement(const tsl_abc *abc, uint32_t object) {
    TSL_SCOPE(scope, abc->scope->context);
    tsl_abc inner = *abc;
    inner.scope = scope;
    tsl_affine world = TSL_AFFINE_IDENTITY;
    for (; object != TSL_NONE; object = abc->index->objects[object].parent) {
        const tsl_abc_property *xform =
            tsl_abc_schema(abc->index, object, "AbcGeom_Xform", ".xform");
        if (!xform) continue;
        tsl_affine local = local_matrix(&inner, xform);
        world = tsl_affine_mul(&local, &world);
        tsl_abc_numbers inherits =
            tsl_abc_held(&inner, tsl_abc_find(abc->index, xform, ".inherits"));
        if (inherits.count && inherits.values[0] == 0) break;
    }
    return world;
}

tsl_status tsl_abc_check_keys(tsl_context *context, const tsl_abc_index *index,
                              const tsl_source *source, size_t *checked) {
    TSL_SCOPE(scope, context);
    *checked = 0;
    for (size_t i = 0; i < index->property_count; i++) {
        const tsl_abc_property *it = &index->properties[i];
        for (size_t sample = 0; sample < it->samples && sample <= it->last_change;
             sample = TSL_MAX(sample + 1, it->first_change)) {
            tsl_extent extent = tsl_abc_locate(context, source, it, sample);
            const tsl_sample_key *stored =
                tsl_source_block(scope, source, extent.offset, extent.size);
            TSL_TRY(context->status);
            tsl_sample_key key =
                tsl_sample_key_of(stored + 1, extent.size ? extent.size - sizeof key : 0);
            if (extent.size && memcmp(&key, stored, sizeof key) != 0)
                return tsl_ogawa_damaged(context, "a sample does not match its key", extent.offset);
            *checked += extent.size > 0;
            tsl_drop(scope, stored);
        }
    }
    return context->status;
}
