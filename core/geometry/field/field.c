// Fields are evaluated in the tiles of any pass, a TSL_WIDE_PASS included.
#include "geometry/field/curves.h"
#include "geometry/field/noise.h"
#include "geometry/strands/tile.h"

static void field_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_field *field = value;
    visit(field->data, user);
    visit(field->a, user);
    visit(field->b, user);
}

tsl_status tsl_field_new(tsl_context *context, const tsl_field *description, tsl_field **out) {
    TSL_SCOPE(scope, context);
    tsl_field *field = tsl_alloc_value(scope, sizeof *field, field_children);
    TSL_TRY(context->status);
    *field = *description;
    tsl_retain(field->data);
    field->terms = 1;
    field->per_point |= field->kind == TSL_FIELD_ALONG || field->kind == TSL_FIELD_ARC;
    const tsl_field *operands[] = {tsl_retain(field->a), tsl_retain(field->b)};
    for (int i = 0; i < 2 && operands[i]; i++) {
        field->terms += operands[i]->terms;
        field->per_point |= operands[i]->per_point;
    }
    if (field->terms > TSL_MAX_FIELD_TERMS)
        return tsl_fail(context, TSL_INVALID,
                        "a field has more than %d terms; store a part of it with paint",
                        TSL_MAX_FIELD_TERMS);
    return TSL_PUBLISH(context, out, field);
}

const tsl_field *tsl_field_constant(tsl_scope *scope, double value) {
    tsl_field *field = NULL;
    tsl_field_new(scope->context, &(tsl_field){TSL_FIELD_CONSTANT, .numbers = {value}}, &field);
    return tsl_hold(scope, field);
}

bool tsl_field_reads_arc(const tsl_field *field) {
    return field && (field->kind == TSL_FIELD_ALONG || field->kind == TSL_FIELD_ARC ||
                     field->kind == TSL_FIELD_LENGTH || tsl_field_reads_arc(field->a) ||
                     tsl_field_reads_arc(field->b));
}

tsl_status tsl_field_check(tsl_context *context, const tsl_field *field, const char *option,
                           const tsl_strands *hair) {
    if (!field) return TSL_OK;
    if (field->kind == TSL_FIELD_MAP && !tsl_attribute_data(hair, "root_uv", TSL_PER_STRAND, 2))
        return tsl_fail(context, TSL_INVALID,
                        "'%s' reads a map, but the roots have no UVs; export the mesh with UVs",
                        option);
    if (field->kind == TSL_FIELD_TANGENT && !hair->scalp)
        return tsl_fail(context, TSL_INVALID,
                        "'%s' reads a flow map, but the hair has no scalp; bind it to one", option);
    bool needs_attribute = (field->kind == TSL_FIELD_ATTRIBUTE && isnan(field->numbers[1])) ||
                           (field->kind == TSL_FIELD_RANDOM && field->name[0]);
    const tsl_attribute *attribute = tsl_attribute_find(hair, field->name);
    if (needs_attribute && !attribute)
        return tsl_fail(context, TSL_INVALID,
                        "'%s' reads the attribute '%s', which this hair does not have", option,
                        field->name);
    if (attribute && field->kind == TSL_FIELD_ATTRIBUTE &&
        field->numbers[0] >= attribute->components)
        return tsl_fail(context, TSL_INVALID, "'%s' reads past the %d components of '%s'", option,
                        attribute->components, field->name);
    if (field->kind == TSL_FIELD_VALUES && !tsl_attribute_find(hair, "probe") &&
        tsl_block_size(field->data) !=
            sizeof(float) * (field->per_point ? hair->point_count : hair->count))
        return tsl_fail(context, TSL_INVALID, "the values of '%s' were sampled on other hair",
                        option);
    TSL_TRY(tsl_field_check(context, field->a, option, hair));
    return tsl_field_check(context, field->b, option, hair);
}

// Where in an array of either domain each lane's value for a row is.
TSL_INLINE vi element(const tsl_tile *tile, bool per_point, size_t k) {
    vi at, row = vi_all((int32_t)k);
    memcpy(&at, per_point ? tile->first : tile->strand, sizeof at);
    return per_point ? at + vi_select(vi_less(row, tile->last), row, tile->last) : at;
}

TSL_INLINE vf3 relative_to(const tsl_tile *tile, const double *point, size_t k) {
    return vf3_add(tile->rest[k], vf3_all(d3_between((tsl_dvec3){point[0], point[1], point[2]},
                                                     tsl_at_rest(tile->hair)->origin)));
}

TSL_INLINE vf3 from_ball(const tsl_tile *tile, const double *ball, size_t k) {
    if (!ball[4]) return relative_to(tile, ball, k);
    tsl_dvec3 centre = {ball[0], ball[1], ball[2]};
    return vf3_add(tile->p[k], vf3_all(d3_between(centre, tile->hair->origin)));
}

static vf fractal_noise(const tsl_field *field, vf3 at) {
    vf sum = vf_all(0);
    float weight = 1, total = 0;
    at = vf3_times(at, (float)(1 / field->numbers[0]));
    for (int octave = 0; octave < (int)field->numbers[1]; octave++) {
        sum += noise_in_space(at, field->seed + (uint32_t)octave * 0x632be5abU).x * weight;
        total += weight;
        weight /= 2;
        at = vf3_times(at, 2);
    }
    return sum / total;
}

static vf read_map(const tsl_field *field, const tsl_tile *tile) {
    const tsl_vec2 *uvs = tsl_attribute_data(tile->hair, "root_uv", TSL_PER_STRAND, 2);
    int udim = (int)field->numbers[1] - 1001, row = udim / 10;
    vf values = vf_all(0);
    for (int lane = 0; lane < LANES; lane++) {
        tsl_vec2 uv = uvs[tile->strand[lane]], square = {floorf(uv.x), floorf(uv.y)};
        if (udim >= 0 && (square.x != (float)(udim % 10) || square.y != (float)row)) continue;
        values[lane] = tsl_image_sample(field->data, (tsl_vec2){uv.x - square.x, uv.y - square.y},
                                        (tsl_channel)field->numbers[0]) -
                       (float)field->numbers[2];
    }
    return values;
}

static vf read_panorama(const tsl_panorama *panorama, const tsl_tile *tile, size_t k) {
    vf3 at = vquat_rotate(vquat_all(quat_inverse(panorama->pose.rotation)),
                          relative_to(tile, &panorama->pose.origin.x, k));
    vf u = vf_atan2(at.x, at.z) / (2 * TSL_PIF) + 0.5f;
    vf v = (at.y - panorama->bottom) / (panorama->top - panorama->bottom);
    for (int lane = 0; lane < LANES; lane++)
        u[lane] = tsl_image_sample(panorama->image, (tsl_vec2){u[lane], v[lane]}, TSL_RED);
    return u;
}

static void read_attribute(const tsl_field *field, const tsl_tile *tile, size_t rows, vf *out) {
    const tsl_attribute *attribute = tsl_attribute_find(tile->hair, field->name);
    bool per_point = attribute && attribute->domain == TSL_PER_POINT;
    if (per_point && attribute->components == 1 && rows > 1) {
        tsl_tile_load(tile, attribute->data, 1, out);
    } else {
        for (size_t k = 0; k < rows; k++)
            out[k] = !attribute ? vf_all((float)field->numbers[1])
                                : vf_gather(attribute->data,
                                            element(tile, per_point, k) * attribute->components +
                                                (int)field->numbers[0]);
    }
    for (size_t k = 0; attribute && attribute->meaning == TSL_INDEX && k < rows; k++)
        out[k] = vf_from((vi)out[k]);
}

static vf read_values(const tsl_field *field, const tsl_tile *tile, size_t k) {
    const uint32_t *probes = tsl_attribute_data(tile->hair, "probe", TSL_PER_STRAND, 1);
    vi at = probes ? (vi)tsl_tile_indices(tile, probes) : element(tile, field->per_point, k);
    return vf_gather(field->data, at & vi_less(vi_all(-1), at) &
                                      vi_less(at, vi_all((int32_t)(tsl_block_size(field->data) /
                                                                   sizeof(float)))));
}

TSL_INLINE void ramp(const tsl_field *field, tsl_rows x, size_t rows, vf *y) {
    const tsl_vec2 *stops = field->data;
    bool eased = field->numbers[0];
    // Adding 0 times the input carries a NaN on to be reported.
    for (size_t k = 0; k < rows; k++) y[k] = stops[0].y + tsl_row(x, k) * 0;
    for (size_t i = 1; i < tsl_block_size(stops) / sizeof *stops; i++) {
        tsl_vec2 from = stops[i - 1], to = stops[i];
        float rate = 1 / maxf(to.x - from.x, 1e-20f);
        for (size_t k = 0; k < rows; k++) {
            vf t = vf_clamp((tsl_row(x, k) - from.x) * rate, 0, 1);
            y[k] = vf_select(vf_below(t, 1), y[k] + (eased ? vf_ease(t) : t) * (to.y - from.y),
                             to.y + y[k] * 0);
        }
    }
}

TSL_INLINE vf power(vf x, vf y) {
    vf size = vf_select(vf_above(vf_abs(x), 0), vf_exp(y * vf_log(vf_abs(x))),
                        vf_keep(~vf_above(y, 0), vf_all(1)));
    vi whole = vi_truncate(y), fractional = vf_above(vf_abs(y - vf_from(whole)), 0);
    return vf_select(vf_below(x, 0),
                     vf_select(fractional, vf_all(NAN), (vf)((vu)size | (vu)whole << 31)), size) +
           (x + y) * 0;
}

static vf read_strokes(const tsl_field *field, vf3 at) {
    const tsl_dab *dabs = field->data;
    vf value = vf_all((float)field->numbers[3]), nearest = vf_all(INFINITY);
    for (size_t i = 0; i < tsl_block_size(dabs) / sizeof *dabs; i++) {
        tsl_vec3 step = v3_sub(dabs[i && !dabs[i - 1].last ? i - 1 : i].position, dabs[i].position);
        vf3 gap = vf3_sub(at, vf3_all(dabs[i].position));
        vf t = vf_clamp(vf3_dot(gap, vf3_all(step)) / maxf(v3_dot(step, step), 1e-30f), 0, 1);
        gap = vf3_madd(gap, vf3_all(step), -t);
        nearest = vf_min(nearest, vf3_dot(gap, gap));
        if (!dabs[i].last) continue;
        // The inner half of the brush has its whole strength.
        vf weight = vf_smoothstep(2 - 2 * vf_sqrt(nearest) / dabs[i].radius) * dabs[i].strength;
        value += (dabs[i].value - value) * weight, nearest = vf_all(INFINITY);
    }
    return value;
}

TSL_INLINE tsl_rows operand(const tsl_field *field, const tsl_tile *tile, vf *scratch) {
    tsl_rows rows = {scratch, field->per_point};
    if (field->kind == TSL_FIELD_CONSTANT && !field->per_point)
        *scratch = vf_all((float)field->numbers[0]);
    else
        TSL_THIS_PATH(tsl_field_rows)(field, tile, scratch, &(tsl_rows){0});
    return rows;
}

#define EACH_ROW(value)                                    \
    for (size_t k = 0; k < rows; k++) result[k] = (value); \
    break

TSL_KERNEL(tsl_field_rows, const tsl_field *field, const tsl_tile *tile, vf *scratch,
           tsl_rows *out) {
    size_t rows = field->per_point ? tile->rows : 1;
    vf *result = scratch;
    tsl_rows a = {0}, b = {0};
    if (field->a) a = operand(field->a, tile, scratch + tile->rows);
    if (field->a && field->b)
        b = operand(field->b, tile, scratch + (1 + field->a->terms) * tile->rows);
    const double *n = field->numbers, zero[3] = {0};
    *out = (tsl_rows){result, field->per_point};
    switch (field->kind) {
    case TSL_FIELD_CONSTANT: EACH_ROW(vf_all((float)n[0]));
    case TSL_FIELD_ALONG: EACH_ROW(tile->arc[k] / vf_at_least(tile->arc[rows - 1], 1e-20f));
    case TSL_FIELD_ARC: EACH_ROW(tile->arc[k]);
    case TSL_FIELD_RANDOM: {
        const uint32_t *keys =
            field->name[0] ? tsl_attribute_data(tile->hair, field->name, TSL_PER_STRAND, 1) : NULL;
        EACH_ROW(vf_random(field->seed, tsl_tile_indices(tile, keys ? keys : tile->hair->ids)));
    }
    case TSL_FIELD_NOISE: EACH_ROW(fractal_noise(field, relative_to(tile, zero, k)));
    case TSL_FIELD_PLANE:
        EACH_ROW(
            vf3_dot(relative_to(tile, n, k), vf3_all(v3((float)n[3], (float)n[4], (float)n[5]))));
    case TSL_FIELD_BALL:
        EACH_ROW(vf_smoothstep(1 - vf3_length(from_ball(tile, n, k)) / (float)n[3]));
    case TSL_FIELD_STROKES: EACH_ROW(read_strokes(field, relative_to(tile, n, k)));
    case TSL_FIELD_LENGTH: EACH_ROW(tile->arc[tile->rows - 1]);
    case TSL_FIELD_CURVES: {
        const tsl_strands *curves = tsl_at_rest(field->data);
        EACH_ROW(tsl_read_curves(curves, (int)n[0], relative_to(tile, &curves->origin.x, k)));
    }
    case TSL_FIELD_TANGENT: EACH_ROW(tsl_read_uv_tangent(tile, (int)n[0], (int)n[1]));
    case TSL_FIELD_MAP: EACH_ROW(read_map(field, tile));
    case TSL_FIELD_PANORAMA: EACH_ROW(read_panorama(field->data, tile, k));
    case TSL_FIELD_ATTRIBUTE: read_attribute(field, tile, rows, result); break;
    case TSL_FIELD_VALUES: EACH_ROW(read_values(field, tile, k));
    case TSL_FIELD_RAMP: ramp(field, a, rows, result); break;
    case TSL_FIELD_ADD: EACH_ROW(tsl_row(a, k) + tsl_row(b, k));
    case TSL_FIELD_SUBTRACT: EACH_ROW(tsl_row(a, k) - tsl_row(b, k));
    case TSL_FIELD_MULTIPLY: EACH_ROW(tsl_row(a, k) * tsl_row(b, k));
    case TSL_FIELD_DIVIDE: EACH_ROW(tsl_row(a, k) / tsl_row(b, k));
    case TSL_FIELD_POWER: EACH_ROW(power(tsl_row(a, k), tsl_row(b, k)));
    // Adding 0 times each operand carries a NaN or infinity on to be reported.
    case TSL_FIELD_MIN:
        EACH_ROW(vf_min(tsl_row(a, k), tsl_row(b, k)) + (tsl_row(a, k) + tsl_row(b, k)) * 0);
    case TSL_FIELD_MAX:
        EACH_ROW(vf_max(tsl_row(a, k), tsl_row(b, k)) + (tsl_row(a, k) + tsl_row(b, k)) * 0);
    }
}
