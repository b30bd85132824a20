// A rotational blend turns each segment through a halfway direction. That is the middle of the
// shortest arc, unless the segment before it went round the other way: so a tip that swings past
// 180 degrees from its other pose carries on, where a shortest arc would flip. It needs no memory
// of earlier frames, and holds until the poses are 270 degrees apart.
#include "motion/direct/blend.h"

#include "geometry/strands/frames.h"
#include "geometry/strands/match.h"
#include "geometry/strands/tile_frames.h"

typedef struct blending {
    const tsl_strands *other;
    const uint32_t *partners; // NULL if the strands are in the same order
    const tsl_blend_options *options;
    tsl_vec3 shift; // from the other's origin to ours
    tsl_quat *base;
    float *twist; // NULL if both have the frames of one shape, which then serve the blend too
} blending;

typedef struct pose {
    vquat base;
    vf3 *p, *tangents, *normals;
    vf *lengths;
} pose;

enum { POSE_ROWS = 7, SPARE_ROWS = 3 + 2 * POSE_ROWS + 10 };

// Points the tile at the other hair, and returns the lanes that are there. Others borrow a strand.
TSL_INLINE vi find_partners(const blending *job, tsl_tile *tile) {
    vi found = vi_all(-1);
    tile->hair = job->other;
    for (int lane = 0; job->partners && lane < LANES; lane++) {
        uint32_t partner = job->partners[tile->strand[lane]];
        if (partner == TSL_NONE) found[lane] = tile->last[lane] = 0, partner = 0;
        tile->strand[lane] = partner, tile->first[lane] = job->other->offsets[partner];
    }
    return found;
}

TSL_INLINE pose read_pose(const blending *job, bool turns, const tsl_tile *tile, vf3 *p, vf *rows,
                          vf *scratch) {
    pose read = {tsl_tile_frames(tile, tile->hair->base), p, (vf3 *)rows, (vf3 *)rows + tile->rows,
                 rows + 6 * tile->rows};
    if (turns) tsl_tile_tangents(p, tile->rows, vquat_z(read.base), read.tangents, read.lengths);
    if (job->twist) tsl_tile_normals(tile, read.tangents, read.normals, scratch);
    return read;
}

TSL_INLINE void carry_pose(pose *moved, size_t rows, vquat turn, vf3 root) {
    vf3 from = moved->p[0];
    moved->base = vquat_mul(turn, moved->base);
    for (size_t k = 0; k < rows; k++) {
        moved->p[k] = vf3_add(root, vquat_rotate(turn, vf3_sub(moved->p[k], from)));
        moved->tangents[k] = vquat_rotate(turn, moved->tangents[k]);
        moved->normals[k] = vquat_rotate(turn, moved->normals[k]);
    }
}

// The other's base, signed to agree with ours as it did at rest, so it may turn past 180 degrees.
TSL_INLINE vquat signed_base(const tsl_tile *ours, const tsl_tile *theirs, vquat a, vquat b) {
    vf at_rest = vquat_dot(tsl_tile_frames(ours, tsl_at_rest(ours->hair)->base),
                           tsl_tile_frames(theirs, tsl_at_rest(theirs->hair)->base));
    vf sign = vf_select(vf_below(at_rest, 0), vf_all(-1), vf_all(1));
    return vquat_scale(b, vf_select(vf_below(vquat_dot(a, b) * sign, -0.7f), -sign, sign));
}

// The direction halfway between two segments. It is on the ring square to their difference, and
// `ahead` and `aside` are the cosine and sine of how far round that ring it is from their sum.
typedef struct halfway {
    vf3 direction;
    vf ahead, aside;
    vf size; // of the sum: 2 when the segments agree, and 0 when they are opposite
} halfway;

// Sizes of the sum: 170 and 150 degrees apart, where its direction stops meaning much, and 90 and
// 50 degrees apart, between which the long way round is given up.
static const float OPPOSITE = 0.17f, NEARLY_OPPOSITE = 0.5f, SQUARE = 1.41f, ALIKE = 1.8f;

// A detour round the ring is handed on unchanged: undoing it by degrees would make the tip whip.
TSL_INLINE halfway next_halfway(vf3 a, vf3 b, halfway before, bool at_root) {
    vf3 sum = vf3_add(a, b);
    vf size = vf3_length(sum);
    if (!vi_bits(vf_below(size, ALIKE)))
        return (halfway){vf3_scale(sum, 1 / size), vf_all(1), vf_all(0), size};
    vf3 chord = vf3_unit(vf3_sub(a, b), vf3_zero());
    vf3 any = vf3_unit(vf3_cross(a, vf3_all(v3(0.36f, 0.48f, 0.8f))), vf3_all(v3(0.8f, -0.6f, 0)));
    vf3 kept = vf3_unit(vf3_reject(before.direction, chord), any);
    vf3 shortest = vf3_select(vf_above(size, 1e-3f), vf3_scale(sum, 1 / size), kept);
    vf3 across = vf3_cross(chord, shortest), found;
    if (at_root) {
        vf lean = 3 * vf_at_least(OPPOSITE - size, 0) - 2 * vf_at_most(vf3_dot(sum, kept), 0);
        found = vf3_madd(sum, kept, lean);
    } else {
        vf3 usual = vf3_madd(vf3_scale(shortest, before.ahead), across, before.aside);
        vf trust = vf_smoothstep(vf_min(size, before.size) / NEARLY_OPPOSITE);
        vf firm = vf_smoothstep(vf_min(size, before.size) - NEARLY_OPPOSITE);
        found =
            vf3_lerp(kept, vf3_scale(usual, vf_lerp(vf3_dot(usual, kept), vf_all(1), firm)), trust);
    }
    found = vf3_lerp(vf3_unit(found, kept), shortest,
                     vf_smoothstep((size - SQUARE) / (ALIKE - SQUARE)));
    found = vf3_unit(found, shortest);
    return (halfway){found, vf3_dot(found, shortest), vf3_dot(found, across), size};
}

// The stages below are separate loops, because rows of a short loop overlap in the processor.
typedef struct mixing {
    size_t rows;
    pose a, b;
    vf *weights;  // at each point
    vf *shares;   // of each segment, from the nearer pose: negative from `b`
    vf3 *middles; // halfway between the poses' segments
    vf3 *tangents;
    vf *scratch; // two rows
} mixing;

TSL_INLINE vf3 from_nearer(vf share, const vf3 *a, const vf3 *b, size_t k) {
    return vf3_select((vi)share >> 31, b[k], a[k]);
}

TSL_INLINE void find_middles(const mixing *mix) {
    halfway half = {vquat_z(vquat_nlerp(mix->a.base, mix->b.base, vf_all(0.5f)))};
    for (size_t k = 0; k < mix->rows; k++) {
        half = next_halfway(mix->a.tangents[k], mix->b.tangents[k], half, k == 0);
        mix->middles[k] = half.direction;
        vf weight = 0.5f * (mix->weights[k] + mix->weights[TSL_MIN(k + 1, mix->rows - 1)]);
        mix->shares[k] = vf_select(vf_above(weight, 0.5f), -(1 - weight), vf_abs(weight));
    }
}

// Spherical interpolation from the nearer pose to the middle, which is never 180 degrees away.
TSL_INLINE void turn_segments(const mixing *mix) {
    vf *turns = mix->scratch;
    for (size_t k = 0; k < mix->rows; k++) {
        // The arc cosine, to 7e-5 radians (Abramowitz and Stegun, 4.4.45).
        vf cosine = vf3_dot(mix->a.tangents[k], mix->middles[k]), x = vf_at_most(vf_abs(cosine), 1);
        vf acute = vf_sqrt(1 - x) *
                   (0.24998925f + x * (-0.03375905f + x * (0.01181900f - x * 0.00298086f)));
        turns[k] = vf_at_least(vf_select(vf_below(cosine, 0), 0.5f - acute, acute), 1e-4f);
    }
    for (size_t k = 0; k < mix->rows; k++) {
        vf done = 2 * vf_abs(mix->shares[k]) * turns[k];
        vf3 nearer = from_nearer(mix->shares[k], mix->a.tangents, mix->b.tangents, k);
        mix->tangents[k] = vf3_madd(vf3_scale(nearer, vf_sin_turns(turns[k] - done)),
                                    mix->middles[k], vf_sin_turns(done));
    }
    for (size_t k = 0; k < mix->rows; k++)
        mix->tangents[k] = vf3_unit(mix->tangents[k], mix->middles[k]);
}

// sin(t x) / sin(x), from 1 - cos(x), by a series whose last term stands for all the rest. Up to 90
// degrees, it turns a segment to within 0.02 of a degree.
TSL_INLINE vf slerp_weight(vf t, vf fall) {
    vf tt = t * t, sum = 1 + fall * (16 - tt) * (1.79f / 36);
    sum = 1 + fall * (9 - tt) * (1.f / 21) * sum;
    sum = 1 + fall * (4 - tt) * (1.f / 10) * sum;
    return t * (1 + fall * (1 - tt) * (1.f / 3) * sum);
}

// The usual case in one step: no frames to blend, and no segment over 90 degrees from its partner.
// Returns whether it was so; if not, nothing has moved.
TSL_INLINE bool turn_nearby(const mixing *mix, vf3 *a, const vf3 *b) {
    size_t rows = mix->rows;
    vf3 *steps = mix->tangents;
    for (size_t k = 0; k + 1 < rows; k++) {
        vf3 from = vf3_sub(a[k + 1], a[k]), to = vf3_sub(b[k + 1], b[k]);
        vf from_length = vf3_length(from) + 1e-12f, to_length = vf3_length(to) + 1e-12f;
        vf both = from_length * to_length, weight = 0.5f * (mix->weights[k] + mix->weights[k + 1]);
        vf fall = vf_keep(vf_above(both, 1e-23f), 1 - vf3_dot(from, to) / both);
        if (vi_bits(vf_above(fall, 1))) return false;
        steps[k] = vf3_madd(vf3_scale(from, slerp_weight(1 - weight, fall) * to_length), to,
                            slerp_weight(weight, fall) * from_length);
        mix->scratch[k] = vf_lerp(from_length, to_length, weight);
    }
    vi whole = vi_all(-1), none = vi_all(-1);
    vf3 at = vf3_lerp(a[0], b[0], mix->weights[0]);
    for (size_t k = 0; k < rows; k++) {
        if (k)
            at = vf3_madd(at, steps[k - 1],
                          mix->scratch[k - 1] /
                              vf_sqrt(vf3_dot(steps[k - 1], steps[k - 1]) + 1e-36f));
        whole &= ~vf_below(mix->weights[k], 1), none &= ~vf_above(mix->weights[k], 0);
        a[k] = vf3_select(none, a[k], vf3_select(whole, b[k], at));
    }
    return true;
}

// Points are one pose's own for as long as the weight has been 0, or 1, all the way from the root.
TSL_INLINE void lay_segments(const mixing *mix) {
    pose a = mix->a, b = mix->b;
    vi whole = vi_all(-1), none = vi_all(-1);
    vf3 at = vf3_lerp(a.p[0], b.p[0], mix->weights[0]);
    for (size_t k = 0; k < mix->rows; k++) {
        whole &= ~vf_below(mix->weights[k], 1), none &= ~vf_above(mix->weights[k], 0);
        a.p[k] = vf3_select(none, a.p[k], vf3_select(whole, b.p[k], at));
        vf weight = mix->shares[k] + vf_keep((vi)mix->shares[k] >> 31, vf_all(1));
        at = vf3_madd(at, mix->tangents[k], vf_lerp(a.lengths[k], b.lengths[k], weight));
    }
}

TSL_INLINE void move_points(const mixing *mix) {
    for (size_t k = 0; k < mix->rows; k++)
        mix->a.p[k] = vf3_select(vf_below(mix->weights[k], 1),
                                 vf3_lerp(mix->a.p[k], mix->b.p[k], mix->weights[k]), mix->b.p[k]);
}

// Leaves in `a.normals` the nearer pose's, carried onto the new segments, and in the first row of
// scratch how much further to roll them: a share of how far apart the two are at the middle.
TSL_INLINE void mix_normals(const mixing *mix) {
    pose a = mix->a, b = mix->b;
    vf *sines = mix->scratch, *cosines = sines + mix->rows;
    for (size_t k = 0; k < mix->rows; k++) {
        vf3 from = vf3_transport(a.normals[k], a.tangents[k], mix->middles[k]);
        vf3 to = vf3_transport(b.normals[k], b.tangents[k], mix->middles[k]);
        sines[k] = vf3_dot(vf3_cross(from, to), mix->middles[k]), cosines[k] = vf3_dot(from, to);
    }
    tsl_unwound_angles(sines, cosines, NULL, mix->rows);
    for (size_t k = 0; k < mix->rows; k++) {
        vf share = mix->shares[k];
        sines[k] *= share;
        a.normals[k] =
            vf3_transport(from_nearer(share, a.normals, b.normals, k),
                          from_nearer(share, a.tangents, b.tangents, k), mix->tangents[k]);
    }
}

TSL_KERNEL(tsl_blend_tile, tsl_tile *tile, const void *user) {
    const blending *job = user;
    size_t rows = tile->rows;
    bool rotational = job->options->mode == TSL_BLEND_ROTATIONAL;
    vf3 *points = (vf3 *)tile->spare;
    vf *poses = tile->spare + 3 * rows, *weights = poses + 2 * POSE_ROWS * rows;
    mixing mix = {rows,
                  .weights = weights,
                  weights + rows,
                  (vf3 *)(weights + 2 * rows),
                  (vf3 *)(weights + 5 * rows),
                  weights + 8 * rows};
    tsl_tile theirs = *tile;
    vi found = find_partners(job, &theirs);
    tsl_tile_load(&theirs, &job->other->positions->x, 3, (vf *)points);
    tsl_tile_prefetch(&theirs, job->other->positions, 3);
    for (size_t k = 0; k < rows; k++) {
        points[k] = vf3_add(points[k], vf3_all(job->shift));
        weights[k] = vf_keep(found, vf_clamp(tsl_row(tile->in[0], k), 0, 1));
    }
    tsl_tile_prefetch(tile, tile->hair->positions, 3);
    bool done = rotational && !job->twist && job->options->space == TSL_IN_WORLD &&
                turn_nearby(&mix, tile->p, points);
    bool turns = !done && (rotational || job->twist);
    mix.a = read_pose(job, turns, tile, tile->p, poses, (vf *)mix.middles);
    if (tile->hair->rest) tsl_tile_prefetch(tile, tile->hair->rest->positions, 3);
    mix.b = read_pose(job, turns, &theirs, points, poses + POSE_ROWS * rows, (vf *)mix.middles);
    if (job->options->space == TSL_ON_ROOTS)
        carry_pose(&mix.b, rows,
                   vquat_mul(tsl_tile_root_turn(tile), vquat_inverse(tsl_tile_root_turn(&theirs))),
                   tile->p[0]);
    mix.b.base = signed_base(tile, &theirs, mix.a.base, mix.b.base);
    vquat base = vquat_select(vf_above(weights[0], 0),
                              vquat_nlerp(mix.a.base, mix.b.base, weights[0]), mix.a.base);
    for (int lane = 0; lane < LANES; lane++)
        job->base[tile->strand[lane]] = vquat_lane(&base, lane);

    if (done) return;
    if (turns) find_middles(&mix);
    if (rotational) {
        turn_segments(&mix);
        lay_segments(&mix);
    } else {
        move_points(&mix);
        if (job->twist) tsl_tile_tangents(tile->p, rows, vquat_z(base), mix.tangents, mix.scratch);
    }
    if (!job->twist) return;
    mix_normals(&mix);
    tsl_tile_twist(tile, base, mix.tangents, mix.a.normals, mix.scratch, (vf *)mix.middles,
                   job->twist);
}

static tsl_strands *take_shape(tsl_scope *scope, const tsl_strands *hair,
                               const tsl_strands *other) {
    tsl_strands *taken = tsl_clone_value(scope, hair);
    if (!taken) return NULL;
    taken->origin = other->origin;
    TSL_SET(taken->positions, other->positions);
    TSL_SET(taken->base, other->base);
    TSL_SET(taken->twist, other->twist);
    TSL_SET(taken->twist_positions, other->twist_positions);
    TSL_SET(taken->twist_base, other->twist_base);
    return taken;
}

tsl_status tsl_blend(tsl_context *context, const tsl_strands *hair, const tsl_strands *other,
                     const tsl_blend_options *options, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    blending job = {other, tsl_match_strands(scope, hair, other, options->other_name, true),
                    options, d3_between(hair->origin, other->origin)};
    if (context->status || !hair->count || tsl_field_is(options->weight, 0))
        return TSL_PUBLISH(context, out, hair);
    if (options->space == TSL_ON_ROOTS) job.shift = v3(0, 0, 0); // it would only cost precision
    bool as_it_stands = !job.partners && options->space == TSL_IN_WORLD;
    if (as_it_stands && tsl_field_is(options->weight, 1)) {
        tsl_strands *taken = take_shape(scope, hair, other);
        return TSL_PUBLISH(context, out, taken);
    }
    tsl_strands *made = tsl_strands_edit(scope, hair);
    job.base = TSL_NEW(scope, tsl_quat, hair->count);
    TSL_TRY(context->status);
    if (job.partners || made->twist != other->twist ||
        made->twist_positions != other->twist_positions || made->twist_base != other->twist_base)
        tsl_frames_set(made, job.twist = TSL_NEW(scope, float, hair->point_count));
    TSL_SET(made->base, job.base);
    tsl_tile_pass pass = {TSL_PICK(tsl_blend_tile),
                          &job,
                          {{"weight", options->weight}},
                          .spare = SPARE_ROWS,
                          .ignores_arc = true};
    tsl_tile_run(context, hair, &pass, made->positions);
    return TSL_PUBLISH(context, out, made);
}

tsl_status tsl_as_pose(tsl_context *context, const tsl_strands *hair, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    tsl_strands *posed = tsl_clone_value(scope, hair);
    if (posed) TSL_SET(posed->rest, tsl_at_rest(hair));
    return TSL_PUBLISH(context, out, posed);
}
