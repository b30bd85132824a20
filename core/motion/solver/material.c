// Turns fields into the masses and stiffnesses of points, joints and edges.
#include "motion/solver/rods.h"

// Stiffness per unit mass of a full pin: it gives half a micrometre under the hair's own weight.
static const float PINNED = 2e7f;

// Bonds firmer than this keep the hair's volume, and links as well would be more than a step bears.
static const float FIRM_BOND = 0.15f;

typedef struct sampled {
    const float *values; // NULL for a constant
    float constant;
} sampled;

enum {
    RADIUS,
    DENSITY,
    YOUNG,
    SHEAR,
    STIFFNESS,
    DAMPING,
    VISCOSITY,
    RUBBING,
    DRAG,
    GOAL,
    PIN,
    BOND,
    MARGIN,
    FRICTION,
    CONTACT_RADIUS,
    STICTION,
    BREAK_DISTANCE,
    BEND_RADIUS,
    COMPLIANCE,
    GIVE,
    SLUMP,
    COHESION,
    CLING,
    SLACK,
    THICKNESS,
    FIELDS
};

typedef struct sampling {
    const tsl_rods *rods;
    sampled fields[FIELDS];
    float air_density;
    tsl_material *material;
} sampling;

TSL_INLINE vf value(const sampling *job, int field, const tsl_groom_row *row) {
    const sampled *from = &job->fields[field];
    return from->values ? vf_gather(from->values, row->point) : vf_all(from->constant);
}

TSL_INLINE vf width(const sampling *job, int field, const tsl_groom_row *row) {
    vf given = value(job, field, row);
    return vf_select(vf_below(given, 0), -given * row->room, given);
}

// Kilograms per metre, over pi.
TSL_INLINE vf line_density(const sampling *job, const tsl_groom_row *row) {
    vf radius = value(job, RADIUS, row);
    return value(job, DENSITY, row) * radius * radius;
}

TSL_INLINE void fill_row(const sampling *job, const tsl_groom_row *row, vf next_length, vf unit,
                         tsl_material_row *out) {
    vi live = vf_above(row->length, 0);
    vf span = 0.5f * (row->length + next_length), hinge = 0.5f * (row[-1].length + row->length);
    vf mass = span * line_density(job, row) * unit;
    vf displaced = job->air_density / value(job, DENSITY, row);
    out->mass = mass * (1 + displaced);
    out->weight = mass * (1 - displaced);

    // The joint is at the point before. The limits keep the solver's determinants within floats.
    vf radius = value(job, RADIUS, row - 1), area = radius * radius * unit;
    vf inertia = 0.25f * area * radius * radius * value(job, STIFFNESS, row - 1) / hinge;
    vf bend = vf_clamp(value(job, YOUNG, row - 1) * inertia, 1e-8f, 1e8f);
    vf twist = vf_min(vf_max(2 * value(job, SHEAR, row - 1) * inertia, 1e-3f * bend), 1e3f * bend);
    out->bend = vf_select(live, bend, vf_all(1));
    out->twist = vf_select(live, twist, vf_all(1));
    vf stretch = vf_clamp(value(job, YOUNG, row - 1) * area / row->length, 1e-3f, 1e14f);
    vf compliance = value(job, COMPLIANCE, row) * row->length, give = value(job, GIVE, row);
    vi springy = live & vf_above(compliance, 0) & vf_above(give, 1e-3f);
    out->stretch = vf_select(springy, vf_at_least(1 / (1 / stretch + compliance), 1e-3f),
                             vf_select(live, stretch, vf_all(1)));
    out->give = vf_keep(springy, vf_at_most(give, 0.45f) * row->length);

    // A joint that was groomed tighter than the radius may stay so.
    vf groomed = vf3_length(vf3_sub(vquat_z(row->frame), vquat_z(row[-1].frame)));
    out->free_bend = vf_clamp(
        vf_max(vf_max(hinge, 0.75f * row->length) / (value(job, BEND_RADIUS, row - 1) + 1e-20f),
               1.1f * groomed),
        0.01f, 1e3f);
    out->held = 1 - value(job, SLUMP, row);

    out->damping = value(job, DAMPING, row);
    out->viscosity = value(job, VISCOSITY, row);
    out->rubbing = TSL_GRAVITY * value(job, RUBBING, row);
    out->drag = job->air_density * value(job, DRAG, row) * value(job, RADIUS, row) * span * unit *
                (1 / TSL_PIF);
    out->goal = 2 * TSL_PIF * value(job, GOAL, row);
    vf pin = value(job, PIN, row);
    out->pin = PINNED * pin * pin * pin * pin;
    out->margin = value(job, MARGIN, row) + width(job, THICKNESS, row);
    out->friction = value(job, FRICTION, row);
    out->cling = TSL_GRAVITY * value(job, CLING, row);
    vi free = live & vf_below(out->pin, TSL_FIRM_PIN) & vf_below(value(job, BOND, row), FIRM_BOND);
    out->radius = vf_keep(free, width(job, CONTACT_RADIUS, row));
    out->stiction = TSL_GRAVITY * value(job, STICTION, row);
    out->break_distance = value(job, BREAK_DISTANCE, row);
}

// The lesser of a field's values at the two ends of a tether.
TSL_INLINE vf shared(const sampling *job, int field, size_t row, vi partner) {
    const tsl_groom_row *rows = job->rods->rows;
    const sampled *from = &job->fields[field];
    if (!from->values) return vf_all(from->constant);
    vi other;
    for (int lane = 0; lane < LANES; lane++)
        other[lane] = rows[partner[lane] / LANES].point[partner[lane] % LANES];
    return vf_min(value(job, field, rows + row), vf_gather(from->values, other));
}

TSL_INLINE void fill_tethers(const sampling *job, size_t row) {
    tsl_tether_strengths *out = &job->material->tethers[row];
    const tsl_tether_row *tethers = &job->rods->tethers[row * TSL_TETHER_SLOTS];
    out->slack = shared(job, SLACK, row, tethers->partner);
    for (int slot = 0; slot < TSL_TETHER_SLOTS; slot++) {
        vi partner = tethers[slot].partner;
        vf strength = slot ? shared(job, BOND, row, partner)
                           : TSL_GRAVITY * shared(job, COHESION, row, partner);
        vi acts = partner != VI_LANE + (int32_t)(row * LANES);
        out->of_slot[slot] = vf_keep(acts & vf_below(shared(job, PIN, row, partner), 1), strength);
    }
}

TSL_KERNEL_TASK(tsl_material_block) {
    const sampling *job = user;
    for (const tsl_batch *batch = job->rods->batches + begin; batch < job->rods->batches + end;
         batch++) {
        const tsl_groom_row *rows = job->rods->rows + batch->first;
        tsl_material_row *out = job->material->rows + batch->first;
        vf length = vf_all(1e-12f), mass = line_density(job, rows) * length;
        for (size_t k = 1; k < batch->rows; k++)
            length += rows[k].length, mass += rows[k].length * line_density(job, rows + k);
        out[0] = (tsl_material_row){0};
        for (size_t k = 1; k < batch->rows; k++)
            fill_row(job, rows + k, k + 1 < batch->rows ? rows[k + 1].length : vf_all(0),
                     length / mass, out + k);
        for (size_t k = 0; k < batch->rows; k++) fill_tethers(job, batch->first + k);
    }
}

static void summarise(const tsl_rods *rods, tsl_material *material) {
    vf drag = {0}, goal = {0}, pin = {0}, lock = {0}, bond = {0}, give = {0}, cling = {0},
       radius = {0}, count = {0};
    for (const tsl_material_row *row = material->rows; row < material->rows + rods->row_count;
         row++) {
        drag += row->drag, goal += row->goal, pin += row->pin, give += row->give,
            cling += row->cling;
        const vf *tethers = material->tethers[row - material->rows].of_slot;
        lock += tethers[0];
        for (int slot = 1; slot < TSL_TETHER_SLOTS; slot++) bond += tethers[slot];
        radius += row->radius, count += vf_keep(vf_above(row->radius, 0), vf_all(1));
    }
    material->has_drag = vf_sum(drag) > 0, material->has_goal = vf_sum(goal) > 0;
    material->has_pins = vf_sum(pin) > 0, material->has_bonds = vf_sum(bond) > 0;
    material->has_tethers = material->has_bonds || vf_sum(lock) > 0;
    material->has_springs = vf_sum(give) > 0, material->has_cling = vf_sum(cling) > 0;
    material->mean_radius = vf_sum(radius) / maxf(vf_sum(count), 1);
}

tsl_status tsl_material_new(tsl_context *context, const tsl_rods *rods,
                            const tsl_material_options *options, tsl_material **out) {
    TSL_SCOPE(scope, context);
    const struct {
        const char *name;
        const tsl_field *field;
    } inputs[FIELDS] = {
        [RADIUS] = {"material.radius", options->radius},
        [DENSITY] = {"material.density", options->density},
        [YOUNG] = {"material.young", options->young},
        [SHEAR] = {"material.shear", options->shear},
        [STIFFNESS] = {"stiffness", options->stiffness},
        [DAMPING] = {"damping", options->damping},
        [VISCOSITY] = {"viscosity", options->viscosity},
        [RUBBING] = {"rubbing", options->rubbing},
        [DRAG] = {"air.drag", options->drag},
        [GOAL] = {"goal.frequency", options->goal},
        [PIN] = {"pin", options->pin},
        [BOND] = {"bond", options->bond},
        [MARGIN] = {"collision.margin", options->margin},
        [FRICTION] = {"collision.friction", options->friction},
        [CONTACT_RADIUS] = {"contact.radius", options->contact_radius},
        [STICTION] = {"contact.stiction", options->stiction},
        [BREAK_DISTANCE] = {"contact.break_distance", options->break_distance},
        [BEND_RADIUS] = {"bend_radius", options->bend_radius},
        [COMPLIANCE] = {"springiness", options->compliance},
        [GIVE] = {"springiness", options->give},
        [SLUMP] = {"wetness", options->slump},
        [COHESION] = {"cohesion", options->cohesion},
        [CLING] = {"collision.cling", options->cling},
        [SLACK] = {"wetness", options->slack},
        [THICKNESS] = {"collision.thickness", options->thickness},
    };
    sampling job = {rods, .air_density = options->air_density};
    for (int i = 0; i < FIELDS; i++) {
        if (!inputs[i].field) continue;
        job.fields[i].constant = (float)inputs[i].field->numbers[0];
        if (inputs[i].field->kind != TSL_FIELD_CONSTANT)
            job.fields[i].values =
                tsl_field_sample(scope, inputs[i].field, inputs[i].name, rods->hair, TSL_PER_POINT);
    }
    job.material =
        tsl_alloc(scope, 1,
                  sizeof(tsl_material) +
                      rods->row_count * (sizeof(tsl_material_row) + sizeof(tsl_tether_strengths)));
    TSL_TRY(context->status);
    job.material->tethers = (tsl_tether_strengths *)(job.material->rows + rods->row_count);
    TSL_TRY(tsl_parallel(context, rods->batch_count, 256, TSL_PICK(tsl_material_block), &job));
    summarise(rods, job.material);
    return TSL_PUBLISH(context, out, job.material);
}
