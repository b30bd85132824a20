// The records in which the process that runs assimp describes a scene: a kind, then its struct.
#pragma once

#include "io/scene/read.h"

#include <stdio.h>

typedef enum tsl_record_kind {
    // These are items of the rig's lists.
    TSL_RECORD_JOINT,
    TSL_RECORD_BONE,
    TSL_RECORD_INFLUENCE,
    TSL_RECORD_DELTA,
    TSL_RECORD_CLIP,
    TSL_RECORD_TRACK,
    TSL_RECORD_KEY,
    TSL_RECORD_POINT,
    TSL_RECORD_MORPH,
    TSL_RECORD_CAMERA,
    TSL_RECORD_MORPH_NAME,
    TSL_RECORD_MATERIAL, // whose picture's place is in the file

    TSL_RECORD_PART,   // tsl_part_record, for the faces that follow
    TSL_RECORD_CORNER, // tsl_corner_record
    TSL_RECORD_END,    // tsl_end_record
    TSL_RECORD_KINDS,
} tsl_record_kind;

typedef struct tsl_part_record {
    char names[TSL_LABEL_KINDS][256];
    uint32_t has_uvs;
} tsl_part_record;

typedef struct tsl_corner_record {
    uint32_t vertex, ends_face;
    tsl_vec2 uv;
    uint32_t has_color;
    tsl_color color;
} tsl_corner_record;

typedef struct tsl_end_record {
    tsl_convention convention;
    uint32_t unknown_binding; // nonzero if this assimp binds skins in a way that is not known here
    char error[256];
    char ambiguous[TSL_RIG_NAME_SIZE]; // a name that several joints have, and something refers to
} tsl_end_record;

// Loads assimp, or fails saying how to install it.
tsl_status tsl_assimp_load(tsl_context *context);

// For the child alone: it frees nothing, and does not use the memory pool.
void tsl_assimp_describe(const char *bytes, size_t size, FILE *to);
