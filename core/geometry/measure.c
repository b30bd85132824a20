#include "geometry/measure.h"

#include "geometry/strands/frames.h"
#include "geometry/strands/tile.h"

typedef struct strand_size {
    tsl_box box;
    float length;
} strand_size;

TSL_KERNEL(tsl_measure_tile, tsl_tile *tile, const void *user) {
    strand_size *sizes = (strand_size *)user;
    vf3 min = tile->p[0], max = min;
    vf length = vf_all(0);
    for (size_t k = 1; k < tile->rows; k++) {
        vf3 p = tile->p[k];
        length += vf3_length(vf3_sub(p, tile->p[k - 1]));
        min = (vf3){vf_min(min.x, p.x), vf_min(min.y, p.y), vf_min(min.z, p.z)};
        max = (vf3){vf_max(max.x, p.x), vf_max(max.y, p.y), vf_max(max.z, p.z)};
    }
    for (int lane = 0; lane < LANES; lane++)
        sizes[tile->strand[lane]] =
            (strand_size){{vf3_lane(&min, lane), vf3_lane(&max, lane)}, length[lane]};
}

tsl_status tsl_strands_measure(tsl_context *context, const tsl_strands *hair,
                               tsl_strand_stats *out) {
    TSL_SCOPE(scope, context);
    strand_size *sizes = TSL_NEW(scope, strand_size, hair->count);
    TSL_TRY(tsl_tile_run(context, hair,
                         &(tsl_tile_pass){TSL_PICK(tsl_measure_tile), sizes, .ignores_arc = true},
                         NULL));
    *out = (tsl_strand_stats){0};
    if (!hair->count) return TSL_OK;
    tsl_box box = TSL_EMPTY_BOX;
    out->shortest = INFINITY;
    for (size_t i = 0; i < hair->count; i++) {
        box = box_join(box, sizes[i].box);
        out->shortest = TSL_MIN(out->shortest, sizes[i].length);
        out->longest = TSL_MAX(out->longest, sizes[i].length);
        out->total += sizes[i].length;
    }
    out->min = d3_offset(hair->origin, box.min);
    out->max = d3_offset(hair->origin, box.max);
    return TSL_OK;
}

tsl_status tsl_mesh_measure(tsl_context *context, const tsl_mesh *mesh, tsl_mesh_stats *out) {
    TSL_SCOPE(scope, context);
    mesh = tsl_mesh_unrotated(scope, mesh);
    TSL_TRY(context->status);
    *out = (tsl_mesh_stats){0};
    if (!mesh->topology->face_count) return TSL_OK;
    for (size_t t = 0; t < mesh->topology->triangle_count; t++)
        out->area += 0.5 * v3_length(tsl_mesh_cross(mesh, t));
    tsl_box box = tsl_mesh_box(mesh);
    out->min = d3_offset(mesh->pose.origin, box.min);
    out->max = d3_offset(mesh->pose.origin, box.max);
    return TSL_OK;
}

static void add_block(tsl_digest *digest, const void *block) {
    tsl_digest_add(digest, block, tsl_block_size(block));
}

tsl_status tsl_strands_digest(tsl_context *context, const tsl_strands *hair, tsl_digest *out) {
    TSL_SCOPE(scope, context);
    hair = tsl_frames_settled(scope, hair);
    TSL_TRY(context->status);
    *out = (tsl_digest){0};
    tsl_digest_add(out, &hair->origin, sizeof hair->origin);
    const void *blocks[] = {hair->offsets, hair->positions, hair->ids, hair->base, hair->twist};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) add_block(out, blocks[i]);
    for (size_t i = 0; i < hair->attribute_count; i++) {
        const tsl_attribute *attribute = &hair->attributes[i];
        const int shape[] = {(int)attribute->domain, (int)attribute->meaning,
                             attribute->components};
        tsl_digest_add(out, attribute->name, strlen(attribute->name));
        tsl_digest_add(out, shape, sizeof shape);
        add_block(out, attribute->data);
    }
    return TSL_OK;
}

tsl_digest tsl_mesh_digest(const tsl_mesh *mesh) {
    const tsl_topology *topology = mesh->topology;
    tsl_digest digest = topology->digest;
    tsl_digest_add(&digest, &mesh->pose, sizeof mesh->pose);
    add_block(&digest, mesh->positions);
    if (topology->uvs)
        tsl_digest_add(&digest, topology->uvs, topology->corner_count * sizeof(tsl_vec2));
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        add_block(&digest, topology->labels[kind].names);
        if (topology->labels[kind].count)
            tsl_digest_add(&digest, topology->labels[kind].of_face,
                           topology->face_count * sizeof(uint32_t));
    }
    return digest;
}

tsl_digest tsl_image_digest(const tsl_image *image) {
    tsl_digest digest = {(uint64_t)image->width, (uint64_t)image->height};
    add_block(&digest, image->pixels);
    return digest;
}
