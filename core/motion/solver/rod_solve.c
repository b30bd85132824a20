// One Newton iteration for a vector of rods, in time linear in their length, for a TSL_PICK_WIDE.
//
// The unknowns are each edge's turn and lengthening, so edges keep their lengths however far they
// swing, and floats suffice where positions would need doubles. A sweep from the tip condenses the
// rod beyond each joint into a stiffness and a load on that joint's shift and turn, as in
// Featherstone's articulated-body algorithm; a sweep from the root then reads off the answer.
// The rod is that of Bergou et al., "Discrete Elastic Rods", with a quaternion on each edge.
#include "motion/solver/step.h"

static const float MOST_TURN = 0.5f; // radians of one edge in one iteration

// Past its free bend a joint gains this many times its stiffness, for each free bend more.
static const float HARDENING = 60;

// The rod beyond a point: half of x'Px + 2x'Qa + a'Ra, less p'x + r'a, for a shift x and a turn a.
typedef struct beyond {
    vsym P, R;
    vf3 Q[3]; // rows
    vf3 p, r;
} beyond;

TSL_INLINE vf3 row0(vsym m) { return (vf3){m.xx, m.xy, m.xz}; }
TSL_INLINE vf3 row1(vsym m) { return (vf3){m.xy, m.yy, m.yz}; }
TSL_INLINE vf3 row2(vsym m) { return (vf3){m.xz, m.yz, m.zz}; }

TSL_INLINE vf3 vsym_times(vsym m, vf3 a) {
    return (vf3){vf3_dot(row0(m), a), vf3_dot(row1(m), a), vf3_dot(row2(m), a)};
}

TSL_INLINE vf3 combine(const vf3 rows[3], vf3 a) {
    return vf3_madd(vf3_madd(vf3_scale(rows[0], a.x), rows[1], a.y), rows[2], a.z);
}

TSL_INLINE vsym vsym_less_outer(vsym m, vf3 a, vf3 b) {
    return (vsym){m.xx - a.x * b.x, m.xy - a.x * b.y, m.xz - a.x * b.z,
                  m.yy - a.y * b.y, m.yz - a.y * b.z, m.zz - a.z * b.z};
}

TSL_INLINE vsym vsym_sum(vsym a, vsym b) {
    return (vsym){a.xx + b.xx, a.xy + b.xy, a.xz + b.xz, a.yy + b.yy, a.yz + b.yz, a.zz + b.zz};
}

// By LDL', which stays accurate when bending is far stiffer than twisting.
TSL_INLINE vsym vsym_inverse(vsym m) {
    vf least = 2e-6f * (vf_abs(m.xx) + vf_abs(m.yy) + vf_abs(m.zz));
    vf d0 = 1 / vf_max(m.xx, least), l10 = m.xy * d0, l20 = m.xz * d0;
    vf d1 = 1 / vf_max(m.yy - l10 * m.xy, least), rest = m.yz - l10 * m.xz, l21 = rest * d1;
    vf d2 = 1 / vf_max(m.zz - l20 * m.xz - l21 * rest, least), n20 = l10 * l21 - l20;
    vf xz = n20 * d2, yz = -l21 * d2, ld = l10 * d1;
    return (vsym){d0 + l10 * ld + n20 * xz, n20 * yz - ld, xz, d1 - l21 * yz, yz, d2};
}

TSL_INLINE void add_load(beyond *b, const tsl_load *load) {
    b->P = vsym_sum(b->P, load->stiffness);
    b->p = vf3_add(b->p, load->force);
}

TSL_INLINE void condense_stretch(beyond *b, vf3 tangent, vf stiffness, vf tension,
                                 tsl_gains *gains) {
    vf3 u = vsym_times(b->P, tangent), w = combine(b->Q, tangent);
    vf give = 1 / (vf_abs(vf3_dot(tangent, u)) + stiffness);
    vf stretch = gains->stretch = give * (vf3_dot(tangent, b->p) - tension);
    vf3 gu = gains->stretch_per_shift = vf3_scale(u, give);
    vf3 gw = gains->stretch_per_turn = vf3_scale(w, give);
    b->P = vsym_less_outer(b->P, gu, u);
    b->R = vsym_less_outer(b->R, gw, w);
    b->Q[0] = vf3_msub(b->Q[0], w, gu.x);
    b->Q[1] = vf3_msub(b->Q[1], w, gu.y);
    b->Q[2] = vf3_msub(b->Q[2], w, gu.z);
    b->p = vf3_msub(b->p, u, stretch);
    b->r = vf3_msub(b->r, w, stretch);
}

// Refers everything to a point that is `e` nearer the root, on the same edge.
TSL_INLINE void move_back(beyond *b, vf3 e) {
    vf3 *Q = b->Q;
    vf3 old0 = vf3_cross(e, (vf3){Q[0].x, Q[1].x, Q[2].x}),
        old1 = vf3_cross(e, (vf3){Q[0].y, Q[1].y, Q[2].y});
    vf old2z = e.x * Q[1].z - e.y * Q[0].z;
    Q[0] = vf3_add(Q[0], vf3_cross(e, row0(b->P)));
    Q[1] = vf3_add(Q[1], vf3_cross(e, row1(b->P)));
    Q[2] = vf3_add(Q[2], vf3_cross(e, row2(b->P)));
    vf3 new0 = vf3_msub(vf3_scale(Q[2], e.y), Q[1], e.z),
        new1 = vf3_msub(vf3_scale(Q[0], e.z), Q[2], e.x);
    vf new2z = e.x * Q[1].z - e.y * Q[0].z;
    b->R = vsym_sum(b->R, (vsym){old0.x + new0.x, old0.y + new0.y, old0.z + new0.z, old1.y + new1.y,
                                 old1.z + new1.z, old2z + new2z});
    b->r = vf3_add(b->r, vf3_cross(e, b->p));
}

TSL_INLINE void condense_joint(beyond *b, vsym K, vf3 inputs, tsl_gains *gains) {
    vsym D = vsym_inverse(vsym_sum(b->R, K)), R = b->R;
    vf3 *Q = b->Q, *E = gains->per_shift, *F = gains->per_turn;
    vf3 free = gains->free = vsym_times(D, vf3_add(b->r, inputs));
    b->p = vf3_sub(b->p, (vf3){vf3_dot(Q[0], free), vf3_dot(Q[1], free), vf3_dot(Q[2], free)});
    b->r = vf3_sub(b->r, vsym_times(R, free));
    E[0] = vsym_times(D, Q[0]), E[1] = vsym_times(D, Q[1]), E[2] = vsym_times(D, Q[2]);
    b->P = (vsym){b->P.xx - vf3_dot(Q[0], E[0]), b->P.xy - vf3_dot(Q[0], E[1]),
                  b->P.xz - vf3_dot(Q[0], E[2]), b->P.yy - vf3_dot(Q[1], E[1]),
                  b->P.yz - vf3_dot(Q[1], E[2]), b->P.zz - vf3_dot(Q[2], E[2])};
    F[0] = vsym_times(D, row0(K)), F[1] = vsym_times(D, row1(K)), F[2] = vsym_times(D, row2(K));
    // R D K equals K - K D K, without the cancellation.
    b->R = (vsym){vf3_dot(row0(R), F[0]), vf3_dot(row0(R), F[1]), vf3_dot(row0(R), F[2]),
                  vf3_dot(row1(R), F[1]), vf3_dot(row1(R), F[2]), vf3_dot(row2(R), F[2])};
    Q[0] = vsym_times(K, E[0]), Q[1] = vsym_times(K, E[1]), Q[2] = vsym_times(K, E[2]);
}

// An edge that stands for a curl is a spring, which hardens without bound at the end of its give.
TSL_INLINE void harden_spring(const tsl_material_row *material, vf extension, vf last, vf rate,
                              vf *stiffness, vf *tension) {
    vi springy = vf_above(material->give, 0);
    vf used = vf_keep(springy, vf_max(extension, extension * (-1 / TSL_CLOSING)) / material->give),
       squared = vf_at_most(used * used, 0.99f);
    vf secant = 1 / (1 - squared), viscous = vf_keep(springy, material->viscosity * rate);
    *tension = *stiffness * (extension * secant + viscous * (extension - last));
    *stiffness *= (1 + squared) * secant * secant + viscous;
}

TSL_INLINE void sweep_in(const tsl_strip *strip) {
    vf rate = 1 / strip->dt;
    vf stiffening = strip->rest_shape->preload;
    beyond b = {0};
    vf3 spin =
        tsl_half_spin(strip->work[strip->rows - 1].frame, strip->nodes[strip->rows - 1].frame);
    for (size_t k = strip->rows; --k;) {
        tsl_work *work = &strip->work[k];
        const tsl_material_row *material = &strip->material[k];
        vf length = strip->groom[k].length + work->extension;
        vf stretch = material->stretch, tension = stretch * work->extension;
        if (strip->step->inputs->material->has_springs)
            harden_spring(material, work->extension, strip->nodes[k].extension, rate, &stretch,
                          &tension);
        tension += strip->rest_shape[k].preload * material->held;
        add_load(&b, &work->load);
        condense_stretch(&b, work->tangent, stretch, tension, &work->gains);
        vf back = length;
        if (work->pressed) {
            back *= work->along;
            move_back(&b, vf3_scale(work->tangent, length - back));
            add_load(&b, &work->edge_load);
        }
        move_back(&b, vf3_scale(work->tangent, back));
        // A taut edge resists turning. A compressed one would help, and is left out to stay stable.
        // Twist has no inertia; a trace of it keeps the rounding of the rest from swamping it.
        vf trace = 1e-5f * vf_abs(b.R.xx + b.R.yy + b.R.zz);
        b.R = vsym_add_axial(b.R, work->tangent, vf_at_least(tension, 0) * length + trace, trace);

        vf3 inner = tsl_half_spin(work[-1].frame, strip->nodes[k - 1].frame);
        vf viscous = material->viscosity * rate;
        vf3 strain = tsl_joint_strain(work[-1].frame, strip->rest_shape[k].joint, work->frame);
        vf3 before = k > 1 ? work[-1].tangent : vquat_z(work[-1].frame);
        vf gain = {0}, squared = vf3_squared_gap(work->tangent, before), free = material->free_bend;
        vi tight = vf_less(free * free, squared);
        if (vi_bits(tight)) {
            vf excess = vf_keep(tight, vf_at_least(vf_sqrt(squared) - free, 0));
            gain = HARDENING * excess / free;
            strain = vf3_madd(strain, vf3_unit(vf3_cross(before, work->tangent), vf3_zero()),
                              0.5f * gain * excess);
        }
        strain = vf3_madd(strain, vf3_sub(spin, inner), 2 * viscous);
        vf bend = material->bend * stiffening, twist = material->twist * stiffening;
        vf3 inputs = vf3_msub(vf3_scale(work->axis, (bend - twist) * vf3_dot(work->axis, strain)),
                              strain, bend);
        condense_joint(&b,
                       vsym_add_axial((vsym){0}, work->axis, bend * (1 + viscous + gain),
                                      twist * (1 + viscous)),
                       inputs, &work->gains);
        spin = inner;
    }
}

// Leaves each edge's turn in `free`, its lengthening in `stretch` and its end's shift in
// `per_shift[0]`. Returns the largest turn, squared.
TSL_INLINE vf sweep_out(const tsl_strip *strip) {
    vf3 shift = vf3_zero(), turn = vf3_zero();
    vf most = {0};
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        tsl_gains *gains = &work->gains;
        gains->free = turn = vf3_add(vf3_sub(gains->free, combine(gains->per_shift, shift)),
                                     combine(gains->per_turn, turn));
        shift = vf3_madd(shift, vf3_cross(turn, work->tangent),
                         strip->groom[k].length + work->extension);
        gains->stretch -=
            vf3_dot(gains->stretch_per_shift, shift) + vf3_dot(gains->stretch_per_turn, turn);
        gains->per_shift[0] = shift = vf3_madd(shift, work->tangent, gains->stretch);
        most = vf_max(most, vf3_dot(turn, turn));
    }
    return vf_select(vf_finite(vf3_dot(shift, shift)), most, vf_all(INFINITY));
}

// Rounding can defeat the sweep where a very limp rod is held very firmly. Such a strand reports a
// wild turn and stays put; in a shorter step its inertia counts for more.
TSL_INLINE void drop_failed(const tsl_strip *strip, vf *turn) {
    vi sound = vf_finite(*turn);
    if (!vi_bits(~sound)) return;
    *turn = vf_select(sound, *turn, vf_all(1));
    for (tsl_work *work = strip->work + 1; work < strip->work + strip->rows; work++) {
        tsl_gains *gains = &work->gains;
        gains->free = vf3_select(sound, gains->free, vf3_zero());
        gains->per_shift[0] = vf3_select(sound, gains->per_shift[0], vf3_zero());
        gains->stretch = vf_keep(sound, gains->stretch);
    }
}

// A spring goes at most half of the way to the end of its give in one iteration.
TSL_INLINE void limit_springs(const tsl_strip *strip) {
    vf3 lost = vf3_zero();
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        vf give = strip->material[k].give, wanted = work->gains.stretch;
        vf allowed = vf_min(vf_max(wanted, -0.5f * (TSL_CLOSING * give + work->extension)),
                            0.5f * (give - work->extension));
        work->gains.stretch = vf_select(vf_above(give, 0), allowed, wanted);
        lost = vf3_madd(lost, work->tangent, wanted - work->gains.stretch);
        work->gains.per_shift[0] = vf3_sub(work->gains.per_shift[0], lost);
    }
}

TSL_KERNEL(tsl_chain_solve, const tsl_strip *strip, vf *turn) {
    sweep_in(strip);
    *turn = sweep_out(strip);
    drop_failed(strip, turn);
    if (strip->step->inputs->material->has_springs) limit_springs(strip);
    *turn = vf_keep(strip->live, *turn);
    vf scale = vf_keep(strip->live, vf_at_most(MOST_TURN / vf_sqrt(*turn + 1e-20f), 1));
    for (size_t k = 1; k < strip->rows; k++) {
        tsl_work *work = &strip->work[k];
        work->moved = vf3_madd(work->moved, work->gains.per_shift[0], scale);
        vf3 half = vf3_scale(work->gains.free, 0.5f * scale);
        vquat q = work->frame;
        tsl_keep_quat(strip->live, &work->frame,
                      vquat_unit((vquat){vf3_add(vf3_madd(q.v, half, q.w), vf3_cross(half, q.v)),
                                         q.w - vf3_dot(half, q.v)}));
        tsl_keep(
            strip->live, &work->extension,
            vf_max(work->extension + work->gains.stretch * scale, -0.5f * strip->groom[k].length));
        tsl_work_place(work, strip->groom[k].length, k == 1);
    }
}
