#include "groom/grow/scatter.h"

#include "base/sort.h"
#include "groom/grow/poisson.h"

enum { MOST_TRIES = 12, PLAIN_IDS = 1 << 30 };

// Density times the scalp's weight at each of some roots. `*weight` gets the weight alone.
static float *sample_density(tsl_scope *scope, const tsl_scalp *scalp, const tsl_field *density,
                             const tsl_strands *roots, const float **weight) {
    *weight = tsl_field_sample(scope, scalp->weight, "mask", roots, TSL_PER_STRAND);
    float *values = tsl_field_sample(scope, density, "density", roots, TSL_PER_STRAND);
    for (size_t i = 0; values && i < roots->count; i++)
        values[i] = maxf(values[i], 0) * maxf((*weight)[i], 0);
    return values;
}

typedef struct choice {
    const tsl_dart *darts;
    const float *weight;
    uint64_t *ranked; // keyed darts, best first
    size_t count;
} choice;

// The darts whose rank over their density is under `level`.
static choice choose(tsl_scope *scope, const tsl_scalp *scalp, const tsl_scatter_options *options,
                     const tsl_strands *probes, const float *at_probes, double level) {
    choice made = {0};
    float *wanted = TSL_NEW(scope, float, probes->count);
    if (!wanted) return made;
    for (size_t i = 0; i < probes->count; i++) wanted[i] = (float)(at_probes[i] * level);
    tsl_list darts = tsl_throw_darts(scope, scalp, probes, wanted, options->seed);
    made.darts = darts.items;
    bool even =
        scalp->weight->kind == TSL_FIELD_CONSTANT && options->density->kind == TSL_FIELD_CONSTANT;
    tsl_spot *spots = even ? NULL : TSL_NEW(scope, tsl_spot, darts.count);
    made.ranked = TSL_NEW(scope, uint64_t, 2 * darts.count);
    for (size_t i = 0; spots && i < darts.count; i++) spots[i] = made.darts[i].spot;
    // Constants read nothing from the roots but their number.
    const tsl_strands *all = even ? &(tsl_strands){darts.count}
                                  : tsl_scalp_roots(scope, scalp, spots, darts.count, true);
    const float *density =
        all ? sample_density(scope, scalp, options->density, all, &made.weight) : NULL;
    if (!density) return made;
    for (uint32_t i = 0; i < darts.count; i++)
        if (made.darts[i].rank < density[i] * level)
            made.ranked[made.count++] =
                tsl_keyed(tsl_float_key(made.darts[i].rank / density[i]), i);
    tsl_sort_keyed(made.ranked, made.ranked + made.count, made.count);

    return made;
}

// A dart's serial number is its id if that fits. Later ones are hashed, earlier ranks going first.
static void name_roots(tsl_scope *scope, choice made, tsl_strands *roots) {
    tsl_map taken = {0};
    for (uint32_t i = 0; i < roots->count; i++) {
        uint64_t serial = made.darts[(uint32_t)made.ranked[i]].serial;
        roots->ids[i] = (uint32_t)serial + 1;
        if (serial + 1 < PLAIN_IDS) continue;
        if (!taken.slots) taken = tsl_map_new(scope, roots->count);
        if (!taken.slots) return;
        do {
            serial = tsl_mix64(serial);
            roots->ids[i] = PLAIN_IDS + (uint32_t)(serial % PLAIN_IDS);
        } while (tsl_map_add(&taken, roots->ids[i], i) != i);
    }
}

tsl_status tsl_scatter(tsl_context *context, const tsl_scalp *scalp,
                       const tsl_scatter_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *probes;
    TSL_TRY(tsl_scalp_probes(context, scalp, &probes));
    if (!tsl_hold(scope, probes)) return context->status;
    const float *weight, *density = sample_density(scope, scalp, options->density, probes, &weight);
    TSL_TRY(context->status);
    double area = tsl_scalp_integrate(scalp, density);
    if (!(area > 1e-20))
        return tsl_fail(context, TSL_INVALID,
                        "the scalp is empty: its mask or the density is 0 everywhere; check the "
                        "map or field");
    double expected = options->per_area > 0 ? options->per_area * area : (double)options->count;
    TSL_TRY(tsl_memory_expect(context,
                              expected * (256 + (double)(sizeof(tsl_vec3) * options->points))));

    double level = options->per_area > 0 ? options->per_area
                                         : (1.02 * expected + 2 * sqrt(expected) + 4) / area;
    choice made = choose(scope, scalp, options, probes, density, level);
    size_t count = options->per_area > 0 ? made.count : options->count;
    for (int tries = 1; made.count < count && !context->status; tries++) {
        if (tries == MOST_TRIES)
            return tsl_fail(context, TSL_INVALID,
                            "the density is above 0 on too little of the scalp for %zu roots; "
                            "widen it",
                            count);
        made = choose(scope, scalp, options, probes, density, level *= 1.25);
    }

    tsl_spot *spots = TSL_NEW(scope, tsl_spot, count);
    TSL_TRY(context->status);
    for (size_t i = 0; i < count; i++) spots[i] = made.darts[(uint32_t)made.ranked[i]].spot;
    tsl_strands *roots = tsl_scalp_roots(scope, scalp, spots, count, false);
    float *inside = tsl_attribute_add(scope, roots, "scalp", TSL_PER_STRAND, TSL_SCALAR, 1);
    TSL_TRY(context->status);
    for (size_t i = 0; i < count; i++) inside[i] = made.weight[(uint32_t)made.ranked[i]];
    name_roots(scope, made, roots);
    roots->ranked = true;
    return TSL_PUBLISH(context, out, roots);
}
