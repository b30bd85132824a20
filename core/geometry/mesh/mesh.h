// Polygon meshes. A mesh is a shared topology, positions, and a rigid pose; so a deformed mesh
// copies only positions, and a rigidly moved one copies nothing.
#pragma once

#include "base/hash.h"
#include "base/maths.h"
#include "base/memory.h"

// The three ways in which a file names its faces.
typedef enum tsl_label_kind { TSL_OBJECT, TSL_GROUP, TSL_MATERIAL, TSL_LABEL_KINDS } tsl_label_kind;

typedef struct tsl_labels {
    size_t count;
    char *names;       // `count` terminated strings, back to back
    uint32_t *of_face; // which name each face has, or TSL_NONE; NULL when there are no names
} tsl_labels;

typedef struct tsl_triangle {
    uint32_t vertex[3], corner[3], face;
} tsl_triangle;

// Of a triangle's flags, bit k is for an unshared edge opposite corner k, and bit 3 + k for a
// corner on one. An ignored triangle, such as a face's second copy, is no part of the body's
// surface.
enum { TSL_IGNORED = 64 };

// Faces are as the file has them. Triangles wind counter-clockwise seen from outside (prepare.h).
typedef struct tsl_topology {
    size_t vertex_count, face_count, corner_count, triangle_count;
    uint32_t *offsets; // face f has corners offsets[f] to offsets[f + 1] - 1
    uint32_t *corners; // the vertex at each corner
    tsl_vec2 *uvs;     // per corner, origin at the bottom left; NULL if there are none
    tsl_labels labels[TSL_LABEL_KINDS];
    tsl_triangle *triangles;
    uint32_t *welded; // for each vertex, the first one in the same place at rest
    uint32_t *across; // at 3t + k, the like place of the one other triangle on the edge opposite
                      // corner k of triangle t; TSL_NONE if there are none or several
    uint8_t *flags;   // per triangle
    uint32_t
        *originals;   // per triangle: the first triangle of the first face with its face's vertices
    uint32_t *pieces; // per triangle: those joined by vertices share a number, counting from 0
    size_t piece_count;
    tsl_digest digest; // of offsets and corners: equal digests can share root bindings
} tsl_topology;

typedef struct tsl_mesh {
    const tsl_topology *topology;
    tsl_vec3 *positions; // in the mesh's own space, which `pose` places in the world
    tsl_pose pose;
    struct tsl_surface *surface; // search structures, built on demand (surface.h)
} tsl_mesh;

// What a reader or generator collects. Zero-initialise it; its lists live in `scope`.
typedef struct tsl_mesh_draft {
    tsl_list positions; // tsl_dvec3
    tsl_list ends;      // uint32_t: for each face, the number of corners up to its end
    tsl_list corners;   // uint32_t
    tsl_list uvs;       // tsl_vec2 per corner, or empty
    struct tsl_draft_labels {
        tsl_list names;   // char
        tsl_list of_face; // uint32_t; faces past its end have no name
        size_t count;
    } labels[TSL_LABEL_KINDS];
} tsl_mesh_draft;

enum { TSL_MAX_LABELS = 65536, TSL_MAX_FACE_CORNERS = 4096 };

// The index of a name, added if it is new. Bytes that are not UTF-8 are read as Latin-1.
uint32_t tsl_draft_name(tsl_scope *scope, tsl_mesh_draft *draft, tsl_label_kind kind,
                        const char *name, size_t length);

// Ends the face whose corners were just added, and gives it these names (or TSL_NONE).
void tsl_draft_face(tsl_scope *scope, tsl_mesh_draft *draft,
                    const uint32_t labels[TSL_LABEL_KINDS]);

// Checks the draft, triangulates it and prepares it as a body. Vertex and face order are kept.
tsl_status tsl_mesh_build(tsl_context *context, const tsl_mesh_draft *draft, tsl_mesh **out);

// `mesh` with other positions (a block, which is retained) and no search structures yet.
tsl_mesh *tsl_mesh_deformed(tsl_scope *scope, const tsl_mesh *mesh, const tsl_vec3 *positions,
                            tsl_pose pose);

// `mesh` with its rotation applied to its positions: the world is then `positions + pose.origin`.
const tsl_mesh *tsl_mesh_unrotated(tsl_scope *scope, const tsl_mesh *mesh);

typedef struct tsl_move_options {
    tsl_dvec3 translate, pivot; // metres
    tsl_dvec3 rotate;           // degrees about fixed X, then Y, then Z
} tsl_move_options;

tsl_pose tsl_pose_moved(tsl_pose pose, const tsl_move_options *options);

tsl_status tsl_mesh_move(tsl_context *context, const tsl_mesh *mesh,
                         const tsl_move_options *options, tsl_mesh **out);

// Changes units or axes. A mirroring map reverses the faces, so that they still face outward.
tsl_status tsl_mesh_transform(tsl_context *context, const tsl_mesh *mesh, const tsl_affine *map,
                              tsl_mesh **out);

// Terminated strings, back to back.
typedef struct tsl_names {
    size_t count;
    const char *text;
} tsl_names;

// One flag per face: whether it has any of the names as object, group or material. All faces if
// there are no names. An unknown name fails, listing the known ones.
const bool *tsl_mesh_pick(tsl_scope *scope, const tsl_mesh *mesh, tsl_names names);

// The named faces alone. Every vertex keeps its number, so point caches and skins still fit.
tsl_status tsl_mesh_part(tsl_context *context, const tsl_mesh *mesh, const tsl_names *names,
                         tsl_mesh **out);

// The same, by a block of one flag per face.
tsl_status tsl_mesh_keep(tsl_context *context, const tsl_mesh *mesh, const bool *picked,
                         tsl_mesh **out);

// An origin for points within these bounds: zero, unless they are so far out that floats fail.
tsl_dvec3 tsl_choose_origin(const tsl_dvec3 *points, size_t count);

static inline tsl_vec3 tsl_mesh_corner(const tsl_mesh *mesh, size_t triangle, int corner) {
    return mesh->positions[mesh->topology->triangles[triangle].vertex[corner]];
}

// A per-vertex vector, such as a position or normal, at a place on a triangle.
static inline tsl_vec3 tsl_mesh_blend(const tsl_mesh *mesh, const tsl_vec3 *values, size_t triangle,
                                      tsl_vec2 at) {
    const uint32_t *vertex = mesh->topology->triangles[triangle].vertex;
    return v3_blend(values[vertex[0]], values[vertex[1]], values[vertex[2]], at);
}

static inline tsl_vec3 tsl_mesh_middle(const tsl_mesh *mesh, size_t triangle) {
    return tsl_mesh_blend(mesh, mesh->positions, triangle, (tsl_vec2){1.f / 3, 1.f / 3});
}

// Along the triangle's normal, and twice as long as its area.
static inline tsl_vec3 tsl_mesh_cross(const tsl_mesh *mesh, size_t triangle) {
    tsl_vec3 a = tsl_mesh_corner(mesh, triangle, 0);
    return v3_cross(v3_sub(tsl_mesh_corner(mesh, triangle, 1), a),
                    v3_sub(tsl_mesh_corner(mesh, triangle, 2), a));
}

static inline tsl_vec2 tsl_mesh_uv(const tsl_mesh *mesh, size_t triangle, tsl_vec2 at) {
    const tsl_vec2 *uvs = mesh->topology->uvs;
    if (!uvs) return (tsl_vec2){0, 0};
    const uint32_t *corner = mesh->topology->triangles[triangle].corner;
    tsl_vec2 a = uvs[corner[0]], b = uvs[corner[1]], c = uvs[corner[2]];
    return (tsl_vec2){a.x + (b.x - a.x) * at.x + (c.x - a.x) * at.y,
                      a.y + (b.y - a.y) * at.x + (c.y - a.y) * at.y};
}

// In the mesh's own space, of the vertices that faces use.
tsl_box tsl_mesh_box(const tsl_mesh *mesh);
