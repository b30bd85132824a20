#include "groom/grow/patches.h"

static tsl_vec3 point_on(const tsl_scalp_triangle *facet, tsl_vec2 at) {
    return v3_madd(v3_madd(facet->a, facet->ab, at.x), facet->ac, at.y);
}

static tsl_scalp_patch run_of(const tsl_quilt *quilt, uint32_t first, uint32_t count,
                              double before) {
    tsl_scalp_patch made = {TSL_EMPTY_BOX, before, before, first, count, {{0, 0}, {1, 0}, {0, 1}}};
    for (uint32_t i = first; i < first + count; i++) {
        const tsl_scalp_triangle *facet = &quilt->facets[quilt->order[i].index];
        made.box = box_add(box_add(box_add(made.box, facet->a), v3_add(facet->a, facet->ab)),
                           v3_add(facet->a, facet->ac));
        quilt->ends[i] = made.after += facet->area;
    }
    return made;
}

tsl_scalp_patch tsl_whole_patch(tsl_scope *scope, const tsl_scalp *scalp, tsl_quilt *quilt) {
    quilt->facets = TSL_NEW(scope, tsl_scalp_triangle, scalp->count);
    quilt->order = TSL_NEW(scope, tsl_located, scalp->count);
    quilt->ends = TSL_NEW(scope, double, scalp->count);
    if (scope->context->status) return (tsl_scalp_patch){0};
    for (uint32_t i = 0; i < scalp->count; i++) {
        uint32_t triangle = scalp->triangles[i];
        tsl_vec3 a = tsl_mesh_corner(scalp->mesh, triangle, 0);
        quilt->facets[i] =
            (tsl_scalp_triangle){a, v3_sub(tsl_mesh_corner(scalp->mesh, triangle, 1), a),
                                 v3_sub(tsl_mesh_corner(scalp->mesh, triangle, 2), a),
                                 0.5f * v3_length(tsl_mesh_cross(scalp->mesh, triangle))};
        quilt->order[i] =
            (tsl_located){point_on(&quilt->facets[i], (tsl_vec2){1.f / 3, 1.f / 3}), i};
    }
    return run_of(quilt, 0, (uint32_t)scalp->count, 0);
}

static void halve_triangle(const tsl_scalp_triangle *facet, const tsl_scalp_patch *patch,
                           tsl_scalp_patch halves[2]) {
    tsl_vec3 points[3];
    for (int k = 0; k < 3; k++) points[k] = point_on(facet, patch->corners[k]);
    int apex = 0;
    float longest = 0;
    for (int k = 0; k < 3; k++) {
        float side = v3_distance(points[(k + 1) % 3], points[(k + 2) % 3]);
        if (side > longest) longest = side, apex = k;
    }
    tsl_vec2 one = patch->corners[(apex + 1) % 3], other = patch->corners[(apex + 2) % 3];
    tsl_vec2 middle = {(one.x + other.x) / 2, (one.y + other.y) / 2};
    tsl_box cut = box_add(box_add(TSL_EMPTY_BOX, points[apex]), point_on(facet, middle));
    for (int half = 0; half < 2; half++) {
        halves[half] = *patch;
        halves[half].corners[(apex + 2 - half) % 3] = middle;
        halves[half].box = box_add(cut, points[(apex + 1 + half) % 3]);
        halves[half].halves = 0;
    }
    halves[0].after = halves[1].before = (patch->before + patch->after) / 2;
}

void tsl_halve_patch(const tsl_quilt *quilt, const tsl_scalp_patch *patch,
                     tsl_scalp_patch halves[2]) {
    if (patch->count == 1) {
        halve_triangle(&quilt->facets[quilt->order[patch->first].index], patch, halves);
        return;
    }
    uint32_t split = patch->count / 2;
    tsl_divide(quilt->order + patch->first, patch->count, split);
    halves[0] = run_of(quilt, patch->first, split, patch->before);
    halves[0].after = TSL_MIN(halves[0].after, patch->after); // whatever the rounding
    halves[1] = run_of(quilt, patch->first + split, patch->count - split, halves[0].after);
    halves[1].after = patch->after;
}
