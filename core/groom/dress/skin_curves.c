#include "geometry/mesh/surface.h"
#include "groom/dress/dress.h"

// In cranium radii: how far out a ray that missed the scalp starts, which is clear of the
// shoulders.
static const float FACE_REACH = 1.7f;

tsl_status tsl_skin_curves(tsl_context *context, const tsl_strands *curves,
                           const tsl_skin_curves_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_scalp *scalp = options->scalp;
    const tsl_mesh *mesh = scalp->mesh;
    TSL_TRY(tsl_mesh_index(context, mesh));
    const tsl_mesh *own = options->casts && scalp->count
                              ? tsl_mesh_for_search(scope, mesh, scalp->triangles, scalp->count)
                              : NULL;
    const tsl_vec3 *normals = tsl_mesh_normals(context, mesh);
    tsl_strands *laid = tsl_strands_edit(scope, curves);
    tsl_vec3 *outward = tsl_attribute_add(scope, laid, "skin_normal", TSL_PER_POINT, TSL_VECTOR, 3);
    TSL_TRY(context->status);
    if (own) TSL_TRY(tsl_mesh_index(context, own));
    tsl_vec3 shift = d3_between(mesh->pose.origin, curves->origin);
    tsl_vec3 centre = d3_between(mesh->pose.origin, options->centre);
    float far = v3_length(box_size(mesh->surface->box)), near = FACE_REACH * scalp->cranium.radius;
    for (size_t k = 0; k < curves->point_count; k++) {
        tsl_vec3 point = v3_add(curves->positions[k], shift);
        tsl_vec3 in = v3_unit(v3_sub(centre, point), v3(0, -1, 0));
        tsl_hit hit = {TSL_NONE};
        if (own) hit = tsl_mesh_cast(own, v3_madd(centre, in, -far), in, far);
        if (hit.triangle != TSL_NONE)
            hit.triangle = scalp->triangles[hit.triangle];
        else if (own)
            hit = tsl_mesh_cast(mesh, v3_madd(centre, in, -near), in, 0.75f * near);
        if (hit.triangle == TSL_NONE) hit = tsl_mesh_nearest(mesh, point, INFINITY);
        if (hit.triangle == TSL_NONE)
            return tsl_fail(context, TSL_INVALID, "a curve is too far from the mesh to lie on it");
        laid->positions[k] =
            v3_sub(tsl_mesh_blend(mesh, mesh->positions, hit.triangle, hit.at), shift);
        outward[k] = v3_unit(tsl_mesh_blend(mesh, normals, hit.triangle, hit.at), v3(0, 1, 0));
    }
    return TSL_PUBLISH(context, out, laid);
}
