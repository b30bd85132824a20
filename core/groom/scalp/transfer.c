#include "base/threads.h"
#include "geometry/mesh/distance.h"
#include "geometry/strands/stretch.h"
#include "groom/scalp/warp.h"
#include "groom/shape/shape.h"
#include "groom/shape/walk.h"

#include <string.h>

// In radii: the length over which a root's own correction fades along its strand, and the depth of
// the layer that hair spreads into where it has to slide over the body.
static const float EASE = 0.5f, LAYER = 0.08f;

// Metres that hair is left clear of the new body.
static const double MARGIN = 0.0004;

typedef struct carrying {
    const tsl_warp *warp;
    const tsl_strands *hair;
    tsl_vec3 shift; // from the hair's origin to its mesh's
    const uint32_t *triangles;
    const tsl_vec2 *coords;
    const tsl_vec3 *from_normals, *to_normals;
    tsl_strands *moved;
    uint32_t *new_triangles;
    tsl_vec2 *new_coords, *new_uvs;
    atomic_size_t unmatched;
} carrying;

static tsl_vec3 normal_at(const tsl_mesh *mesh, const tsl_vec3 *normals, tsl_hit hit) {
    return v3_unit(tsl_mesh_blend(mesh, normals, hit.triangle, hit.at), v3(0, 1, 0));
}

// On the head a strand stretches with the skull and the face, so that a bob still ends at the jaw.
// Further off it keeps its proportion, whatever the neck and shoulders do.
static void keep_hanging_length(const carrying *job, size_t strand) {
    const tsl_warp *warp = job->warp;
    const tsl_vec3 *was = job->hair->positions + job->hair->offsets[strand];
    tsl_vec3 *now = job->moved->positions + job->hair->offsets[strand];
    tsl_vec3 centre = v3_sub(warp->from_centre, job->shift), slack = {0}, before = now[0];
    for (size_t k = 1; k < tsl_points_in(job->hair, strand); k++) {
        tsl_vec3 step = v3_sub(now[k], before);
        float hangs = smoothstepf(1.4f, 2, v3_distance(was[k], centre) / warp->radius);
        if (hangs > 0) {
            float missing = v3_distance(was[k - 1], was[k]) * warp->scale - v3_length(step);
            slack = v3_madd(slack, v3_unit(step, v3(0, 0, 0)), hangs * missing);
        }
        before = now[k], now[k] = v3_add(before, slack);
    }
}

static void carry(tsl_context *context, void *user, size_t begin, size_t end) {
    carrying *job = user;
    const tsl_warp *warp = job->warp;
    const tsl_strands *hair = job->hair;
    const tsl_mesh *from = warp->from->mesh, *to = warp->to->mesh;
    for (size_t i = begin; i < end; i++) {
        bool by_uv;
        tsl_hit old = {job->triangles[i], job->coords[i]};
        tsl_hit hit = tsl_warp_root(warp, old.triangle, old.at, &by_uv);
        if (warp->uvs && !by_uv) job->unmatched++;
        job->new_triangles[i] = hit.triangle, job->new_coords[i] = hit.at;
        if (job->new_uvs) job->new_uvs[i] = tsl_mesh_uv(to, hit.triangle, hit.at);
        tsl_vec3 was = quat_rotate(warp->rotation, normal_at(from, job->from_normals, old));
        tsl_quat turn = quat_between(was, normal_at(to, job->to_normals, hit));
        job->moved->base[i] = quat_unit(quat_mul(quat_mul(turn, warp->rotation), hair->base[i]));

        tsl_vec3 foot = tsl_mesh_blend(from, from->positions, old.triangle, old.at);
        tsl_vec3 seat = tsl_warp_is_recut(warp, old, hit)
                            ? v3_add(foot, d3_between(to->pose.origin, from->pose.origin))
                            : tsl_mesh_blend(to, to->positions, hit.triangle, hit.at);
        tsl_vec3 gap = v3_sub(seat, tsl_warp_point(warp, foot));
        float arc = 0, ease = EASE * warp->radius + 4 * v3_length(gap) / warp->scale;
        for (size_t k = hair->offsets[i]; k < hair->offsets[i + 1]; k++) {
            if (k > hair->offsets[i] && arc < ease)
                arc += v3_distance(hair->positions[k - 1], hair->positions[k]);
            job->moved->positions[k] =
                v3_madd(tsl_warp_point(warp, v3_add(hair->positions[k], job->shift)), gap,
                        1 - smoothstepf(0, ease, arc));
        }
        keep_hanging_length(job, i);
    }
}

// A hair is as thick on any head, so of the lengths only widths are left alone.
static void carry_attributes(tsl_scope *scope, const carrying *job) {
    const tsl_warp *warp = job->warp;
    tsl_strands *moved = job->moved;
    for (size_t a = 0; a < moved->attribute_count; a++) {
        tsl_attribute *own = &moved->attributes[a];
        if (own->meaning == TSL_SCALAR || own->meaning == TSL_INDEX || !strcmp(own->name, "width"))
            continue;
        size_t count = tsl_domain_size(moved, own->domain),
               floats = count * (size_t)own->components;
        float *numbers = tsl_alloc_copy(scope, own->data, floats, sizeof *numbers);
        if (!numbers) return;
        tsl_vec3 *vectors = (tsl_vec3 *)numbers;
        for (size_t i = 0; own->meaning != TSL_POINT && i < floats; i++) numbers[i] *= warp->scale;
        for (size_t i = 0; own->meaning != TSL_LENGTH && i < count; i++)
            vectors[i] = own->meaning == TSL_VECTOR
                             ? quat_rotate(warp->rotation, vectors[i])
                             : tsl_warp_point(warp, v3_add(vectors[i], job->shift));
        TSL_SET(own->data, numbers);
    }
    tsl_parting *parting = &moved->parting;
    *parting = (tsl_parting){tsl_warp_point(warp, v3_add(parting->crown, job->shift)),
                             quat_rotate(warp->rotation, parting->side),
                             quat_rotate(warp->rotation, parting->forward),
                             parting->roughness * warp->scale};
    moved->clump_size *= warp->scale;
}

typedef struct sliding {
    const tsl_mesh *body;
    float layer;
} sliding;

// Each point keeps its step from the one before, so a strand that the body turns aside hangs on
// from there at its full length. Whatever is less deep than the field can tell is left to push_out.
TSL_KERNEL(tsl_transfer_slide, tsl_tile *tile, const void *user) {
    const sliding *job = user;
    float doubt = 0.5f * job->body->surface->grids[TSL_FINE].spacing;
    vf3 was = tile->p[0];
    for (size_t k = 1; k < tile->rows; k++) {
        vi live = vi_less(vi_all((int32_t)k - 1), tile->last);
        vf3 aside = vf3_sub(tile->p[k - 1], was), step = vf3_sub(tile->p[k], was);
        vf length = vf3_length(step);
        vf margin = vf_min(0.5f * vf3_length(aside), tsl_row(tile->in[0], k) * job->layer) - doubt;
        was = tile->p[k];
        vf3 point = vf3_add(was, aside);
        for (int round = 0; round < 4; round++) {
            tsl_distances found =
                tsl_distance_within(job->body, point, vf_at_least(margin, 0), live);
            live &= vf_less(found.distance, margin);
            if (!vi_bits(live)) break;
            vf3 out = vf3_madd(point, found.normal, margin - found.distance);
            vf3 way = vf3_unit(vf3_sub(out, tile->p[k - 1]), found.normal);
            point = vf3_select(live, vf3_madd(tile->p[k - 1], way, length), point);
        }
        tile->p[k] = point;
    }
}

static tsl_status slide(tsl_scope *scope, const tsl_strands *hair, const tsl_warp *warp,
                        tsl_strands **out) {
    tsl_context *context = scope->context;
    TSL_TRY(tsl_distance_prepare(context, warp->to->mesh));
    tsl_field *depth;
    TSL_TRY(tsl_field_new(context, &(tsl_field){TSL_FIELD_RANDOM, .seed = 1}, &depth));
    sliding job = {warp->to->mesh, LAYER * warp->radius * warp->scale};
    tsl_tile_pass pass = {TSL_PICK(tsl_transfer_slide),
                          &job,
                          {{"depth", tsl_hold(scope, depth)}},
                          tsl_field_constant(scope, 1)};
    TSL_TRY(context->status);
    return tsl_tile_shape(context, hair, &pass, out);
}

tsl_status tsl_transfer(tsl_context *context, const tsl_strands *hair, const tsl_warp *warp,
                        tsl_strands **out) {
    TSL_SCOPE(scope, context);
    hair = tsl_at_rest(hair);
    const tsl_mesh *from = warp->from->mesh, *to = warp->to->mesh;
    carrying job = {warp,
                    hair,
                    d3_between(from->pose.origin, hair->origin),
                    tsl_attribute_data(hair, "root_triangle", TSL_PER_STRAND, 1),
                    tsl_attribute_data(hair, "root_coords", TSL_PER_STRAND, 2),
                    tsl_mesh_normals(context, from),
                    tsl_mesh_normals(context, to),
                    tsl_strands_edit(scope, hair)};
    TSL_TRY(context->status);
    if (hair->count &&
        !(job.triangles && job.coords && hair->scalp &&
          tsl_digest_equal(hair->scalp->mesh->topology->digest, from->topology->digest)))
        return tsl_fail(context, TSL_INVALID,
                        "the hair is not bound to one scalp; pass from = the mesh that it fits");
    if (warp->unchanged) {
        tsl_strands *same = tsl_clone_value(scope, hair);
        if (same) TSL_SET(same->scalp, warp->to);
        return TSL_PUBLISH(context, out, same);
    }
    tsl_strands *moved = job.moved;
    moved->origin = to->pose.origin;
    TSL_SET(moved->scalp, warp->to);
    TSL_SET(moved->base, TSL_NEW(scope, tsl_quat, hair->count));
    carry_attributes(scope, &job);
    tsl_attribute_remove(moved, "root_uv");
    job.new_triangles =
        tsl_attribute_add(scope, moved, "root_triangle", TSL_PER_STRAND, TSL_INDEX, 1);
    job.new_coords = tsl_attribute_add(scope, moved, "root_coords", TSL_PER_STRAND, TSL_SCALAR, 2);
    if (to->topology->uvs)
        job.new_uvs = tsl_attribute_add(scope, moved, "root_uv", TSL_PER_STRAND, TSL_SCALAR, 2);
    TSL_TRY(tsl_parallel(context, hair->count, 1024, carry, &job));
    if (job.unmatched)
        tsl_warn(context,
                 "%zu of %zu roots have UVs that the new mesh lacks, and went to its closest point",
                 (size_t)job.unmatched, hair->count);
    tsl_warn_of_stretch(
        context, hair, moved, 1.5f * warp->scale,
        "if the bodies are lined up wrongly, give 'align' or a scalp with landmarks");
    tsl_strands *slid = NULL;
    TSL_TRY(slide(scope, moved, warp, &slid));
    if (!tsl_hold(scope, slid)) return context->status;
    tsl_push_out_options push = {&(tsl_collider){TSL_MESH, to, to},
                                 tsl_field_constant(scope, MARGIN), tsl_field_constant(scope, 1)};
    TSL_TRY(context->status);
    return tsl_push_out(context, slid, &push, out);
}
