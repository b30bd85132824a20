#include "geometry/collider/survey.h"

#include "geometry/mesh/solid.h"

const tsl_shells *tsl_shells_of(tsl_scope *scope, const tsl_collider *collider,
                                const tsl_strands *hair) {
    tsl_shells *shells;
    if (collider->shells) return collider->shells;
    return tsl_shells_new(scope->context, collider->rest, hair, &shells) ? NULL
                                                                         : tsl_hold(scope, shells);
}

static bool is_at(const tsl_mesh *mesh, const tsl_vec3 *positions) {
    return mesh->positions == positions ||
           (mesh->positions &&
            !memcmp(mesh->positions, positions, mesh->topology->vertex_count * sizeof *positions));
}

void tsl_body_pose(tsl_scope *scope, tsl_body *body, const tsl_shells *shells,
                   const tsl_vec3 *positions) {
    if (scope->context->status) return;
    if (body->shells != shells) *body = (tsl_body){shells};
    for (int part = 0; part < TSL_BODY_PARTS && !scope->context->status; part++) {
        const tsl_mesh *rest = shells->parts[part];
        if (!rest || (body->parts[part] && is_at(body->parts[part], positions))) continue;
        if (!body->poses[part]) {
            size_t leaves = tsl_block_size(rest->surface->leaves) / sizeof(tsl_bvh_leaf);
            body->flat[part] = TSL_NEW(scope, tsl_flat_leaf, leaves);
            body->stamps[part] = TSL_ZEROED(scope, atomic_uint, leaves);
        }
        body->parts[part] = rest, body->poses[part] += 2;
        if (is_at(rest, positions)) continue;
        if (!body->refitted[part]) body->refitted[part] = tsl_refit_new(scope, rest);
        if ((body->parts[part] = body->refitted[part]))
            TSL_PICK(tsl_refit_to)(body->refitted[part], shells->corners[part], positions);
    }
}

static bool ray_covers(const tsl_mesh *solids, uint32_t triangle, tsl_vec2 at) {
    return tsl_solid_covers(solids, tsl_mesh_blend(solids, solids->positions, triangle, at),
                            v3_unit(tsl_mesh_cross(solids, triangle), v3(0, 1, 0)));
}

tsl_sighting tsl_body_nearest(const tsl_body *body, int part, tsl_vec3 point, float reach,
                              float doubt) {
    tsl_survey survey;
    survey.point = vf3_all(point), survey.reach = (vf){reach}, survey.doubt = vf_all(doubt);
    survey.loose = vi_all(-(reach >= TSL_NEAR));
    if (body->parts[part]) TSL_PICK(tsl_body_survey)(body, part, &survey);
    if (!body->parts[part] || survey.triangle[0] < 0)
        return (tsl_sighting){{TSL_NONE, .distance = INFINITY}, {0, 1, 0}};
    return (tsl_sighting){
        {(uint32_t)survey.triangle[0], {survey.u[0], survey.v[0]}, survey.distance[0]},
        vf3_lane(&survey.normal, 0),
        survey.outside[0]};
}

tsl_sighting tsl_body_sign(const tsl_body *body, tsl_vec3 point, tsl_sighting nearest,
                           tsl_vec3 hint) {
    if (nearest.outside) return nearest;
    const tsl_mesh *solids = body->parts[TSL_SOLIDS];
    float facing = v3_dot(tsl_mesh_cross(solids, nearest.hit.triangle), nearest.normal),
          distance = nearest.hit.distance;
    // The ray that leaves the surface behind meets the fewest boxes.
    tsl_vec3 askew = v3_madd(v3(0.1005f, 0.3015f, 0.0713f), nearest.normal, facing < 0 ? -1 : 1);
    if (distance >= 1e-5f && tsl_solid_layers(solids, point, askew, INFINITY) <= 0) return nearest;
    // Away from the edges, so that the ray does not start in a neighbouring triangle.
    tsl_vec2 at = {0.997f * nearest.hit.at.x + 0.001f, 0.997f * nearest.hit.at.y + 0.001f};
    bool covered = ray_covers(solids, nearest.hit.triangle, at);
    if (distance < 1e-5f && !covered && facing > 0) return nearest;
    tsl_sighting out = {nearest.hit, v3_scale(nearest.normal, -1)};
    out.hit.distance = -distance;
    if (!covered && facing < 0) return out;
    tsl_exit way = tsl_solid_exit(solids, point, hint, TSL_RAYS / 2);
    if (way.votes < TSL_RAYS / 2) return nearest;
    out = (tsl_sighting){way.hit, v3_unit(tsl_mesh_cross(solids, way.hit.triangle), way.direction),
                         .buried = true};
    out.hit.distance *= -v3_dot(way.direction, out.normal);
    return out;
}

bool tsl_body_parts_points(const tsl_body *body, tsl_vec3 from, tsl_vec3 to) {
    tsl_vec3 way = v3_sub(to, from);
    return tsl_solid_layers(body->parts[TSL_WALLS], from, v3_unit(way, v3(0, 1, 0)),
                            v3_length(way)) &
           1;
}
