#include "io/alembic/curves.h"

#include "geometry/strands/join.h"
#include "geometry/strands/nurbs.h"
#include "geometry/strands/spline.h"
#include "io/alembic/sample.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

// Leaves room for what binding and grooming add.
enum { MOST_ATTRIBUTES = TSL_MAX_ATTRIBUTES - 8 };

// The first three bytes of curveBasisAndType.
enum { CUBIC, LINEAR, ANY_ORDER };
enum { NO_BASIS, BEZIER, BSPLINE, CATMULL_ROM };

typedef struct curves {
    tsl_abc abc;
    const tsl_abc_property *geom;
    tsl_affine world;
    tsl_abc_numbers sizes; // of every curve, even those with no points
    tsl_strands *controls, *hair;
    tsl_spline spline;
    tsl_list varying; // column: those that wait until the curves have been evaluated
} curves;

// A parameter on its way to being an attribute.
typedef struct column {
    tsl_abc_parameter from;
    tsl_attribute to;
    bool at_root; // only one value for each strand is kept
} column;

static const struct known {
    const char *theirs, *ours;
    tsl_meaning meaning;
    int components;
    bool at_root;
} KNOWN[] = {
    // The first that a file has stands for the attribute.
    {"groom_width", "width", TSL_LENGTH, 1},
    {"width", "width", TSL_LENGTH, 1},
    {"groom_root_uv", "root_uv", TSL_SCALAR, 2, true},
    {"uv", "root_uv", TSL_SCALAR, 2, true},
    {"groom_color", "color", TSL_SCALAR, 3},
    {"Cd", "color", TSL_SCALAR, 3},
    {"color", "color", TSL_SCALAR, 3},
    {"groom_id", "groom_id", TSL_INDEX, 1, true},
    {"groom_group_id", "group", TSL_INDEX, 1, true},
    {"groom_guide", "guide", TSL_INDEX, 1, true},
    {"nearest_guide", "guide", TSL_INDEX, 1, true},
    {"groom_clumpid", "clump", TSL_INDEX, 1, true},
    {".velocities", "velocity", TSL_VECTOR, 3},
};

static const tsl_abc_property *find(const curves *it, const char *name) {
    return tsl_abc_find(it->abc.index, it->geom, name);
}

static tsl_strands *read_controls(curves *it) {
    const tsl_abc *abc = &it->abc;
    it->sizes = tsl_abc_held(abc, find(it, "nVertices"));
    tsl_abc_numbers places = tsl_abc_blended(abc, find(it, "P"));
    uint32_t *counts = TSL_NEW(abc->scope, uint32_t, it->sizes.count);
    if (!counts) return NULL;
    size_t count = 0, total = 0;
    for (size_t i = 0; i < it->sizes.count; i++) {
        double size = it->sizes.values[i];
        if (!(size >= 0 && size <= TSL_MAX_POINTS && size == floor(size)))
            return tsl_abc_fail(abc, "curve %zu has %.0f points, and the limit is %d", i + 1, size,
                                TSL_MAX_POINTS),
                   NULL;
        if (size > 0) total += counts[count++] = (uint32_t)size;
    }
    if (total * 3 != places.count)
        return tsl_abc_fail(abc, "its curves need %zu points, but it has %zu; export it again",
                            total, places.count / 3),
               NULL;
    tsl_dvec3 *points = (tsl_dvec3 *)places.values;
    for (size_t i = 0; i < total; i++) points[i] = tsl_affine_point(&it->world, points[i]);
    tsl_strands *controls =
        count ? tsl_strands_from_points(abc->scope, count, counts, points) : NULL;
    tsl_drop(abc->scope, points);
    return controls;
}

// Converts one element into the world, for `hair`.
static void store(const curves *it, const tsl_strands *hair, const tsl_attribute *to, double scale,
                  const double *from, float *out) {
    if (to->meaning == TSL_POINT || to->meaning == TSL_VECTOR) {
        tsl_vec3 moved =
            to->meaning == TSL_POINT
                ? d3_between(hair->origin, tsl_affine_point(&it->world, *(const tsl_dvec3 *)from))
                : tsl_affine_vector(&it->world, v3((float)from[0], (float)from[1], (float)from[2]));
        memcpy(out, &moved, sizeof moved);
        return;
    }
    for (int k = 0; k < to->components; k++)
        if (to->meaning == TSL_INDEX)
            ((uint32_t *)out)[k] = (uint32_t)(int64_t)from[k];
        else
            out[k] = (float)(to->meaning == TSL_LENGTH ? from[k] * scale : from[k]);
}

static float *add(curves *it, tsl_strands *hair, const column *c, tsl_domain domain) {
    return tsl_attribute_add(it->abc.scope, hair, c->to.name, domain, c->to.meaning,
                             c->to.components);
}

// For a constant, a value for each curve, or one for each control point.
static void add_plain(curves *it, const column *c, bool by_point) {
    tsl_strands *hair = it->controls;
    bool per_point = by_point && !c->at_root;
    float *out = add(it, hair, c, per_point ? TSL_PER_POINT : TSL_PER_STRAND);
    double scale = tsl_affine_scale(&it->world);
    for (size_t i = 0, curve = 0; out && i < (per_point ? hair->point_count : hair->count);
         i++, curve++) {
        while (!by_point && it->sizes.values[curve] == 0) curve++;
        size_t from = per_point ? i : by_point ? hair->offsets[i] : c->from.count == 1 ? 0 : curve;
        store(it, hair, &c->to, scale, c->from.values + from * c->from.components,
              out + i * (size_t)c->to.components);
    }
}

// The values that "varying" data has on one curve: one at each end of each cubic segment.
static size_t varying_in(const curves *it, size_t strand) {
    size_t controls = tsl_points_in(it->controls, strand);
    bool open = it->spline.wrap != TSL_PERIODIC;
    if (it->spline.basis == TSL_BEZIER) return TSL_MAX(controls / 3 + open, 1);
    return open && controls >= 4 ? controls - 2 : controls;
}

static void add_varying(curves *it, const column *c) {
    size_t total = 0, size = c->from.components;
    for (size_t i = 0; i < it->controls->count; i++) total += varying_in(it, i);
    if (total != c->from.count) {
        tsl_warn(it->abc.scope->context,
                 "leaving out '%s', whose %zu values fit neither the curves nor their points",
                 c->to.name, c->from.count);
        return;
    }
    float *out = add(it, it->hair, c, c->at_root ? TSL_PER_STRAND : TSL_PER_POINT);
    double scale = tsl_affine_scale(&it->world);
    const double *from = c->from.values;
    for (size_t i = 0; out && i < it->hair->count; from += size * varying_in(it, i++)) {
        size_t values = varying_in(it, i), points = c->at_root ? 1 : tsl_points_in(it->hair, i);
        size_t segments = values - (it->spline.wrap != TSL_PERIODIC);
        for (size_t k = 0; k < points; k++, out += c->to.components) {
            double at = k ? (double)(k * segments) / (double)(points - 1) : 0, mixed[4];
            const double *a = from + (size_t)at % values * size,
                         *b = from + ((size_t)at + 1) % values * size;
            for (size_t j = 0; j < size; j++)
                mixed[j] =
                    c->to.meaning == TSL_INDEX ? a[j] : a[j] + (b[j] - a[j]) * (at - floor(at));
            store(it, it->hair, &c->to, scale, mixed, out);
        }
    }
}

static void add_column(curves *it, const tsl_abc_property *property, column c) {
    tsl_context *context = it->abc.scope->context;
    if (!c.from.count || c.from.components > 4 || c.from.components < (size_t)c.to.components)
        return;
    for (size_t i = 0; i < c.from.count * c.from.components; i++)
        if (!(fabs(c.from.values[i]) < 1e12)) {
            tsl_warn(context, "leaving out '%s', whose value %zu is not finite", c.to.name,
                     i / c.from.components + 1);
            return;
        }
    if (it->controls->attribute_count + it->varying.count >= MOST_ATTRIBUTES) {
        tsl_warn(context, "leaving out '%s': %d attributes are the limit", c.to.name,
                 MOST_ATTRIBUTES);
        return;
    }
    bool by_curve = c.from.count == it->sizes.count,
         by_point = c.from.count == it->controls->point_count;
    if (by_curve && by_point)
        by_point = !tsl_abc_says(it->abc.index, property->metadata, "geoScope=uni");
    if (by_point || by_curve || c.from.count == 1) {
        add_plain(it, &c, by_point);
        tsl_drop(it->abc.scope, c.from.values);
    } else {
        TSL_PUSH(it->abc.scope, &it->varying, column, c);
    }
}

static bool is_taken(const curves *it, const char *name) {
    for (size_t i = 0; i < it->varying.count; i++)
        if (strcmp(((const column *)it->varying.items)[i].to.name, name) == 0) return true;
    return tsl_attribute_find(it->controls, name) != NULL;
}

static void add_unknown(curves *it, const tsl_abc_property *property) {
    const tsl_abc_index *index = it->abc.index;
    column c = {0};
    const char *name = index->text + property->name;
    snprintf(c.to.name, sizeof c.to.name, "%s%.62s", isdigit((unsigned char)*name) ? "_" : "",
             name);
    for (char *at = c.to.name; *at; at++)
        if (*at & 0x80 || !isalnum(*at)) *at = '_';
    // The core gives these names a meaning that a stranger's values would not have.
    static const char *const reserved[] = {"", "root_triangle", "root_coords", "probe"};
    for (size_t i = 0; i < TSL_COUNT(reserved); i++)
        if (strcmp(c.to.name, reserved[i]) == 0) return;
    for (size_t i = 0; i < TSL_COUNT(KNOWN); i++)
        if (strcmp(c.to.name, KNOWN[i].theirs) == 0) return;
    if (is_taken(it, c.to.name)) return;
    c.from = tsl_abc_parameter_read(&it->abc, property, true);
    c.to.components = (int)c.from.components;
    uint32_t says = property->metadata;
    bool three = c.from.components == 3;
    c.to.meaning = c.from.whole                                                 ? TSL_INDEX
                   : tsl_abc_says(index, says, "tousleMeaning=length")          ? TSL_LENGTH
                   : three && tsl_abc_says(index, says, "interpretation=point") ? TSL_POINT
                   : three && (tsl_abc_says(index, says, "interpretation=vector") ||
                               tsl_abc_says(index, says, "interpretation=normal"))
                       ? TSL_VECTOR
                       : TSL_SCALAR;
    add_column(it, property, c);
}

static void read_attributes(curves *it) {
    const tsl_abc_index *index = it->abc.index;
    const tsl_abc_property *extra = find(it, ".arbGeomParams");
    const tsl_abc_property *homes[] = {it->geom, find(it, ".userProperties"), extra};
    for (const struct known *known = KNOWN; known < KNOWN + TSL_COUNT(KNOWN); known++)
        for (size_t i = 0; i < TSL_COUNT(homes) && !is_taken(it, known->ours); i++) {
            const tsl_abc_property *property = tsl_abc_find(index, homes[i], known->theirs);
            column c = {tsl_abc_parameter_read(&it->abc, property, true),
                        {.meaning = known->meaning, .components = known->components},
                        known->at_root};
            snprintf(c.to.name, sizeof c.to.name, "%s", known->ours);
            add_column(it, property, c);
        }
    for (uint32_t i = 0; extra && i < extra->children && !tsl_check(it->abc.scope->context); i++)
        add_unknown(it, &index->properties[extra->first_child + i]);
}

// Maya stores a closed curve with its first control points repeated at the end.
static bool overlaps(const tsl_strands *controls) {
    for (size_t i = 0; i < controls->count; i++)
        if (tsl_points_in(controls, i) < 6 ||
            memcmp(controls->positions + controls->offsets[i],
                   controls->positions + controls->offsets[i + 1] - 3, 3 * sizeof(tsl_vec3)) != 0)
            return false;
    return true;
}

// Catmull-Rom hair that repeats its roots was made for programs that skip the end points.
static bool repeats_roots(const tsl_strands *controls) {
    for (size_t i = 0; i < controls->count; i++)
        if (tsl_points_in(controls, i) < 4 ||
            v3_distance(tsl_root(controls, i), controls->positions[controls->offsets[i] + 1]) > 0)
            return false;
    return true;
}

static tsl_nurbs read_nurbs(curves *it, bool any_order) {
    const tsl_abc *abc = &it->abc;
    const tsl_strands *controls = it->controls;
    tsl_abc_numbers listed = tsl_abc_held(abc, any_order ? find(it, ".orders") : NULL);
    tsl_abc_numbers knots = tsl_abc_held(abc, find(it, ".knots")),
                    weights = tsl_abc_held(abc, find(it, "w"));
    uint8_t *orders = TSL_NEW(abc->scope, uint8_t, controls->count);
    size_t needed = controls->point_count;
    for (size_t i = 0; orders && i < controls->count; i++) {
        double order = listed.count == controls->count ? listed.values[i] : 4;
        if (!(order >= 2 && order <= TSL_MAX_NURBS_ORDER))
            return tsl_abc_fail(abc, "curve %zu has order %g, and 2 to %d can be read", i + 1,
                                order, TSL_MAX_NURBS_ORDER),
                   (tsl_nurbs){0};
        needed += orders[i] = (uint8_t)TSL_MIN((size_t)order, tsl_points_in(controls, i));
    }
    if (knots.count && knots.count != needed)
        tsl_warn(abc->scope->context, "spacing knots evenly: the curves have %zu but need %zu",
                 knots.count, needed);
    return (tsl_nurbs){orders, knots.count == needed ? knots.values : NULL,
                       weights.count == controls->point_count ? weights.values : NULL};
}

static tsl_strands *evaluate(curves *it) {
    tsl_scope *scope = it->abc.scope;
    tsl_abc_numbers form = tsl_abc_held(&it->abc, find(it, "curveBasisAndType"));
    double unstated[] = {LINEAR, 0, NO_BASIS};
    if (form.count < 3) form = (tsl_abc_numbers){unstated};
    double type = form.values[0], basis = type == ANY_ORDER ? BSPLINE : form.values[2];
    it->spline.wrap = form.values[1] != 0 ? TSL_PERIODIC : TSL_OPEN;
    it->spline.basis = type == LINEAR         ? TSL_LINEAR
                       : basis == BEZIER      ? TSL_BEZIER
                       : basis == CATMULL_ROM ? TSL_CATMULL_ROM
                                              : TSL_BSPLINE;
    if (type != LINEAR && basis > CATMULL_ROM)
        return tsl_abc_fail(&it->abc, "has Hermite or power curves; export them as B-splines"),
               NULL;
    tsl_spline spline = it->spline;
    if (spline.basis == TSL_BSPLINE) {
        tsl_nurbs nurbs = read_nurbs(it, type == ANY_ORDER);
        if (scope->context->status) return NULL;
        if (nurbs.knots || spline.wrap == TSL_OPEN)
            return tsl_nurbs_evaluate(scope, it->controls, nurbs);
        if (overlaps(it->controls)) spline.wrap = TSL_OPEN;
    } else if (spline.basis == TSL_CATMULL_ROM && spline.wrap == TSL_OPEN &&
               !repeats_roots(it->controls)) {
        spline.wrap = TSL_PINNED;
    }
    return tsl_spline_evaluate(scope, it->controls, spline);
}

// `*out` stays NULL for an object with no curves.
static tsl_status read_object(tsl_abc abc, const tsl_abc_property *geom, tsl_strands **out) {
    tsl_context *context = abc.scope->context;
    TSL_SCOPE(scope, context);
    abc.scope = scope;
    curves it = {abc, geom, tsl_abc_placement(&abc, abc.object)};
    if (!(it.controls = read_controls(&it))) return context->status;
    read_attributes(&it);
    if (context->status || !(it.hair = evaluate(&it))) return context->status;
    for (size_t i = 0; i < it.varying.count; i++) add_varying(&it, (column *)it.varying.items + i);
    const uint32_t *ids = tsl_attribute_data(it.hair, "groom_id", TSL_PER_STRAND, 1);
    if (ids) TSL_SET(it.hair->ids, ids);
    tsl_attribute_remove(it.hair, "groom_id");
    tsl_strands_ensure_ids(scope, it.hair);
    return TSL_PUBLISH(context, out, it.hair);
}

tsl_status tsl_abc_read_hair(tsl_context *context, const tsl_abc_index *index,
                             const tsl_source *source, double seconds, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_abc abc = {index, source, scope, seconds};
    const uint32_t *order = tsl_abc_order(&abc);
    tsl_strands **parts = TSL_ZEROED(scope, tsl_strands *, index->object_count);
    size_t count = 0;
    for (size_t i = 0; i < index->object_count && !context->status; i++) {
        const tsl_abc_property *geom =
            tsl_abc_schema(index, abc.object = order[i], "AbcGeom_Curve", ".geom");
        if (geom && !read_object(abc, geom, &parts[count]) && parts[count])
            tsl_hold(scope, parts[count++]);
    }
    if (!count)
        return TSL_FAIL_MISSING(context,
                                "has no curves; if it holds faces, read it with tousle.mesh");
    for (size_t i = 0; count > 1 && i < count; i++) {
        if (tsl_attribute_find(parts[i], "group")) continue;
        uint32_t *groups =
            tsl_attribute_add(scope, parts[i], "group", TSL_PER_STRAND, TSL_INDEX, 1);
        for (size_t k = 0; groups && k < parts[i]->count; k++) groups[k] = (uint32_t)i;
    }
    TSL_TRY(context->status);
    tsl_strands *hair = NULL;
    TSL_TRY(tsl_strands_join(context, (const tsl_strands *const *)parts, count, &hair));
    tsl_hold(scope, hair);
    TSL_TRY(context->status);
    TSL_TRY(tsl_strands_validate(context, hair));
    return TSL_PUBLISH(context, out, hair);
}
