// The records of a .tousle file, as they lie in their chunks: little-endian and without padding.
// Changing one changes the format: raise TSL_ARCHIVE_VERSION and update docs/tousle-file.md.
#pragma once

#include "geometry/mesh/scalp.h"
#include "io/archive/archive.h"

typedef struct tsl_attribute_record {
    char name[64];
    uint32_t domain, meaning, components, unused;
    tsl_chunk data;
} tsl_attribute_record;

// Only the attributes in use are stored.
typedef struct tsl_hair_record {
    tsl_chunk offsets, positions, ids;
    tsl_chunk base; // 0 where the frames are those that tsl_strands_finish chooses
    tsl_chunk twist, twist_positions, twist_base, scalp, rest;
    tsl_dvec3 origin;
    tsl_parting parting;
    float clump_size;
    uint32_t ranked;
    tsl_attribute_record attributes[32];
} tsl_hair_record;

typedef struct tsl_topology_record {
    tsl_chunk ends, corners, triangle_corners, welded;
    // A byte for each corner: 1 to take the next of `uvs`, 0 to repeat its vertex's last, or zero.
    tsl_chunk uv_changes, uvs;
    tsl_chunk names[3], name_of_face[3];
} tsl_topology_record;

typedef struct tsl_mesh_record {
    tsl_chunk topology, positions;
    tsl_pose pose;
} tsl_mesh_record;

typedef struct tsl_scalp_record {
    tsl_chunk mesh, triangles, weight;
    tsl_cranium cranium;
} tsl_scalp_record;

typedef struct tsl_field_record {
    uint32_t kind, per_point, seed, unused;
    double numbers[6];
    char name[64];
    tsl_chunk data, a, b;
} tsl_field_record;

typedef struct tsl_image_record {
    uint32_t width, height, channels, unused;
    tsl_chunk pixels;
} tsl_image_record;

typedef struct tsl_panorama_record {
    tsl_chunk image;
    tsl_pose pose;
    float bottom, top;
} tsl_panorama_record;

_Static_assert(offsetof(tsl_hair_record, attributes) == 144 && sizeof(tsl_mesh_record) == 56 &&
                   sizeof(tsl_scalp_record) == 40 && TSL_NAME_SIZE == 64 &&
                   TSL_MAX_ATTRIBUTES == 32 && TSL_INDEX == 4 && TSL_FIELD_MAX == 18,
               "a type that .tousle files store has changed");
