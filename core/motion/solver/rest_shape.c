// Finds the relaxed shape from which a strand sags into its groom.
//
// From the tip inward, each joint is pre-bent against the moment of the hair beyond it, within a
// bound (Takahashi and Batty, "Rest Shape Optimization for Sag-Free Discrete Elastic Rods").
// Balanced is not stable, so the strand's stiffness matrix is then tested. One that fails is
// stiffened if a little will do. Otherwise the bound is lowered until the matrix is positive, and
// what the rod does not carry is carried by a support: forces that turn with the root and stand for
// the hair and scalp beneath. A supported edge is pulled along its groomed direction and never
// pushed, so full support is always stable.
#include "motion/solver/rods.h"

static const float SAFETY = 2;    // the strand must stand under this many times its weight
static const float MOST_BEND = 2; // radians of pre-bending over a whole straight strand
static const float MOST_JOINT = 0.5f;

// Stiffer than this, hair would move like wire. A strand that needs more gets less and less, and at
// the square of it none, so that neighbours of nearly one length move alike.
static const float MOST_STIFFENING = 4;

static const float NOTABLE_HELP = 0.01f; // of the strand's weight

typedef struct edge {
    tsl_vec3 tangent, axis;          // `axis` is the joint's
    float length, bend, twist, most; // `most` bounds the joint's moment
    tsl_vec3 weight;                 // of everything beyond the joint
    tsl_vec3 carried, moment;        // what the rod itself bears
} edge;

typedef struct matrix {
    double m[3][3];
} matrix;

static void balance(edge *edges, size_t count, float share) {
    tsl_vec3 beyond = v3(0, 0, 0);
    for (edge *e = edges + count; e-- > edges; beyond = e->moment) {
        tsl_vec3 moment = v3_madd(beyond, v3_cross(e->tangent, e->weight), e->length);
        tsl_vec3 bending = v3_reject(moment, e->tangent);
        float excess = maxf(1 - share * e->most / (v3_length(bending) + 1e-30f), 0);
        float push = minf(v3_dot(e->weight, e->tangent), 0);
        e->moment = v3_madd(moment, bending, -excess);
        e->carried = v3_madd(v3_madd(e->weight, v3_cross(bending, e->tangent), -excess / e->length),
                             e->tangent, (share - 1) * push);
    }
}

static double part(tsl_vec3 a, int axis) { return v3_axis(a, axis); }

static double joint_stiffness(const edge *e, int i, int j) {
    return (i == j) * (double)e->bend + (e->twist - e->bend) * part(e->axis, i) * part(e->axis, j);
}

// Replaces `b` by the inverse of `a` times `b`, unless `a` is not positive definite.
static bool divide(matrix a, matrix *b) {
    for (int i = 0; i < 3; i++) {
        if (!(a.m[i][i] > 0)) return false;
        for (int row = 0; row < 3; row++) {
            double factor = row == i ? 0 : a.m[row][i] / a.m[i][i];
            for (int j = 0; j < 3; j++)
                a.m[row][j] -= factor * a.m[i][j], b->m[row][j] -= factor * b->m[i][j];
        }
    }
    for (int i = 0; i < 9; i++) b->m[i / 3][i % 3] /= a.m[i / 3][i / 3];
    return true;
}

// In the edges' rotations the matrix is block tridiagonal; this eliminates it from the tip.
static bool is_stable(const edge *edges, size_t count) {
    matrix beyond = {0};
    for (const edge *e = edges + count; e-- > edges;) {
        tsl_vec3 arm = v3_scale(e->tangent, SAFETY * e->length),
                 half = v3_scale(e->moment, SAFETY / 2);
        const double skew[3][3] = {
            {0, -half.z, half.y}, {half.z, 0, -half.x}, {-half.y, half.x, 0}};
        matrix own, coupling;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {
                own.m[i][j] =
                    beyond.m[i][j] + joint_stiffness(e, i, j) + (i == j) * v3_dot(e->carried, arm) -
                    (part(e->carried, i) * part(arm, j) + part(e->carried, j) * part(arm, i)) / 2;
                coupling.m[i][j] = joint_stiffness(e, i, j) + skew[i][j];
            }
        matrix divided = coupling;
        if (!divide(own, &divided)) return false;
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 3; j++) {
                beyond.m[i][j] = joint_stiffness(e, i, j);
                for (int k = 0; k < 3; k++) beyond.m[i][j] -= coupling.m[k][i] * divided.m[k][j];
            }
    }
    return true;
}

static bool is_helped(const edge *edges, size_t count) {
    for (const edge *e = edges; e < edges + count; e++)
        if (v3_distance(e->carried, e->weight) > NOTABLE_HELP * v3_length(edges->weight))
            return true;
    return false;
}

static void stiffen(const edge *edges, size_t count, float stiffening, edge *out) {
    for (size_t k = 0; k < count; k++) {
        out[k] = edges[k];
        out[k].bend *= stiffening, out[k].twist *= stiffening, out[k].most *= stiffening;
    }
}

// Whether the strand holds its shape with no support. `trial` is room for a copy.
static bool stands(const edge *edges, size_t count, float stiffening, edge *trial) {
    stiffen(edges, count, stiffening, trial);
    balance(trial, count, 1);
    return !is_helped(trial, count) && is_stable(trial, count);
}

// How many times stiffer the strand must be to stand, up to the square of the most it may be made.
static float stiffness_needed(const edge *edges, size_t count, edge *trial) {
    float weak = 1, enough = MOST_STIFFENING * MOST_STIFFENING;
    if (!stands(edges, count, enough, trial)) return enough;
    if (stands(edges, count, weak, trial)) return weak;
    for (int i = 0; i < 6; i++) {
        float middle = sqrtf(weak * enough);
        *(stands(edges, count, middle, trial) ? &enough : &weak) = middle;
    }
    return enough;
}

// Returns the stiffening. A strand that must lean on its support is also pre-bent less, or it would
// spring out from the head whenever that falls.
static float hold_up(edge *edges, size_t count, edge *trial) {
    float needed = stiffness_needed(edges, count, trial), own = minf(MOST_STIFFENING / needed, 1);
    float stiffening = needed * own * own;
    stiffen(edges, count, stiffening, edges);
    static const float shares[] = {1, 0.5f, 0.25f, 0.1f, 0};
    for (size_t i = 0; i < TSL_COUNT(shares); i++) {
        balance(edges, count, own * shares[i]);
        if (is_stable(edges, count)) break;
    }
    return stiffening;
}

typedef struct relaxing {
    const tsl_material *material;
    const float *hold;
    tsl_vec3 gravity;
    tsl_rest_shape *rest_shape;
} relaxing;

static void read_edges(const relaxing *job, const tsl_batch *batch, int lane, tsl_vec3 gravity,
                       edge *edges) {
    const tsl_groom_row *rows = job->rest_shape->rods->rows + batch->first;
    const tsl_material_row *material = job->material->rows + batch->first;
    size_t count = (size_t)batch->last[lane];
    float length = 0, weight = 0;
    for (size_t k = 1; k <= count; k++) length += rows[k].length[lane];
    for (size_t k = count; k; k--) {
        tsl_vec3 after = quat_z(vquat_lane(&rows[k].frame, lane)),
                 before = k > 1 ? quat_z(vquat_lane(&rows[k - 1].frame, lane)) : after,
                 sum = v3_add(before, after);
        float hinge = (rows[k - 1].length[lane] + rows[k].length[lane]) / 2;
        float angle = minf(MOST_BEND * hinge / length + v3_distance(before, after) / 2, MOST_JOINT);
        weight += material[k].weight[lane];
        edges[k - 1] = (edge){after,
                              v3_scale(sum, 1 / sqrtf(v3_dot(sum, sum) + 1e-6f)),
                              rows[k].length[lane],
                              material[k].bend[lane],
                              material[k].twist[lane],
                              angle * material[k].bend[lane],
                              v3_scale(gravity, weight)};
    }
}

// The turn of a joint under its moment.
static tsl_quat sag(const edge *e) {
    float along = v3_dot(e->moment, e->axis) * (e->twist - e->bend) /
                  (e->bend + (e->twist - e->bend) * v3_dot(e->axis, e->axis));
    tsl_vec3 strain = v3_scale(v3_madd(e->moment, e->axis, -along), 1 / e->bend);
    return tsl_quat_about(v3_unit(strain, v3(0, 1, 0)), v3_length(strain));
}

static void relax_strand(const relaxing *job, const tsl_batch *batch, int lane, edge *edges) {
    const tsl_groom_row *rows = job->rest_shape->rods->rows + batch->first;
    tsl_rest_shape_row *out = job->rest_shape->rows + batch->first;
    size_t count = (size_t)batch->last[lane];
    read_edges(job, batch, lane, v3_scale(job->gravity, job->hold[batch->strand[lane]]), edges);
    out[0].preload[lane] = hold_up(edges, count, edges + count);
    if (count) job->rest_shape->supported[batch->strand[lane]] = is_helped(edges, count);
    tsl_quat to_root = quat_inverse(vquat_lane(&rows[0].frame, lane));
    float squared = v3_dot(job->gravity, job->gravity);
    vf3_set(&out[0].support, lane,
            quat_rotate(to_root, v3_scale(job->gravity, squared > 1e-12f ? 1 / squared : 0)));
    tsl_vec3 beyond = v3(0, 0, 0);
    for (size_t k = batch->rows; --k;) {
        if (k > count) {
            vquat_set(&out[k].joint, lane, TSL_IDENTITY);
            continue;
        }
        const edge *e = &edges[k - 1];
        tsl_quat relaxed = quat_mul(quat_inverse(sag(e)), vquat_lane(&rows[k].frame, lane));
        vquat_set(&out[k].joint, lane,
                  quat_unit(quat_mul(quat_inverse(vquat_lane(&rows[k - 1].frame, lane)), relaxed)));
        tsl_vec3 help = v3_sub(e->carried, e->weight);
        vf3_set(&out[k].support, lane, quat_rotate(to_root, v3_sub(help, beyond)));
        out[k].preload[lane] = v3_dot(e->carried, e->tangent);
        beyond = help;
    }
}

static void relax_block(tsl_context *context, void *user, size_t begin, size_t end) {
    TSL_SCOPE(scope, context);
    const relaxing *job = user;
    const tsl_rods *rods = job->rest_shape->rods;
    edge *edges = TSL_NEW(scope, edge, 2 * rods->most_rows);
    for (size_t i = begin * LANES; edges && i < end * LANES; i++)
        relax_strand(job, &rods->batches[i / LANES], (int)(i % LANES), edges);
}

static void rest_shape_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_rest_shape *rest_shape = value;
    visit(rest_shape->rods, user);
    visit(rest_shape->rows, user);
    visit(rest_shape->supported, user);
}

tsl_status tsl_rest_shape_new(tsl_context *context, const tsl_rods *rods,
                              const tsl_material *material, const tsl_rest_shape_options *options,
                              tsl_rest_shape **out) {
    TSL_SCOPE(scope, context);
    relaxing job = {
        material, tsl_field_sample(scope, options->hold, "hold_shape", rods->hair, TSL_PER_STRAND),
        options->gravity, tsl_alloc_value(scope, sizeof(tsl_rest_shape), rest_shape_children)};
    TSL_TRY(context->status);
    TSL_SET(job.rest_shape->rods, rods);
    TSL_SET(job.rest_shape->rows, TSL_ZEROED(scope, tsl_rest_shape_row, rods->row_count));
    TSL_SET(job.rest_shape->supported, TSL_ZEROED(scope, bool, rods->hair->count));
    tsl_parallel(context, rods->batch_count, 16, relax_block, &job);
    return TSL_PUBLISH(context, out, job.rest_shape);
}
