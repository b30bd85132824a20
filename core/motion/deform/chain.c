// The kernel gives the same bytes with any number of lanes, for callers from TSL_PICK_WIDE.
#include "motion/deform/chain.h"

// Metres from a wall within which the lattice tells how near it is.
static const float WALL_BAND = 0.012f;

// Walls are met by a ray, which gives no warning, so hair keeps only this far off them.
static const float WALL_MARGIN = 2e-4f;

// An edge that has been tilted by less than this many metres is not looked at again.
static const float SETTLED = 6e-4f;

// The sine of the steepest climb out of a collider that gives way to others.
static const float STEEPEST = 0.96f;

// Metres inside beyond which hair has lost the surface, and the depth that a cone's turn is worth.
static const float LOST = 0.004f, TURN_COST = 2e-4f;

// Where a mesh has sunk into a convex collider, hair passes in a layer this many metres thick on
// the mesh. It is drawn into that from up to this far away.
static const float LAYER = 0.006f, FUNNEL = 0.024f;

enum { WIDE = TSL_BODY_PARTS, TILTS = 4, WALL_TILTS = 12, CONES = 12 };

static tsl_box box_in(const tsl_placed *space, tsl_box box) {
    vi bit = VI_LANE;
    vf3 corners = {vf_select(-(bit & 1), vf_all(box.max.x), vf_all(box.min.x)),
                   vf_select(-(bit >> 1 & 1), vf_all(box.max.y), vf_all(box.min.y)),
                   vf_select(-(bit >> 2), vf_all(box.max.z), vf_all(box.min.z))};
    corners = vquat_rotate(vquat_all(quat_inverse(space->rotation)),
                           vf3_sub(corners, vf3_all(space->position)));
    return vf3_bounds(corners, corners);
}

// Moves the barrier's space to the one in which the hair's first root is as it was at rest, and
// returns the mesh's positions there.
static const tsl_vec3 *steady(tsl_scope *scope, tsl_placed *space,
                              const tsl_barrier_options *options) {
    const tsl_mesh *mesh = space->shape->mesh, *rest = space->shape->rest;
    const tsl_strands *hair = options->hair, *groom = tsl_at_rest(hair);
    size_t count = mesh->topology->vertex_count;
    if (!hair->count || !memcmp(mesh->positions, rest->positions, count * sizeof(tsl_vec3)))
        return mesh->positions;
    tsl_quat turn = quat_unit(
        quat_mul(quat_mul(hair->base[0], quat_inverse(groom->base[0])), rest->pose.rotation));
    tsl_vec3 was =
        quat_rotate(quat_inverse(rest->pose.rotation),
                    d3_between(rest->pose.origin, d3_offset(groom->origin, tsl_root(groom, 0))));
    tsl_vec3 position =
        v3_sub(d3_between(options->origin, d3_offset(hair->origin, tsl_root(hair, 0))),
               quat_rotate(turn, was));
    tsl_quat into = quat_mul(quat_inverse(turn), space->rotation);
    tsl_vec3 shift = quat_rotate(quat_inverse(turn), v3_sub(space->position, position));
    tsl_vec3 *positions = TSL_NEW(scope, tsl_vec3, count);
    for (size_t i = 0; positions && i < count; i++)
        positions[i] = v3_add(quat_rotate(into, mesh->positions[i]), shift);
    space->rotation = turn, space->position = position;
    return positions;
}

static void place_mesh(tsl_scope *scope, tsl_barrier *barrier, const tsl_barrier_options *options,
                       bool pinches) {
    tsl_placed *space = &barrier->placed;
    const tsl_shells *shells = tsl_shells_of(scope, space->shape, options->hair);
    tsl_body_pose(scope, &barrier->body, shells, steady(scope, space, options));
    tsl_quat into = quat_inverse(space->rotation);
    const float bands[] = {options->margin + 1e-4f, WALL_BAND, LAYER + FUNNEL};
    for (int part = 0; part < TSL_BODY_PARTS + pinches; part++) {
        tsl_lattice *lattice = &barrier->lattices[part];
        *lattice = tsl_lattice_new(scope, &barrier->body, part == WIDE ? TSL_SOLIDS : part,
                                   box_in(space, options->reach), bands[part]);
        if (!lattice->table) continue;
        float scale = 1 / (3 * lattice->cell);
        barrier->maps[part] = (struct tsl_to_bricks){
            v3_scale(quat_x(into), scale), v3_scale(quat_y(into), scale),
            v3_scale(quat_z(into), scale),
            v3_scale(v3_add(quat_rotate(into, space->position), lattice->corner), -scale)};
    }
}

tsl_barriers tsl_barriers_new(tsl_scope *scope, const tsl_barrier_options *options) {
    size_t count = tsl_collider_count(options->colliders);
    tsl_barriers barriers = {count, TSL_ZEROED(scope, tsl_barrier, count)};
    tsl_barrier *barrier = barriers.all;
    for (int meshes = 0; meshes < 2; meshes++)
        for (size_t i = count; i-- && !scope->context->status;) {
            if ((options->colliders[i]->mesh != NULL) != meshes) continue;
            barrier->placed = tsl_collider_place(options->colliders[i], options->origin);
            if (meshes) place_mesh(scope, barrier, options, !barriers.all->placed.shape->mesh);
            barriers.has_walls |= barrier++->lattices[TSL_WALLS].table != NULL;
        }
    return barriers;
}

static tsl_vec3 into_body(const tsl_barrier *barrier, tsl_vec3 point) {
    return quat_rotate(quat_inverse(barrier->placed.rotation),
                       v3_sub(point, barrier->placed.position));
}

bool tsl_barriers_pierced(const tsl_barriers *barriers, const tsl_vec3 *points, size_t count,
                          tsl_vec3 shift) {
    for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++) {
        bool pierced = false;
        for (size_t k = 1; it->body.parts[TSL_WALLS] && k < count; k++)
            pierced ^= tsl_body_parts_points(&it->body, into_body(it, v3_add(points[k - 1], shift)),
                                             into_body(it, v3_add(points[k], shift)));
        if (pierced) return true;
    }
    return false;
}

// A plane that an edge has to end above, as how far the edge must go along the normal.
typedef struct plane {
    vf3 normal;
    vf rise;
} plane;

typedef struct blocking {
    plane last; // that tilted the edge, or else the nearest; at first one that is out of reach
    vi gives;   // that plane is another collider's, which gives way in a pinch
    vi open;    // the lanes that have yet to be found clear of this collider
    vi turned;  // the lanes that a solid has turned
    tsl_cells cells;
    vf3 aim, way_out; // the edge before this collider tilted it, and the first normal that did
    plane softer;     // `last`, as it was then
} blocking;

TSL_INLINE unsigned locate(const tsl_barrier *barrier, int part, vf3 point, vi wanted,
                           tsl_cells *cells) {
    const struct tsl_to_bricks *map = &barrier->maps[part];
    vf3 bricks = vf3_add(vf3_madd(vf3_all(map->shift), vf3_all(map->x), point.x),
                         vf3_madd(vf3_scale(vf3_all(map->y), point.y), vf3_all(map->z), point.z));
    return tsl_lattice_locate(&barrier->lattices[part], bricks, wanted, cells);
}

// The distance, and the unit vector along which it grows; `*steep` is that growth, about 1.
TSL_INLINE tsl_slopes read(const tsl_barrier *barrier, int part, const tsl_cells *cells,
                           vf *steep) {
    tsl_slopes found = tsl_lattice_read(&barrier->lattices[part], cells);
    const struct tsl_to_bricks *map = &barrier->maps[part];
    vf size = vf_sqrt(vf3_dot(found.slope, found.slope) + 1e-12f);
    vf3 way = {vf3_dot(found.slope, vf3_all(map->x)), vf3_dot(found.slope, vf3_all(map->y)),
               vf3_dot(found.slope, vf3_all(map->z))};
    *steep = size * (1.f / TSL_STEPS_IN_CELL);
    return (tsl_slopes){found.distance, vf3_scale(way, 3 * barrier->lattices[part].cell / size)};
}

// The least distance from the edge's end to any wall.
TSL_INLINE vf room_at_end(const tsl_barriers *barriers, const tsl_chain *chain, vi wanted) {
    vf room = vf_all(WALL_BAND);
    tsl_cells cells;
    for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++) {
        const tsl_lattice *lattice = &it->lattices[TSL_WALLS];
        if (lattice->table &&
            locate(it, TSL_WALLS, vf3_add(chain->at, chain->step), wanted, &cells))
            room = vf_min(room, tsl_lattice_read(lattice, &cells).distance - 0.87f * lattice->cell);
    }
    return vf_at_least(room, 0);
}

// A wall comes before any solid, since hair that has passed through one cannot come back. One that
// is solid, or holds the roots, stops hair only from the front.
static bool meet_wall(const tsl_barrier *barrier, const tsl_chain *chain, int lane, int ignored,
                      float *reach, plane *found) {
    const tsl_mesh *walls = barrier->body.parts[TSL_WALLS];
    tsl_vec3 lift = vf3_lane(&chain->lift, lane), step = v3_sub(vf3_lane(&chain->step, lane), lift);
    tsl_vec3 way = quat_rotate(quat_inverse(barrier->placed.rotation), v3_unit(step, v3(0, 1, 0)));
    tsl_hit hit = tsl_mesh_cast(walls, into_body(barrier, v3_add(vf3_lane(&chain->at, lane), lift)),
                                way, *reach);
    if (hit.triangle == TSL_NONE || barrier->body.shells->roles[hit.triangle] & ignored)
        return false;
    tsl_vec3 normal = v3_unit(tsl_mesh_cross(walls, hit.triangle), way);
    float facing = v3_dot(normal, way);
    if (facing > 0 && barrier->body.shells->roles[hit.triangle] & (TSL_IS_SOLID | TSL_HAS_ROOTS))
        return false;
    *reach = hit.distance;
    normal = quat_rotate(barrier->placed.rotation, v3_scale(normal, facing > 0 ? -1 : 1));
    vf3_set(&found->normal, lane, normal);
    found->rise[lane] = v3_dot(lift, normal) - hit.distance * fabsf(facing) + WALL_MARGIN;
    return true;
}

// In a crease, the edge that ends on both planes, on the side of the two that it was heading for.
TSL_INLINE vf3 along_crease(plane a, plane b, vf cosine, vf length, vf3 heading) {
    vf over = 1 / vf_at_least(1 - cosine * cosine, 1e-4f);
    vf3 line = vf3_cross(a.normal, b.normal);
    // Where the two cannot both be met, `b` is missed.
    vf room = vf_sqrt(vf_at_least(length * length - a.rise * a.rise, 0));
    vf across = vf_min((b.rise - cosine * a.rise) * vf_sqrt(over), room);
    vf run = vf_sqrt(vf_at_least(room * room - across * across, 0) * over);
    vf3 step = vf3_madd(vf3_scale(a.normal, a.rise), vf3_msub(b.normal, a.normal, cosine),
                        across * vf_sqrt(over));
    step = vf3_madd(step, line, vf_select(vf_below(vf3_dot(line, heading), 0), -run, run));
    return vf3_scale(vf3_unit(step, a.normal), length);
}

// An edge that meets a surface head on would have no way to prefer, so it goes on as the last did.
TSL_INLINE void tilt(tsl_chain *chain, blocking *block, plane met, vi hit) {
    vf length = chain->length;
    met.rise = vf_max(vf_min(met.rise, length), -length);
    vf depth = 0.5f * vf_min(met.rise - vf3_dot(chain->step, met.normal), length);
    vf3 heading =
        vf3_madd(vf3_madd(chain->step, chain->before, depth / length), chain->axis, depth);
    vf3 level = vf3_reject(heading, met.normal);
    vf squared = vf3_dot(level, level), run = length * length - met.rise * met.rise;
    for (unsigned bits = vi_bits(hit & vf_less(squared, 1e-8f * length * length)); bits;
         bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        vf3_set(&level, lane, v3_perpendicular(vf3_lane(&met.normal, lane))), squared[lane] = 1;
    }
    vf3 step = vf3_madd(vf3_scale(met.normal, met.rise), level, vf_sqrt(run / squared));
    plane other = block->last;
    vf cosine = vf3_dot(met.normal, other.normal);
    other.rise -= vf_keep(block->gives, 3 * length * vf_smoothstep(-0.6f - 2 * cosine));
    vi creased = hit & vf_below(cosine, 0.7f) & vf_less(vf3_dot(step, other.normal), other.rise);
    if (vi_bits(creased))
        step = vf3_select(creased,
                          along_crease(met, other, cosine, length, vf3_add(heading, chain->before)),
                          step);
    block->open = hit & vf_above(vf3_squared_gap(step, chain->step), SETTLED * SETTLED);
    block->last.normal = vf3_select(hit, met.normal, other.normal);
    block->last.rise = vf_select(hit, met.rise, block->last.rise), block->gives &= ~hit;
    chain->step = vf3_select(hit, step, chain->step), chain->tilted |= hit;
}

// The way to the nearest solid of any mesh, and how far that is beyond the layer.
TSL_INLINE plane to_layer(const tsl_barriers *barriers, vf3 point, vi wanted) {
    plane nearest = {vf3_zero(), vf_all(INFINITY)};
    tsl_cells cells;
    for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++) {
        if (!it->lattices[WIDE].table || !locate(it, WIDE, point, wanted, &cells)) continue;
        vf steep;
        tsl_slopes found = read(it, WIDE, &cells, &steep);
        vi nearer = vf_below(found.distance, LAYER + FUNNEL) &
                    vf_less(found.distance - LAYER, nearest.rise);
        nearest = (plane){vf3_select(nearer, vf3_times(found.slope, -1), nearest.normal),
                          vf_select(nearer, found.distance - LAYER, nearest.rise)};
    }
    return nearest;
}

// A convex collider is wholly under its tangent plane, so one tilt clears it. Where a mesh has sunk
// into it and taken a guide along, the hair goes too, pressed flat on the mesh.
TSL_INLINE void clear_convex(const tsl_barriers *barriers, const tsl_barrier *barrier,
                             tsl_chain *chain, blocking *block) {
    // It leaves the layer in a curve, and not at a corner.
    if (vi_bits(chain->hugged))
        chain->step = vf3_select(
            chain->hugged & chain->live,
            vf3_scale(vf3_unit(vf3_madd(chain->step, chain->before, vf_all(0.8f)), chain->axis),
                      chain->length),
            chain->step);
    chain->hugged = vi_all(0);
    vf3 step = chain->step, end = vf3_add(chain->at, step);
    tsl_distances found = tsl_convex_distances(&barrier->placed, end);
    vf along = vf3_dot(step, found.normal), depth = chain->margin - found.distance,
       most = STEEPEST * chain->length;
    vf led = vf3_dot(vf3_sub(end, chain->guide), found.normal) - found.distance,
       allowed = vf_max(4 * led, along - found.distance);
    vi hugs = chain->live & vf_above(depth, 0) & vf_above(allowed, 0);
    plane layer = {0};
    if (vi_bits(hugs)) {
        layer = to_layer(barriers, end, hugs);
        hugs &= vf_less(layer.rise, depth + vf_at_least(4 * led, 0)) &
                vf_less(layer.rise * vf_at_least(vf3_dot(layer.normal, found.normal), 0), depth);
        depth -= vf_keep(hugs, allowed + chain->margin);
    }
    plane met = {found.normal, vf_min(along + depth, most)};
    vi hit = vf_less(along, met.rise) & chain->live;
    if (vi_bits(hit)) tilt(chain, block, met, hit);
    vi nearer = vf_less(block->last.rise, met.rise);
    block->last = (plane){vf3_select(nearer, met.normal, block->last.normal),
                          vf_max(block->last.rise, met.rise)};
    block->gives = vi_all(-1);
    if (!vi_bits(hugs)) return;
    layer.rise = vf_min(layer.rise + vf3_dot(step, layer.normal), most);
    chain->hugged = hit = hugs & vf_less(vf3_dot(chain->step, layer.normal), layer.rise);
    if (vi_bits(hit)) tilt(chain, block, layer, hit);
    block->gives = vi_all(-1);
}

// A mesh may have turned an edge right out of the layer, and deep into the convex collider.
TSL_INLINE void press_back(const tsl_barriers *barriers, const tsl_barrier *barrier,
                           tsl_chain *chain, blocking *block) {
    vf3 end = vf3_add(chain->at, chain->step);
    vi sunk = block->turned & vf_below(tsl_convex_distances(&barrier->placed, end).distance, -LOST);
    if (!vi_bits(sunk)) return;
    plane layer = to_layer(barriers, end, sunk);
    sunk &= vf_above(layer.rise, 2 * SETTLED) & vf_finite(layer.rise);
    layer.rise += vf3_dot(chain->step, layer.normal);
    block->last.rise = vf_select(sunk, vf_all(-1e9f), block->last.rise);
    if (vi_bits(sunk)) tilt(chain, block, layer, sunk);
}

TSL_INLINE vf room_at(const tsl_barrier *barrier, vf3 points) {
    tsl_cells cells;
    if (!locate(barrier, TSL_SOLIDS, points, vi_all(-1), &cells)) return vf_all(1);
    return tsl_lattice_read(&barrier->lattices[TSL_SOLIDS], &cells).distance;
}

// Where tilting goes round in circles, as in a narrow crack, an edge tries wider and wider cones
// about its aim, and weighs depth against turning. From deep inside it keeps going as it climbs,
// since the best way of each edge could wind the hair into a ball.
static tsl_vec3 search_round(const tsl_barrier *barrier, const tsl_chain *chain,
                             const blocking *block, int lane) {
    tsl_vec3 from = vf3_lane(&chain->at, lane), aim = vf3_lane(&block->aim, lane),
             way_out = vf3_lane(&block->way_out, lane);
    float length = v3_length(aim), least = INFINITY;
    tsl_vec3 z = v3_scale(aim, 1 / length), x = v3_unit(v3_reject(way_out, z), v3_perpendicular(z));
    tsl_vec3 best = v3_madd(z, way_out, 0.9f);
    if (room_at(barrier, vf3_all(from))[0] < -LOST) least = LOST;
    for (int cone = 0; cone <= CONES && (float)cone * TURN_COST < least; cone++) {
        vf turns = (vf_from(VI_LANE & 7) + 0.5f * (float)(~cone & 1)) / 8,
           tip = vf_all(0.5f * (float)cone / CONES);
        vf3 sides = vf3_madd(vf3_scale(vf3_all(x), vf_cos_turns(turns)), vf3_all(v3_cross(z, x)),
                             vf_sin_turns(turns));
        vf3 steps =
            vf3_madd(vf3_scale(vf3_all(aim), vf_cos_turns(tip)), sides, vf_sin_turns(tip) * length);
        vf depth = chain->margin[lane] - room_at(barrier, vf3_add(vf3_all(from), steps));
        vf cost = vf_max(depth, -0.01f * vf_at_least(depth, -0.01f)) + (float)cone * TURN_COST;
        vf rise = vf3_dot(steps, vf3_all(vf3_lane(&block->softer.normal, lane)));
        cost += 0.1f * vf_at_least(block->softer.rise[lane] - rise, 0);
        if (!(vf_least(cost) < least)) continue;
        least = vf_least(cost);
        best = vf3_lane(&steps, __builtin_ctz(vi_bits(~vf_above(cost, least))));
    }
    return v3_scale(v3_unit(best, z), length);
}

// Returns whether the edges have to be looked at again.
TSL_INLINE bool clear_solids(const tsl_barrier *barrier, tsl_chain *chain, blocking *block,
                             int round) {
    vf steep;
    tsl_slopes found = read(barrier, TSL_SOLIDS, &block->cells, &steep);
    vf depth = chain->margin - found.distance;
    vi hit = vf_above(depth, round == TILTS ? SETTLED
                             : round        ? 1e-4f
                                            : 0) &
             vi_less(vi_all(0), block->cells.start);
    if (!vi_bits(hit)) return false;
    if (!round) block->aim = chain->step, block->softer = block->last;
    vf3 way = found.slope;
    if (!round) block->way_out = way, block->turned |= hit;
    vi lost = round == TILTS ? hit : hit & vf_below(steep, 1e-3f);
    // In a crease the distance grows slowly, and the way out is that much longer.
    depth *= vf_clamp(1 / steep, 1, 2);
    // Deep values are rough, so no one tilt may throw the edge far off the surface.
    vf along = vf3_dot(chain->step, way), most = vf_at_least(along, 0) + 0.3f * chain->length;
    tilt(chain, block, (plane){way, vf_min(along + depth, most)}, hit & ~lost);
    // An edge that already points the way out, and is too short to get there, has not turned.
    block->open |= hit & vf_above(depth, 2 * SETTLED);
    for (unsigned bits = vi_bits(lost); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        vf3_set(&chain->step, lane, search_round(barrier, chain, block, lane));
    }
    chain->tilted |= lost, block->open &= ~lost;
    return vi_bits(block->open);
}

// Passes through the triangles that have a role in `ignored`. Returns the lanes that it has tilted.
TSL_INLINE vi clear_walls(const tsl_barriers *barriers, tsl_chain *chain, blocking *block,
                          int ignored) {
    vi open = chain->live & chain->walled;
    vi tilted = {0};
    vf room = chain->next_room;
    for (int round = 0; round < WALL_TILTS && vi_bits(open); round++) {
        room = vf_select(open, room_at_end(barriers, chain, open), room);
        unsigned bits = vi_bits(open & vf_less(chain->room + room, chain->length));
        if (!bits) break;
        plane met = {0};
        for (open = vi_all(0); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            float reach = chain->length[lane] + 0.5f * WALL_MARGIN;
            for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++)
                if (it->lattices[TSL_WALLS].table &&
                    meet_wall(it, chain, lane, ignored, &reach, &met))
                    open[lane] = -1;
        }
        if (vi_bits(open)) tilt(chain, block, met, open), tilted |= open;
    }
    chain->next_room = room;
    return tilted;
}

// Each stage runs over all the chains that still need it, so that their waits for memory overlap.
TSL_INLINE void clear_mesh(const tsl_barrier *barrier, tsl_chain *chains, blocking *blocks,
                           size_t count) {
    size_t waiting[TSL_CHAINS], left = count;
    for (size_t i = 0; i < count; i++)
        waiting[i] = i, blocks[i].open = chains[i].live, blocks[i].gives = vi_all(-1);
    for (int round = 0; left && round <= TILTS; round++) {
        size_t near = 0, kept = 0;
        for (size_t n = 0; n < left; n++) {
            size_t i = waiting[near] = waiting[n];
            near += locate(barrier, TSL_SOLIDS, vf3_add(chains[i].at, chains[i].step),
                           blocks[i].open, &blocks[i].cells) != 0;
        }
        for (size_t n = 0; n < near; n++) {
            size_t i = waiting[kept] = waiting[n];
            kept += clear_solids(barrier, &chains[i], &blocks[i], round);
        }
        left = kept;
    }
}

// A wall may have tilted edges into a solid that it runs into. If they cannot clear both, a sheet
// comes first.
static void clear_again(const tsl_barriers *barriers, tsl_chain *chain, blocking *block,
                        vi tilted) {
    vi live = chain->live;
    chain->live = tilted;
    for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++)
        if (it->lattices[TSL_SOLIDS].table) clear_mesh(it, chain, block, 1);
    clear_walls(barriers, chain, block, TSL_IS_SOLID);
    chain->live = live;
}

TSL_KERNEL(tsl_chains_clear, const tsl_barriers *barriers, tsl_chain *chains, size_t count) {
    blocking blocks[TSL_CHAINS];
    for (size_t i = 0; i < count; i++) {
        blocks[i].last.normal = vf3_zero(), blocks[i].last.rise = vf_all(-1e9f);
        blocks[i].gives = vi_all(-1), blocks[i].turned = vi_all(0);
    }
    for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++) {
        for (size_t i = 0; !it->placed.shape->mesh && i < count; i++)
            clear_convex(barriers, it, &chains[i], &blocks[i]);
        if (it->lattices[TSL_SOLIDS].table) clear_mesh(it, chains, blocks, count);
    }
    for (const tsl_barrier *it = barriers->all;
         it < barriers->all + barriers->count && !it->placed.shape->mesh; it++)
        for (size_t i = 0; i < count; i++)
            if (vi_bits(blocks[i].turned)) press_back(barriers, it, &chains[i], &blocks[i]);
    for (size_t i = 0; barriers->has_walls && i < count; i++) {
        chains[i].room = chains[i].next_room;
        vi tilted = clear_walls(barriers, &chains[i], &blocks[i], 0);
        if (vi_bits(tilted)) clear_again(barriers, &chains[i], &blocks[i], tilted);
    }
}
