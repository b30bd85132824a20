// The values of a USD layer's attributes at a time, and the transforms that they make.
#include "base/text.h"
#include "io/usd/layer.h"

#include <stdio.h>
#include <string.h>

#define NAME_OF(property) (int)TSL_MIN((property)->name.length, 60), (property)->name.text

static const tsl_usd_property *find(const tsl_usd_layer *layer, const tsl_usd_prim *prim,
                                    tsl_word name, const char *suffix) {
    for (uint32_t at = prim->first_property; at != TSL_NONE; at = layer->properties[at].next) {
        const tsl_usd_property *property = &layer->properties[at];
        tsl_word own = property->name;
        if (own.length >= name.length && memcmp(own.text, name.text, name.length) == 0 &&
            tsl_usd_is((tsl_word){own.text + name.length, own.length - name.length}, suffix))
            return property->value.length || property->sample_count ? property : NULL;
    }
    return NULL;
}

const tsl_usd_property *tsl_usd_find(const tsl_usd_layer *layer, const tsl_usd_prim *prim,
                                     const char *name) {
    return find(layer, prim, (tsl_word){name, strlen(name)}, "");
}

static tsl_scanner scan(tsl_word value) {
    return (tsl_scanner){NULL, value.text, value.text + value.length};
}

tsl_word tsl_usd_token(const tsl_usd_layer *layer, const tsl_usd_prim *prim, const char *name,
                       const char *fallback) {
    const tsl_usd_property *property = tsl_usd_find(layer, prim, name);
    if (!property || !property->value.length) return (tsl_word){fallback, strlen(fallback)};
    tsl_scanner text = scan(property->value);
    tsl_word token = tsl_usd_take_string(&text);
    return token.text ? token : property->value;
}

static bool type_has(const tsl_usd_property *property, const char *part) {
    return tsl_find(property->type.text, property->type.length, part, strlen(part));
}

static bool is_single(const tsl_usd_property *property) {
    char last = property->type.text[property->type.length - 1];
    return type_has(property, "float") || type_has(property, "half") || last == 'f' || last == 'h';
}

static tsl_usd_numbers parse_numbers(tsl_scope *scope, const tsl_usd_layer *layer,
                                     const tsl_usd_property *property, tsl_word value,
                                     size_t components) {
    size_t most = 1, count = 0, in_tuple = 0;
    for (size_t i = 0; i < value.length; i++) most += value.text[i] == ',';
    double *values = TSL_NEW(scope, double, most);
    size_t arity = type_has(property, "matrix") ? 4 : components;
    bool single = is_single(property), separated = true, opened = false;
    tsl_scanner text = scan(value);
    for (; values && (tsl_usd_skip_space(&text), text.at < text.end);) {
        const char *start = text.at, *fault = NULL;
        if (*start == '(' || *start == ')') {
            if (*start == ')' && opened && in_tuple != arity) fault = "a tuple of the wrong size";
            opened = *text.at++ == '(', in_tuple = 0;
        } else if (*start == '[' || *start == ']' || *start == ',') {
            separated |= *text.at++ == ',';
        } else if (!tsl_scan_decimal(&text, &values[TSL_MIN(count, most - 1)]) ||
                   fabs(values[TSL_MIN(count, most - 1)]) > 3e38) {
            fault = "something that is not a finite number";
        } else if (!separated || (!opened && components > 1)) {
            fault = "a number without its comma or brackets";
        } else {
            if (single) values[count] = (float)values[count];
            count++, in_tuple++, separated = false;
        }
        if (fault) {
            tsl_usd_fail(scope->context, layer, start,
                         "'%.*s' has %s, at '%.*s'; repair it and export again", NAME_OF(property),
                         fault, (int)TSL_MIN(text.end - start, 16), start);
            return (tsl_usd_numbers){0};
        }
    }
    return (tsl_usd_numbers){values, count / components};
}

// Along the great circle, as USD turns between two orientations.
static void arc_weights(const double *from, const double *to, double t, double weights[2]) {
    double cosine = 0;
    for (int i = 0; i < 4; i++) cosine += from[i] * to[i];
    double sine = sqrt(TSL_MAX(1 - cosine * cosine, 0)), angle = tsl_atan2(sine, fabs(cosine));
    if (sine > 1e-6)
        weights[0] = tsl_sin((1 - t) * angle) / sine, weights[1] = tsl_sin(t * angle) / sine;
    if (cosine < 0) weights[1] = -weights[1];
}

tsl_usd_numbers tsl_usd_read(tsl_scope *scope, const tsl_usd_layer *layer,
                             const tsl_usd_property *property, size_t components, double time) {
    if (!property) return (tsl_usd_numbers){0};
    if (!property->sample_count)
        return parse_numbers(scope, layer, property, property->value, components);
    const tsl_usd_sample *sample = layer->samples + property->first_sample,
                         *last = sample + property->sample_count - 1;
    while (sample < last && sample[1].time <= time) sample++;
    tsl_usd_numbers from = parse_numbers(scope, layer, property, sample->value, components);
    if (sample == last || time <= sample->time || tsl_usd_is(property->type, "int")) return from;
    tsl_usd_numbers to = parse_numbers(scope, layer, property, sample[1].value, components);
    if (to.count != from.count || !from.count) return from;
    double t = (time - sample->time) / (sample[1].time - sample->time), weights[] = {1 - t, t};
    if (components == 4 && type_has(property, "quat"))
        arc_weights(from.values, to.values, t, weights);
    for (size_t i = 0; i < from.count * components; i++)
        from.values[i] = from.values[i] * weights[0] + to.values[i] * weights[1];
    tsl_drop(scope, to.values);
    return from;
}

uint32_t *tsl_usd_indices(tsl_scope *scope, const tsl_usd_layer *layer,
                          const tsl_usd_property *property, size_t limit, double time) {
    tsl_usd_numbers numbers = tsl_usd_read(scope, layer, property, 1, time);
    uint32_t *indices = TSL_NEW(scope, uint32_t, numbers.count);
    for (size_t i = 0; indices && i < numbers.count; i++) {
        double value = numbers.values[i];
        if (value < 0 || value >= (double)limit || value != floor(value))
            return tsl_usd_fail(scope->context, layer, property->name.text,
                                "'%.*s' has %.10g, but takes whole numbers from 0 to below %zu; "
                                "export it again",
                                NAME_OF(property), value, limit),
                   NULL;
        indices[i] = (uint32_t)value;
    }
    return indices;
}

tsl_usd_numbers tsl_usd_primvar(tsl_scope *scope, const tsl_usd_layer *layer,
                                const tsl_usd_prim *prim, const tsl_usd_property *property,
                                size_t components, double time) {
    tsl_usd_numbers table = tsl_usd_read(scope, layer, property, components, time);
    size_t group = (size_t)TSL_MIN(TSL_MAX(property->element_size, 1), 4);
    table.count /= group;
    const tsl_usd_property *indexed = find(layer, prim, property->name, ":indices");
    if (!indexed || !table.count) return table;
    const uint32_t *indices = tsl_usd_indices(scope, layer, indexed, table.count, time);
    size_t count = tsl_block_size(indices) / sizeof *indices, size = components * group;
    double *values = TSL_NEW(scope, double, count *size);
    for (size_t i = 0; values && i < count; i++)
        memcpy(values + i * size, table.values + indices[i] * size, size * sizeof *values);
    return (tsl_usd_numbers){values, values ? count : 0};
}

static tsl_affine turn_about(int axis, double degrees) {
    tsl_affine turn = TSL_AFFINE_IDENTITY;
    double radians = fmod(degrees, 360) * (TSL_PI / 180);
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    turn.m[a][a] = turn.m[b][b] = tsl_cos(radians);
    turn.m[b][a] = tsl_sin(radians);
    turn.m[a][b] = -turn.m[b][a];
    return turn;
}

// `op` is like "xformOp:rotateXYZ:spin": a kind, then any axes, then a label.
static tsl_affine operation(tsl_scope *scope, const tsl_usd_layer *layer,
                            const tsl_usd_property *op, double time) {
    const char *start = op->name.text + TSL_MIN(op->name.length, strlen("xformOp:")),
               *end = op->name.text + op->name.length, *at = start;
    while (at < end && *at >= 'a' && *at <= 'z') at++;
    tsl_word kind = {start, (size_t)(at - start)};
    int axes[3] = {0, 1, 2};
    size_t count = 0;
    while (at < end && count < 3 && *at >= 'X' && *at <= 'Z') axes[count++] = *at++ - 'X';
    bool matrix = tsl_usd_is(kind, "transform"), orient = tsl_usd_is(kind, "orient");
    count = matrix ? 16 : orient ? 4 : count ? count : 3;
    tsl_usd_numbers numbers = tsl_usd_read(scope, layer, op, count, time);
    const double *v = numbers.values;
    tsl_affine map = TSL_AFFINE_IDENTITY;
    if (numbers.count != 1) {
        tsl_usd_fail(scope->context, layer, start, "'%.*s' needs %zu numbers", NAME_OF(op), count);
    } else if (matrix) {
        for (int i = 0; i < 12; i++) map.m[i % 3][i / 3] = v[i / 3 * 4 + i % 3];
    } else if (orient) {
        tsl_quat turn = {(float)v[1], (float)v[2], (float)v[3], (float)v[0]};
        map = tsl_affine_from_pose((tsl_pose){.rotation = quat_unit(turn)});
    } else if (tsl_usd_is(kind, "translate") || tsl_usd_is(kind, "scale")) {
        for (size_t i = 0; i < count; i++) map.m[axes[i]][*start == 't' ? 3 : axes[i]] = v[i];
    } else if (tsl_usd_is(kind, "rotate")) {
        for (size_t i = 0; i < count; i++) { // the angles are in the order X, Y, Z whatever the op
            tsl_affine turn = turn_about(axes[i], v[count == 3 ? (size_t)axes[i] : i]);
            map = tsl_affine_mul(&turn, &map);
        }
    } else {
        tsl_usd_fail(scope->context, layer, start, "'%.*s' is no known transform", NAME_OF(op));
    }
    return map;
}

tsl_affine tsl_usd_transform(tsl_context *context, const tsl_usd_layer *layer,
                             const tsl_usd_prim *prim, double time) {
    TSL_SCOPE(scope, context);
    tsl_affine world = prim->parent == TSL_NONE
                           ? TSL_AFFINE_IDENTITY
                           : tsl_usd_transform(context, layer, &layer->prims[prim->parent], time);
    const tsl_usd_property *order = tsl_usd_find(layer, prim, "xformOpOrder");
    if (!order || !order->value.length) return world;
    for (tsl_scanner text = scan(order->value); text.at < text.end && !tsl_check(context);) {
        tsl_word name = tsl_usd_take_string(&text);
        if (!name.text) {
            text.at += text.at < text.end;
            continue;
        }
        if (tsl_usd_is(name, "!resetXformStack!")) world = TSL_AFFINE_IDENTITY;
        size_t mark = name.length > 8 && memcmp(name.text, "!invert!", 8) == 0 ? 8 : 0;
        const tsl_usd_property *op =
            find(layer, prim, (tsl_word){name.text + mark, name.length - mark}, "");
        if (!op) continue;
        tsl_affine map = operation(scope, layer, op, time);
        if (mark) map = tsl_affine_inverse(&map);
        world = tsl_affine_mul(&world, &map);
    }
    return world;
}
