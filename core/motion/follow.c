// Moves dense hair with its guides. A station is eight floats, so one vector blends a whole
// station; eight points' stations are then transposed, and their offsets turned together.
#include "motion/follow.h"

#include "base/simd.h"
#include "geometry/frames.h"

typedef struct sampling {
    const tsl_following *following;
    const tsl_strands *guides;
    tsl_vec3 shift;
    tsl_station *stations;
} sampling;

static tsl_quat turn_since(tsl_quat now, tsl_quat rest, tsl_quat near) {
    tsl_quat turn = quat_mul(now, quat_inverse(rest));
    return quat_dot(turn, near) < 0 ? (tsl_quat){-turn.x, -turn.y, -turn.z, -turn.w} : turn;
}

static void sample_guides(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const sampling *job = user;
    const tsl_strands *guides = job->guides, *rest = job->following->guides;
    size_t stations = job->following->stations;
    tsl_quat *turns = TSL_NEW(scope, tsl_quat, guides->most_points);
    tsl_quat first = turn_since(guides->base[0], rest->base[0], TSL_IDENTITY);
    for (size_t i = begin; turns && i < end; i++) {
        size_t last = tsl_points_in(guides, i) - 1;
        const tsl_vec3 *points = guides->positions + guides->offsets[i];
        // Signs are chosen so that stations can be summed: alike at the roots, and smooth along.
        tsl_quat root = turn_since(guides->base[i], rest->base[i], first), before = root;
        tsl_frames_read(guides, i, turns);
        for (size_t k = 0; k <= last; k++) {
            tsl_quat after =
                turn_since(turns[k], job->following->frames[guides->offsets[i] + k], before);
            turns[k] = k ? quat_unit(quat_accumulate(before, after, 1)) : root;
            before = after;
        }
        for (size_t s = 0; s < stations; s++) {
            size_t k = s * last / (stations - 1), next = TSL_MIN(k + 1, last);
            float t = (float)(s * last - k * (stations - 1)) / (float)(stations - 1);
            job->stations[i * stations + s] =
                (tsl_station){v3_add(v3_lerp(points[k], points[next], t), job->shift),
                              .turn = t > 0 ? quat_nlerp(turns[k], turns[next], t) : turns[k]};
        }
    }
}

tsl_station *tsl_following_stations(tsl_scope *scope, const tsl_following *following,
                                    const tsl_strands *guides, tsl_dvec3 origin) {
    if (tsl_same_points(scope->context, following->guides, guides, "the guide hair")) return NULL;
    sampling job = {following, guides, d3_between(origin, guides->origin),
                    TSL_NEW(scope, tsl_station, guides->count * following->stations)};
    return tsl_parallel(scope->context, guides->count, 128, sample_guides, &job) ? NULL
                                                                                 : job.stations;
}

typedef struct follower {
    const tsl_following *following;
    const tsl_station *stations;
    const tsl_ride *ride;
    float split;
    tsl_strands *posed;
} follower;

// `line` gets a spare station at its end, so that the last needs no special case.
TSL_INLINE void blend(const tsl_station *table, size_t stations, const tsl_influence *influences,
                      size_t count, vf *line) {
    const vf *rows[TSL_MAX_FOLLOWED];
    float weights[TSL_MAX_FOLLOWED];
    for (size_t n = 0; n < count; n++)
        rows[n] = (const vf *)table + influences[n].guide * stations,
        weights[n] = influences[n].weight;
    for (size_t s = 0; s < stations; s++) {
        vf sum = rows[0][s] * weights[0];
#pragma GCC unroll 4
        for (size_t n = 1; n < count; n++) sum += rows[n][s] * weights[n];
        line[s] = sum;
    }
    line[stations] = line[stations - 1];
}

// Takes the say from guides that have strayed from the first. Returns whether any has.
TSL_INLINE bool split(const follower *job, const tsl_influence *bound, size_t count,
                      tsl_influence *now) {
    size_t stations = job->following->stations;
    vf gaps[2];
    for (int pose = 0; pose < 2; pose++) {
        const tsl_station *tips = (pose ? job->stations : job->following->rest) + stations - 1;
        const float *from[LANES];
        for (size_t n = 0; n < LANES; n++)
            from[n] = &tips[bound[n < count ? n : 0].guide * stations].position.x;
        vf tip[4];
        vf_load_across(from, 0, tip);
        gaps[pose] = vf3_length((vf3){tip[0] - tip[0][0], tip[1] - tip[1][0], tip[2] - tip[2][0]});
    }
    vf strayed = (gaps[1] - gaps[0]) * (1.5f / job->split) - 0.5f;
    if (!vi_bits(vf_above(strayed, 0))) return false;
    vf kept = 1 - vf_smoothstep(strayed);
    float total = 0;
    for (size_t n = 0; n < count; n++) total += bound[n].weight * kept[n];
    for (size_t n = 0; n < count; n++)
        now[n] = (tsl_influence){bound[n].guide, bound[n].weight * kept[n] / total};
    return true;
}

TSL_INLINE vf3 turn_by(vquat q, vf3 a) {
    vf3 twice = vf3_scale(vf3_cross(q.v, a), 2 / (vquat_dot(q, q) + 1e-12f));
    return vf3_add(vf3_madd(a, twice, q.w), vf3_cross(q.v, twice));
}

// Other weights move the hair's own guide at rest too; this puts the hair back beside it.
TSL_INLINE void keep_offsets(const follower *job, const tsl_influence *bound, tsl_influence *now,
                             size_t count, vf *line, vf *spare) {
    size_t stations = job->following->stations;
    for (size_t n = 0; n < count; n++) now[n].weight = bound[n].weight - now[n].weight;
    blend(job->following->rest, stations, now, count, spare);
    for (size_t s = 0; s < stations; s += LANES) {
        const float *lines[LANES], *shifts[LANES];
        float *to[LANES];
        for (size_t lane = 0; lane < LANES; lane++)
            lines[lane] = to[lane] = (float *)&line[s + lane],
            shifts[lane] = (float *)&spare[s + lane];
        vf at[8], shift[4];
        vf_load_across(lines, 0, at), vf_load_across(lines, 4, at + 4);
        vf_load_across(shifts, 0, shift);
        vf3 moved =
            turn_by((vquat){{at[4], at[5], at[6]}, at[7]}, (vf3){shift[0], shift[1], shift[2]});
        at[0] += moved.x, at[1] += moved.y, at[2] += moved.z;
        vf_store_across(to, 0, at);
    }
    line[stations] = line[stations - 1];
}

// Eight points. Tethers past the strand's end belong to the next one, or are the block's slack.
TSL_INLINE vf3 place(const vf *line, const tsl_tether *tethers) {
    const float *from[LANES], *below[LANES];
    for (int lane = 0; lane < LANES; lane++) from[lane] = &tethers[lane].offset.x;
    vf tether[4], low[8], high[8];
    vf_load_across(from, 0, tether);
#pragma GCC unroll 8
    for (int lane = 0; lane < LANES; lane++)
        below[lane] = (const float *)&line[(int)tethers[lane].station];
    vf t = tether[3] - vf_from(vi_truncate(tether[3]));
    vf_load_across(below, 4, low + 4), vf_load_across(below, 12, high + 4);
    vquat q = {vf3_lerp((vf3){low[4], low[5], low[6]}, (vf3){high[4], high[5], high[6]}, t),
               vf_lerp(low[7], high[7], t)};
    vf3 turned = turn_by(q, (vf3){tether[0], tether[1], tether[2]});
    vf_load_across(below, 0, low), vf_load_across(below, 8, high);
    return vf3_add(turned,
                   vf3_lerp((vf3){low[0], low[1], low[2]}, (vf3){high[0], high[1], high[2]}, t));
}

// Each store spills one float into the next point, so the order matters and the last is exact.
TSL_INLINE void store_points(vf3 p, size_t count, tsl_vec3 *to) {
    vf pairs[4];
    vf_transpose_halves(p.x, p.y, p.z, p.z, pairs);
    f4 points[LANES] = {vf_low(pairs[0]),  vf_low(pairs[1]),  vf_low(pairs[2]),  vf_low(pairs[3]),
                        vf_high(pairs[0]), vf_high(pairs[1]), vf_high(pairs[2]), vf_high(pairs[3])};
    if (count < LANES) {
        for (size_t k = 0; k < count; k++) memcpy(to + k, &points[k], sizeof *to);
        return;
    }
#pragma GCC unroll 7
    for (int k = 0; k < LANES - 1; k++) memcpy(to + k, &points[k], sizeof(f4));
    memcpy(to + LANES - 1, &points[LANES - 1], sizeof *to);
}

TSL_INLINE void follow_strand(const follower *job, size_t strand, size_t count, vf *line,
                              vf *spare) {
    const tsl_following *following = job->following;
    const tsl_strands *hair = following->hair;
    const tsl_influence *bound = following->influences + strand * count;
    tsl_influence now[TSL_MAX_FOLLOWED];
    if (job->split > 0 && split(job, bound, count, now)) {
        blend(job->stations, following->stations, now, count, line);
        keep_offsets(job, bound, now, count, line, spare);
    } else {
        blend(job->stations, following->stations, bound, count, line);
    }
    tsl_placement root = {0};
    if (job->ride)
        root = tsl_ride_root(job->ride, hair, strand);
    else
        root.turn = quat_unit((tsl_quat){line[0][4], line[0][5], line[0][6], line[0][7]});
    job->posed->base[strand] = quat_mul(root.turn, hair->base[strand]);

    size_t first = hair->offsets[strand], points = tsl_points_in(hair, strand);
    for (size_t k = 0; k < points; k += LANES) {
        vf3 p = place(line, following->tethers + first + k);
        if (!k && job->ride) {
            vf3 gap = vf3_all(v3_sub(root.position, v3(p.x[0], p.y[0], p.z[0])));
            p = vf3_madd(p, gap, (vf){1, 0.957f, 0.844f, 0.684f, 0.5f, 0.316f, 0.156f, 0.043f});
        }
        store_points(p, points - k, job->posed->positions + first + k);
    }
}

TSL_KERNEL_TASK(tsl_follow_block) {
    TSL_SCOPE(scope, context);
    const follower *job = user;
    size_t count = job->following->neighbours, room = job->following->stations + LANES;
    vf *line = TSL_ZEROED(scope, vf, 2 * room);
    for (size_t i = begin; line && i < end; i++) {
        if (count == 4)
            follow_strand(job, i, 4, line, line + room);
        else
            follow_strand(job, i, count, line, line + room);
    }
}

tsl_status tsl_follow(tsl_context *context, const tsl_following *following,
                      const tsl_strands *guides, const tsl_follow_options *options,
                      tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *hair = following->hair;
    tsl_ride ride = {.origin = guides->origin};
    if (options->roots) ride = tsl_roots_ride(scope, options->roots, hair, options->body);
    follower job = {following, tsl_following_stations(scope, following, guides, ride.origin),
                    options->roots ? &ride : NULL, options->split,
                    tsl_posed_new(scope, hair, ride.origin)};
    TSL_TRY(tsl_parallel(context, hair->count, 2048, TSL_PICK(tsl_follow_block), &job));
    tsl_posed_finish(scope, job.posed);
    return TSL_PUBLISH(context, out, job.posed);
}
