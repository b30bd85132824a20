#include "geometry/mesh/mesh.h"

#include "base/text.h"
#include "geometry/mesh/prepare.h"
#include "geometry/mesh/surface.h"
#include "geometry/mesh/triangulate.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static void topology_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_topology *topology = value;
    const void *blocks[] = {topology->offsets,   topology->corners,   topology->uvs,
                            topology->triangles, topology->welded,    topology->across,
                            topology->flags,     topology->originals, topology->pieces};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        visit(topology->labels[kind].names, user);
        visit(topology->labels[kind].of_face, user);
    }
}

static void mesh_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_mesh *mesh = value;
    visit(mesh->topology, user);
    visit(mesh->positions, user);
    visit(mesh->surface, user);
}

static tsl_mesh *new_mesh(tsl_scope *scope, const tsl_topology *topology, const tsl_vec3 *positions,
                          tsl_pose pose) {
    tsl_surface *surface = tsl_surface_new(scope);
    tsl_mesh *mesh = tsl_alloc_value(scope, sizeof *mesh, mesh_children);
    if (mesh)
        *mesh = (tsl_mesh){tsl_retain(topology), tsl_retain(positions), pose, tsl_retain(surface)};
    return mesh;
}

tsl_mesh *tsl_mesh_deformed(tsl_scope *scope, const tsl_mesh *mesh, const tsl_vec3 *positions,
                            tsl_pose pose) {
    return new_mesh(scope, mesh->topology, positions, pose);
}

uint32_t tsl_draft_name(tsl_scope *scope, tsl_mesh_draft *draft, tsl_label_kind kind,
                        const char *name, size_t length) {
    struct tsl_draft_labels *labels = &draft->labels[kind];
    char clean[256];
    size_t size = tsl_clean_text(clean, sizeof clean, name, length) + 1;
    const char *known = labels->names.items;
    for (uint32_t i = 0; i < labels->count; i++, known += strlen(known) + 1)
        if (strcmp(known, clean) == 0) return i;
    if (labels->count == TSL_MAX_LABELS)
        tsl_fail(scope->context, TSL_INVALID, "has more than %d named parts", TSL_MAX_LABELS);
    char *room = scope->context->status ? NULL : tsl_list_add(scope, &labels->names, size, 1);
    if (!room) return TSL_NONE;
    memcpy(room, clean, size);
    return (uint32_t)labels->count++;
}

void tsl_draft_face(tsl_scope *scope, tsl_mesh_draft *draft,
                    const uint32_t labels[TSL_LABEL_KINDS]) {
    TSL_PUSH(scope, &draft->ends, uint32_t, (uint32_t)draft->corners.count);
    for (int kind = 0; kind < TSL_LABEL_KINDS && labels; kind++) {
        tsl_list *of_face = &draft->labels[kind].of_face;
        while (labels[kind] != TSL_NONE && of_face->count < draft->ends.count &&
               !scope->context->status) {
            uint32_t label = of_face->count + 1 == draft->ends.count ? labels[kind] : TSL_NONE;
            TSL_PUSH(scope, of_face, uint32_t, label);
        }
    }
}

tsl_dvec3 tsl_choose_origin(const tsl_dvec3 *points, size_t count) {
    if (!count) return (tsl_dvec3){0};
    tsl_dvec3 first = points[0];
    float reach = 0;
    for (size_t i = 0; i < count; i++) reach = maxf(reach, v3_length(d3_between(first, points[i])));
    return v3_length(d3_between((tsl_dvec3){0}, first)) > 32 * reach ? first : (tsl_dvec3){0};
}

static tsl_status check_draft(tsl_context *context, const tsl_mesh_draft *draft) {
    const tsl_dvec3 *points = draft->positions.items;
    const uint32_t *ends = draft->ends.items, *corners = draft->corners.items;
    const tsl_vec2 *uvs = draft->uvs.items;
    if (draft->positions.count > INT32_MAX || draft->corners.count > INT32_MAX)
        return tsl_fail(context, TSL_INVALID, "has more than 2^31 vertices or corners");
    for (size_t i = 0; i < draft->positions.count; i++)
        if (!(fabs(points[i].x) + fabs(points[i].y) + fabs(points[i].z) < 1e12))
            return tsl_fail(context, TSL_INVALID,
                            "vertex %zu is not a finite position; repair it and export again",
                            i + 1);
    for (size_t face = 0, corner = 0; face < draft->ends.count; face++) {
        if (ends[face] < corner + 3 || ends[face] > corner + TSL_MAX_FACE_CORNERS ||
            ends[face] > draft->corners.count)
            return tsl_fail(context, TSL_INVALID, "face %zu must have 3 to %d corners", face + 1,
                            TSL_MAX_FACE_CORNERS);
        for (; corner < ends[face]; corner++)
            if (corners[corner] >= draft->positions.count)
                return tsl_fail(context, TSL_INVALID, "face %zu uses vertex %zu of %zu", face + 1,
                                (size_t)corners[corner] + 1, draft->positions.count);
    }
    if (draft->corners.count != (draft->ends.count ? ends[draft->ends.count - 1] : 0))
        return tsl_fail(context, TSL_INVALID, "has corners that belong to no face");
    if (draft->uvs.count && draft->uvs.count != draft->corners.count)
        return tsl_fail(context, TSL_INVALID, "has %zu UVs for %zu corners", draft->uvs.count,
                        draft->corners.count);
    for (size_t i = 0; i < draft->uvs.count; i++)
        if (!v3_finite(v3(uvs[i].x, uvs[i].y, 0)))
            return tsl_fail(context, TSL_INVALID, "the UV of corner %zu is not finite", i + 1);
    return context->status;
}

static void copy_labels(tsl_scope *scope, const struct tsl_draft_labels *from, size_t faces,
                        tsl_labels *to) {
    if (!from->count) return;
    to->count = from->count;
    TSL_SET(to->names, tsl_alloc_copy(scope, from->names.items, from->names.count, 1));
    TSL_SET(to->of_face, TSL_NEW(scope, uint32_t, faces));
    const uint32_t *of_face = from->of_face.items;
    for (size_t face = 0; to->of_face && face < faces; face++)
        to->of_face[face] =
            face < from->of_face.count && of_face[face] < from->count ? of_face[face] : TSL_NONE;
}

static void set_digest(tsl_topology *topology) {
    topology->digest = (tsl_digest){0, topology->vertex_count};
    tsl_digest_add(&topology->digest, topology->offsets,
                   (topology->face_count + 1) * sizeof(uint32_t));
    tsl_digest_add(&topology->digest, topology->corners, topology->corner_count * sizeof(uint32_t));
}

tsl_status tsl_mesh_build(tsl_context *context, const tsl_mesh_draft *draft, tsl_mesh **out) {
    TSL_TRY(check_draft(context, draft));
    TSL_SCOPE(scope, context);
    size_t vertices = draft->positions.count, faces = draft->ends.count,
           corners = draft->corners.count;
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, vertices);
    tsl_topology *topology = tsl_alloc_value(scope, sizeof *topology, topology_children);
    TSL_TRY(context->status);
    const tsl_dvec3 *points = draft->positions.items;
    tsl_pose pose = {tsl_choose_origin(points, vertices), TSL_IDENTITY};
    for (size_t i = 0; i < vertices; i++) positions[i] = d3_between(pose.origin, points[i]);

    *topology = (tsl_topology){vertices, faces, corners, .triangle_count = corners - 2 * faces};
    TSL_SET(topology->offsets, TSL_ZEROED(scope, uint32_t, faces + 1));
    TSL_SET(topology->corners,
            tsl_alloc_copy(scope, draft->corners.items, corners, sizeof(uint32_t)));
    if (draft->uvs.count)
        TSL_SET(topology->uvs, tsl_alloc_copy(scope, draft->uvs.items, corners, sizeof(tsl_vec2)));
    TSL_SET(topology->triangles, TSL_NEW(scope, tsl_triangle, topology->triangle_count));
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
        copy_labels(scope, &draft->labels[kind], faces, &topology->labels[kind]);
    tsl_mesh *mesh = new_mesh(scope, topology, positions, pose);
    TSL_TRY(context->status);
    if (faces) memcpy(topology->offsets + 1, draft->ends.items, faces * sizeof(uint32_t));
    tsl_triangulate(topology, positions);
    tsl_topology_prepare(scope, topology, positions);
    set_digest(topology);
    return TSL_PUBLISH(context, out, mesh);
}

const tsl_mesh *tsl_mesh_unrotated(tsl_scope *scope, const tsl_mesh *mesh) {
    if (quat_is_identity(mesh->pose.rotation)) return mesh;
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, mesh->topology->vertex_count);
    tsl_affine turn = tsl_affine_from_pose(mesh->pose);
    for (size_t i = 0; positions && i < mesh->topology->vertex_count; i++)
        positions[i] = tsl_affine_vector(&turn, mesh->positions[i]);
    return tsl_mesh_deformed(scope, mesh, positions, (tsl_pose){mesh->pose.origin, TSL_IDENTITY});
}

tsl_pose tsl_pose_moved(tsl_pose pose, const tsl_move_options *options) {
    tsl_dvec3 pivot = options->pivot, shift = options->translate, from = pose.origin;
    tsl_quat turn = tsl_quat_from_degrees(options->rotate);
    tsl_affine motion = tsl_affine_from_pose(
        (tsl_pose){{pivot.x + shift.x, pivot.y + shift.y, pivot.z + shift.z}, turn});
    from = (tsl_dvec3){from.x - pivot.x, from.y - pivot.y, from.z - pivot.z};
    return (tsl_pose){tsl_affine_point(&motion, from), quat_unit(quat_mul(turn, pose.rotation))};
}

tsl_status tsl_mesh_move(tsl_context *context, const tsl_mesh *mesh,
                         const tsl_move_options *options, tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_mesh *moved = tsl_clone_value(scope, mesh);
    TSL_TRY(context->status);
    moved->pose = tsl_pose_moved(mesh->pose, options);
    return TSL_PUBLISH(context, out, moved);
}

static const tsl_topology *reversed(tsl_scope *scope, const tsl_topology *from,
                                    const tsl_vec3 *positions) {
    tsl_topology *to = tsl_clone_value(scope, from);
    if (!to) return NULL;
    TSL_SET(to->corners, TSL_NEW(scope, uint32_t, to->corner_count));
    TSL_SET(to->triangles, TSL_NEW(scope, tsl_triangle, to->triangle_count));
    if (from->uvs) TSL_SET(to->uvs, TSL_NEW(scope, tsl_vec2, to->corner_count));
    if (scope->context->status) return NULL;
    for (size_t face = 0; face < to->face_count; face++)
        for (uint32_t first = to->offsets[face], end = to->offsets[face + 1], i = first; i < end;
             i++) {
            uint32_t source = i == first ? first : first + end - i;
            to->corners[i] = from->corners[source];
            if (from->uvs) to->uvs[i] = from->uvs[source];
        }
    tsl_triangulate(to, positions);
    tsl_topology_prepare(scope, to, positions);
    set_digest(to);
    return to;
}

tsl_status tsl_mesh_transform(tsl_context *context, const tsl_mesh *mesh, const tsl_affine *map,
                              tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, mesh->topology->vertex_count);
    TSL_TRY(context->status);
    tsl_affine pose = tsl_affine_from_pose(mesh->pose), whole = tsl_affine_mul(map, &pose);
    for (size_t i = 0; i < mesh->topology->vertex_count; i++) {
        positions[i] = tsl_affine_vector(&whole, mesh->positions[i]);
        if (!v3_finite(positions[i]))
            return tsl_fail(context, TSL_INVALID, "the scale is too large");
    }
    const tsl_topology *topology = mesh->topology;
    if (tsl_affine_determinant(map) < 0) topology = reversed(scope, topology, positions);
    tsl_mesh *result = new_mesh(scope, topology, positions,
                                (tsl_pose){tsl_affine_point(map, mesh->pose.origin), TSL_IDENTITY});
    return TSL_PUBLISH(context, out, result);
}

// Letter case does not count. An OBJ face may be in several groups, written "a b".
static bool names_match(const char *label, const char *name, bool by_word) {
    size_t length = strlen(name);
    for (const char *word = label; by_word && *word; word += strcspn(word, " "), word += *word != 0)
        if (strncasecmp(word, name, length) == 0 && (word[length] == ' ' || !word[length]))
            return true;
    return strcasecmp(label, name) == 0;
}

static void fail_unknown_name(tsl_context *context, const tsl_topology *topology,
                              const char *name) {
    char known[720] = "";
    size_t used = 0;
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const char *label = topology->labels[kind].names;
        for (size_t i = 0; i < topology->labels[kind].count && used < sizeof known;
             i++, label += strlen(label) + 1)
            used += (size_t)snprintf(known + used, sizeof known - used, "%s'%s'", used ? ", " : "",
                                     label);
    }
    tsl_fail(context, TSL_INVALID, "the mesh has no part named '%.200s'; %s%s%s", name,
             used ? "it has " : "it has no named parts", known, used >= sizeof known ? "..." : "");
}

static bool pick_name(tsl_scope *scope, const tsl_topology *topology, const char *name,
                      bool *picked) {
    bool found = false;
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const tsl_labels *labels = &topology->labels[kind];
        bool *wanted = TSL_NEW(scope, bool, labels->count);
        if (!wanted || !labels->count) continue;
        const char *label = labels->names;
        for (size_t i = 0; i < labels->count; i++, label += strlen(label) + 1)
            found |= wanted[i] = names_match(label, name, kind == TSL_GROUP);
        for (size_t face = 0; face < topology->face_count; face++)
            picked[face] |= labels->of_face[face] != TSL_NONE && wanted[labels->of_face[face]];
    }
    return found;
}

const bool *tsl_mesh_pick(tsl_scope *scope, const tsl_mesh *mesh, tsl_names names) {
    bool *picked = TSL_NEW(scope, bool, mesh->topology->face_count);
    if (!picked) return NULL;
    memset(picked, names.count == 0, mesh->topology->face_count);
    const char *name = names.text;
    for (size_t i = 0; i < names.count; i++, name += strlen(name) + 1)
        if (!pick_name(scope, mesh->topology, name, picked))
            fail_unknown_name(scope->context, mesh->topology, name);
    return scope->context->status ? NULL : picked;
}

tsl_status tsl_mesh_part(tsl_context *context, const tsl_mesh *mesh, const tsl_names *names,
                         tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    const bool *picked = tsl_mesh_pick(scope, mesh, *names);
    return picked ? tsl_mesh_keep(context, mesh, picked, out) : context->status;
}

tsl_status tsl_mesh_keep(tsl_context *context, const tsl_mesh *mesh, const bool *picked,
                         tsl_mesh **out) {
    TSL_SCOPE(scope, context);
    const tsl_topology *from = mesh->topology;
    if (tsl_block_size(picked) != from->face_count)
        return tsl_fail(context, TSL_INVALID, "the mesh has other faces than it had at rest");
    if (!memchr(picked, 0, from->face_count)) return TSL_PUBLISH(context, out, mesh);
    tsl_topology *to = tsl_clone_value(scope, from);
    TSL_TRY(context->status);
    TSL_SET(to->offsets, TSL_ZEROED(scope, uint32_t, from->face_count + 1));
    TSL_SET(to->corners, TSL_NEW(scope, uint32_t, from->corner_count));
    TSL_SET(to->triangles, TSL_NEW(scope, tsl_triangle, from->triangle_count));
    if (from->uvs) TSL_SET(to->uvs, TSL_NEW(scope, tsl_vec2, from->corner_count));
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
        if (from->labels[kind].of_face)
            TSL_SET(to->labels[kind].of_face, TSL_NEW(scope, uint32_t, from->face_count));
    tsl_mesh *part = new_mesh(scope, to, mesh->positions, mesh->pose);
    TSL_TRY(context->status);

    to->face_count = to->corner_count = to->triangle_count = 0;
    for (size_t face = 0; face < from->face_count; face++) {
        if (!picked[face]) continue;
        uint32_t first = from->offsets[face], size = from->offsets[face + 1] - first;
        for (uint32_t i = 0; i + 2 < size; i++) {
            tsl_triangle triangle = from->triangles[first - 2 * face + i];
            triangle.face = (uint32_t)to->face_count;
            for (int k = 0; k < 3; k++) triangle.corner[k] += (uint32_t)to->corner_count - first;
            to->triangles[to->triangle_count++] = triangle;
        }
        memcpy(to->corners + to->corner_count, from->corners + first, size * sizeof(uint32_t));
        if (from->uvs)
            memcpy(to->uvs + to->corner_count, from->uvs + first, size * sizeof(tsl_vec2));
        for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
            if (from->labels[kind].of_face)
                to->labels[kind].of_face[to->face_count] = from->labels[kind].of_face[face];
        to->offsets[++to->face_count] = (uint32_t)(to->corner_count += size);
    }
    tsl_topology_connect(scope, to);
    set_digest(to);
    return TSL_PUBLISH(context, out, part);
}

tsl_box tsl_mesh_box(const tsl_mesh *mesh) {
    tsl_box box = TSL_EMPTY_BOX;
    for (size_t i = 0; i < mesh->topology->corner_count; i++)
        box = box_add(box, mesh->positions[mesh->topology->corners[i]]);
    return box;
}
