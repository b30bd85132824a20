#include "geometry/strands/frames.h"

#include "geometry/strands/tile_frames.h"

// Turns a frame the least that takes its z along `step`; a repeated point leaves it alone.
static tsl_quat aim(tsl_quat frame, tsl_vec3 step) {
    tsl_vec3 z = quat_z(frame);
    return quat_unit(quat_mul(quat_between(z, v3_unit(step, z)), frame));
}

static tsl_vec3 segment(const tsl_vec3 *points, size_t count, size_t k) {
    if (count == 1) return v3(0, 0, 0);
    return k + 1 < count ? v3_sub(points[k + 1], points[k]) : v3_sub(points[k], points[k - 1]);
}

static tsl_quat twisted(tsl_quat frame, float radians) {
    float turns = radians / (4 * TSL_PIF);
    vf wave = vf_sin_turns((vf){turns, turns + 0.25f});
    return quat_unit(quat_mul(frame, (tsl_quat){0, 0, wave[0], wave[1]}));
}

void tsl_frames_read(const tsl_strands *hair, size_t strand, tsl_quat *frames) {
    size_t first = hair->offsets[strand], count = tsl_points_in(hair, strand);
    bool moved = hair->twist_positions;
    const tsl_vec3 *shape = (moved ? hair->twist_positions : hair->positions) + first;
    tsl_quat transported = moved ? hair->twist_base[strand] : hair->base[strand];
    tsl_quat turn = quat_mul(hair->base[strand], quat_inverse(transported));
    for (size_t k = 0; k < count; k++) {
        transported = aim(transported, segment(shape, count, k));
        frames[k] = hair->twist ? twisted(transported, hair->twist[first + k]) : transported;
        if (moved)
            frames[k] = aim(quat_mul(turn, frames[k]), segment(hair->positions + first, count, k));
    }
}

// `aim` for a frame in each lane.
TSL_INLINE vquat aim_lanes(vquat frame, vf3 step) {
    vf3 z = vquat_z(frame), to = vf3_unit(step, z);
    vquat turn = {vf3_cross(z, to), 1 + vf3_dot(z, to)};
    for (unsigned bits = vi_bits(~vf_above(turn.w, 1e-6f)); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        vquat_set(&turn, lane, quat_between(vf3_lane(&z, lane), vf3_lane(&to, lane)));
    }
    return vquat_unit(vquat_mul(turn, frame));
}

TSL_KERNEL(tsl_read_frames_tile, tsl_tile *tile, const void *out) {
    const tsl_strands *hair = tile->hair;
    size_t rows = tile->rows;
    bool moved = hair->twist_positions;
    vquat *frames = (vquat *)tile->spare;
    vf3 *shape = moved ? (vf3 *)(tile->spare + 4 * rows) : tile->p, old = vf3_zero(), step = old;
    vf *twist = tile->spare + 7 * rows;
    if (moved) tsl_tile_load(tile, &hair->twist_positions->x, 3, (vf *)shape);
    if (hair->twist) tsl_tile_load(tile, hair->twist, 1, twist);
    vquat carried = tsl_tile_frames(tile, moved ? hair->twist_base : hair->base);
    vquat turn = vquat_mul(tsl_tile_frames(tile, hair->base), vquat_inverse(carried));
    for (size_t k = 0; k < rows; k++) {
        vi on = vi_less(vi_all((int32_t)k), tile->last);
        old = vf3_select(on, tsl_segment(shape, rows, k), old);
        step = vf3_select(on, tsl_segment(tile->p, rows, k), step);
        frames[k] = carried = aim_lanes(carried, old);
        if (hair->twist) {
            vf turns = twist[k] / (4 * TSL_PIF);
            vquat roll = {{.z = vf_sin_turns(turns)}, vf_cos_turns(turns)};
            frames[k] = vquat_unit(vquat_mul(carried, roll));
        }
        if (moved) frames[k] = aim_lanes(vquat_mul(turn, frames[k]), step);
    }
    tsl_tile_store(tile, tile->spare, 4, (float *)out);
}

tsl_quat *tsl_frames_read_all(tsl_scope *scope, const tsl_strands *hair) {
    tsl_quat *frames = TSL_NEW(scope, tsl_quat, hair->point_count);
    tsl_strands unposed = *hair;
    unposed.rest = NULL; // nothing here reads it
    tsl_tile_pass pass = {TSL_PICK(tsl_read_frames_tile), frames, .spare = 9, .ignores_arc = true};
    return !frames || tsl_tile_run(scope->context, &unposed, &pass, NULL) ? NULL : frames;
}

void tsl_frames_solve(const tsl_strands *hair, size_t strand, const tsl_quat *frames,
                      float *twist) {
    const tsl_vec3 *points = hair->positions + hair->offsets[strand];
    size_t count = tsl_points_in(hair, strand);
    tsl_quat transported = hair->base[strand];
    float before = 0;
    for (size_t start = 0; start < count; start += LANES) {
        size_t size = TSL_MIN((size_t)LANES, count - start);
        vf sines = {0}, cosines = {0};
        for (size_t k = 0; k < size; k++) {
            transported = aim(transported, segment(points, count, start + k));
            tsl_quat offset = quat_mul(quat_inverse(transported), frames[start + k]);
            sines[k] = offset.z, cosines[k] = offset.w;
        }
        vf angles = 2 * vf_atan2(sines, cosines);
        for (size_t k = 0; k < size; k++)
            twist[start + k] = before =
                angles[k] + 2 * TSL_PIF * floorf((before - angles[k]) / (2 * TSL_PIF) + 0.5f);
    }
}

void tsl_frames_set(tsl_strands *hair, const float *twist) {
    TSL_SET(hair->twist, twist);
    TSL_SET(hair->twist_positions, NULL);
    TSL_SET(hair->twist_base, NULL);
}

TSL_KERNEL(tsl_settle_frames_tile, tsl_tile *tile, const void *twist) {
    vf3 *tangents = (vf3 *)tile->spare, *normals = tangents + tile->rows;
    vf *scratch = (vf *)(normals + tile->rows);
    vquat base = tsl_tile_frames(tile, tile->hair->base);
    tsl_tile_tangents(tile->p, tile->rows, vquat_z(base), tangents, scratch);
    tsl_tile_normals(tile, tangents, normals, scratch);
    tsl_tile_twist(tile, base, tangents, normals, NULL, scratch, (float *)twist);
}

const tsl_strands *tsl_frames_settled(tsl_scope *scope, const tsl_strands *hair) {
    if (!hair->twist_positions) return hair;
    float *twist = TSL_NEW(scope, float, hair->point_count);
    tsl_strands *settled = tsl_clone_value(scope, hair), unposed = *hair;
    unposed.rest = NULL; // nothing here reads it
    tsl_tile_pass pass = {TSL_PICK(tsl_settle_frames_tile), twist, .spare = 6 + TSL_NORMALS_SCRATCH,
                          .ignores_arc = true};
    if (!settled || tsl_tile_run(scope->context, &unposed, &pass, NULL)) return NULL;
    tsl_frames_set(settled, twist);
    return settled;
}
