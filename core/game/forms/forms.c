#include "game/forms/forms.h"

#include "game/cards/volume.h"
#include "geometry/strands/resample.h"

static const float LOW = 1.45f; // times as far from the middle of the head as its root

// Whether the roots cover the top of a head, as those of a beard, brows or a coat do not.
static bool is_on_head(const tsl_strands *hair, const uint32_t *sample, size_t count,
                       tsl_cranium head) {
    tsl_vec3 middle = {0};
    float astray = 0;
    for (size_t i = 0; i < count; i++) {
        tsl_vec3 out = v3_scale(v3_sub(tsl_root(hair, sample[i]), head.centre), 1 / head.radius);
        middle = v3_madd(middle, out, 1 / (float)count),
        astray += fabsf(v3_length(out) - 1.1f) > 0.45f;
    }
    return middle.y > 0.1f && v3_length(middle) < 0.85f && astray < 0.05f * (float)count;
}

// Marks as pile the hair outside ropes that is shorter than `stubble`, or coils within `coils`, in
// radii of the head. Returns its share.
static double mark_pile(const tsl_strands *hair, tsl_forms *forms, float stubble, float coils,
                        float *arc) {
    float head = forms->cranium.radius;
    size_t count = 0;
    for (size_t i = 0; i < hair->count; i++) {
        struct tsl_strand_form *own = &forms->strands[i];
        const tsl_vec3 *points = hair->positions + hair->offsets[i];
        if (!own->rope) own->joins = (uint32_t)tsl_points_in(hair, i) - 1;
        float chord = v3_distance(points[0], points[own->joins]);
        own->pile = chord < stubble * head;
        if (!own->pile && chord < coils * head)
            tsl_strand_arcs(hair, i, arc), own->pile = arc[own->joins] > 1.3f * chord;
        // Hair that is drawn over the scalp into a rope lies as low.
        float skin = stubble > 0 && own->rope ? v3_distance(points[0], forms->cranium.centre) : 0;
        own->pile |= v3_distance(points[own->joins], forms->cranium.centre) < LOW * skin &&
                     v3_distance(points[own->joins / 2], forms->cranium.centre) < LOW * skin;
        count += own->pile;
    }
    return forms->pile = (double)count / (double)hair->count;
}

static void forms_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_forms *forms = value;
    visit(forms->ropes, user), visit(forms->strands, user), visit(forms->sample, user);
}

tsl_status tsl_forms_find(tsl_context *context, const tsl_strands *hair,
                          const tsl_forms_options *options, tsl_forms **out) {
    TSL_SCOPE(scope, context);
    tsl_forms *forms = tsl_alloc_value(scope, sizeof *forms, forms_children);
    uint32_t *sample = TSL_NEW(scope, uint32_t, hair->count);
    float *arc = TSL_NEW(scope, float, hair->most_points);
    TSL_TRY(context->status);
    TSL_SET(forms->sample, sample);
    TSL_SET(forms->ropes, TSL_ZEROED(scope, tsl_rope_axis, TSL_MOST_ROPES));
    TSL_SET(forms->strands, TSL_ZEROED(scope, struct tsl_strand_form, hair->count));
    if (!hair->count || context->status) return TSL_PUBLISH(context, out, forms);
    // A large prime stride spreads every prefix of the sample over the whole groom.
    for (uint64_t i = 0; i < hair->count; i++)
        sample[i] = (uint32_t)(i * 2654435761U % hair->count);
    size_t few = TSL_MIN(hair->count, 500);
    forms->cranium = tsl_volume_of(scope, hair, sample, few, NULL).cranium;
    float stubble = options->stubble, coils = options->coils;
    if ((forms->chunked = options->chunks))
        tsl_cut_chunks(scope, hair, options->chunks, forms);
    else if (mark_pile(hair, forms, stubble, coils, arc) < 0.8 && options->weave > 0)
        tsl_find_ropes(scope, hair, options->weave, forms);
    if (!options->anywhere && !is_on_head(hair, sample, few, forms->cranium)) stubble = coils = 0;
    // A little other hair is taken as pile, and a little pile is left to the strips.
    double share = mark_pile(hair, forms, stubble, coils, arc);
    if (share > 0.85) {
        if (mark_pile(hair, forms, 3 * stubble, 3 * coils, arc) > 0.97 && forms->rope_count - 1 > 2)
            mark_pile(hair, forms, INFINITY, 0, arc);
    } else if (mark_pile(hair, forms, stubble, 0, arc) < 0.3) {
        mark_pile(hair, forms, 0, 0, arc);
    }
    for (size_t r = 0; r < forms->rope_count; r++)
        forms->rope_area += tsl_rope_area(&forms->ropes[r]);
    for (size_t i = 0; i < hair->count; i++) {
        struct tsl_strand_form own = forms->strands[i];
        tsl_vec3 last = hair->positions[hair->offsets[i] + own.joins];
        double reach =
            v3_distance(tsl_root(hair, i), last) / forms->cranium.radius / (double)hair->count;
        *(own.pile ? &forms->pile_reach : &forms->loose_reach) += reach;
        forms->tied += (own.rope && !own.pile) / (double)hair->count;
    }
    return TSL_PUBLISH(context, out, forms);
}

tsl_status tsl_forms_rest(tsl_context *context, const tsl_strands *hair, const tsl_forms *forms,
                          tsl_strands **out) {
    TSL_SCOPE(scope, context);
    float *scales = TSL_NEW(scope, float, hair->count),
          *arc = TSL_NEW(scope, float, hair->most_points);
    TSL_TRY(context->status);
    for (uint32_t i = 0; i < hair->count; i++) {
        struct tsl_strand_form own = forms->strands[i];
        float end = own.rope ? 0.5f * forms->ropes[own.rope - 1].radius : INFINITY;
        float length = tsl_strand_arcs(hair, i, arc) + 1e-9f;
        scales[i] = own.pile || !own.joins ? 0 : minf((arc[own.joins] + end) / length, 1);
    }
    return tsl_strands_scale(context, hair, scales, out);
}
