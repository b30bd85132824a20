// The driver that shaping operators share. It transposes 8 or 16 strands into a small tile, one to
// a lane, evaluates the operator's fields there, and writes the tile back: one pass over memory.
#pragma once

#include "base/simd.h"
#include "geometry/field/field.h"

// A field's values in a tile: one vector for each row, or just one if it is the same along them.
typedef struct tsl_rows {
    const vf *values;
    size_t stride;
} tsl_rows;

TSL_INLINE vf tsl_row(tsl_rows rows, size_t k) { return rows.values[k * rows.stride]; }

enum { TSL_TILE_FIELDS = 8 };

// Row k holds point k of each strand. A shorter strand repeats its tip, and spare lanes repeat the
// last strand, so a kernel needs no masks.
typedef struct tsl_tile {
    const tsl_strands *hair;
    size_t rows;
    uint32_t strand[LANES], first[LANES]; // each lane's strand, and its first point
    bool in_order;                        // the strands are consecutive
    vi last;                              // each lane's last row, in rising order
    vf3 *p;                               // positions, for the kernel to change
    const vf3 *rest;                      // positions at rest: `p` itself unless the hair is posed
    vf *arc; // metres from the root, at rest; the last row is the length
    tsl_rows in[TSL_TILE_FIELDS];
    vf *spare;                       // the rows that the pass asked for, and one more
    const tsl_vec3 *next, *next_out; // for tsl_tile_fetch
} tsl_tile;

// Fetches a row's share of the next tile, and of the room for its results. A kernel that calls this
// as it goes overlaps memory with its arithmetic; asking for a whole tile at once stalls.
TSL_INLINE void tsl_tile_fetch(const tsl_tile *tile, size_t k) {
#pragma GCC unroll 3
    for (size_t at = 0; at < LANES * sizeof(tsl_vec3); at += 64) {
        __builtin_prefetch((const char *)(tile->next + LANES * k) + at);
        __builtin_prefetch((const char *)(tile->next_out + LANES * k) + at, 1);
    }
}

typedef void tsl_tile_kernel(tsl_tile *tile, const void *job);

typedef struct tsl_tile_pass {
    tsl_tile_kernel *kernel;
    const void *job;
    struct tsl_tile_input {
        const char *option; // for errors
        const tsl_field *field;
    } in[TSL_TILE_FIELDS];
    const tsl_field *mask; // how much of the change to keep; strands at 0 are left exactly
    size_t spare;          // vectors of scratch for each row
    bool keeps_length;     // the kernel only turns segments, and so does a part of its change
    bool roots_only;       // it stores no points, and reads none but the first, nor do its fields
    bool fetches;          // the kernel calls tsl_tile_fetch for each row
    bool ignores_arc;      // the kernel does not read `arc`
    bool wide;             // the kernel is from TSL_PICK_WIDE
} tsl_tile_pass;

// Starts the initialiser of a pass whose kernel works with any number of lanes.
#define TSL_WIDE_PASS(name) .wide = true, .kernel = TSL_PICK_WIDE(name)

// Runs the pass over `hair`, storing the changed points in `positions` unless that is NULL.
tsl_status tsl_tile_run(tsl_context *context, const tsl_strands *hair, const tsl_tile_pass *pass,
                        tsl_vec3 *positions);

// The whole of a shaping operator: `*out` shares all but positions and twist with `hair`.
tsl_status tsl_tile_shape(tsl_context *context, const tsl_strands *hair, const tsl_tile_pass *pass,
                          tsl_strands **out);

// Evaluates a field in a tile. `scratch` has `field->terms * tile->rows` vectors.
TSL_KERNEL_DECLARE(tsl_field_rows, const tsl_field *field, const tsl_tile *tile, vf *scratch,
                   tsl_rows *out);

// Fails unless the hair has what the field reads from it.
tsl_status tsl_field_check(tsl_context *context, const tsl_field *field, const char *option,
                           const tsl_strands *hair);

bool tsl_field_reads_arc(const tsl_field *field);

TSL_INLINE vu tsl_tile_indices(const tsl_tile *tile, const uint32_t *per_strand) {
    if (tile->in_order) return (vu)vf_load((const float *)per_strand + tile->strand[0]);
#define ONE(lane) per_strand[tile->strand[lane]]
    return (vu){TSL_EACH_LANE(ONE)};
#undef ONE
}

TSL_INLINE vquat tsl_tile_frames(const tsl_tile *tile, const tsl_quat *per_strand) {
    const float *from[LANES];
    for (int lane = 0; lane < LANES; lane++) from[lane] = &per_strand[tile->strand[lane]].x;
    vf parts[4];
    vf_load_across(from, 0, parts);
    return (vquat){{parts[0], parts[1], parts[2]}, parts[3]};
}

// Between each lane's point `at` and the next. A share of 0 gives the first exactly.
TSL_INLINE vf3 tsl_points_between(const tsl_vec3 *points, vi at, vf share) {
    const float *from[LANES];
#pragma GCC unroll 16
    for (int lane = 0; lane < LANES; lane++) from[lane] = &points[(uint32_t)at[lane]].x;
    vf near[4], far[4];
    vf_load_across(from, 0, near), vf_load_across(from, 3, far);
    return vf3_lerp((vf3){near[0], near[1], near[2]}, (vf3){far[0], far[1], far[2]}, share);
}

// Transposes `components` floats for each point of the tile's strands into rows, which need room
// for three vectors more than they hold.
TSL_INLINE void tsl_tile_load(const tsl_tile *tile, const float *per_point, size_t components,
                              vf *rows) {
    const float *from[LANES];
    size_t shared = (size_t)tile->last[0] + 1, total = tile->rows * components;
    for (int lane = 0; lane < LANES; lane++)
        from[lane] = per_point + tile->first[lane] * components;
    for (size_t at = 0; at < shared * components; at += 4) vf_load_across(from, at, rows + at);
    for (int lane = 0; lane < LANES && shared < tile->rows; lane++)
        for (size_t at = shared * components, own = ((size_t)tile->last[lane] + 1) * components;
             at < total; at++)
            rows[at][lane] = at < own ? from[lane][at] : rows[at - components][lane];
}

TSL_INLINE void tsl_tile_store(const tsl_tile *tile, const vf *rows, size_t components,
                               float *per_point) {
    float *to[LANES];
    size_t shared = (size_t)tile->last[0] + 1, at = 0;
    for (int lane = 0; lane < LANES; lane++) to[lane] = per_point + tile->first[lane] * components;
    for (; at + 4 <= shared * components; at += 4) vf_store_across(to, at, rows + at);
    for (int lane = 0; lane < LANES && at < tile->rows * components; lane++)
        for (size_t k = at; k < ((size_t)tile->last[lane] + 1) * components; k++)
            to[lane][k] = rows[k][lane];
}
