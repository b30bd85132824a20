#include "motion/deform/chain.h"

// Metres from a wall within which the lattice tells how near it is.
static const float WALL_BAND = 0.012f;

// Walls are met by a ray, which gives no warning, so hair keeps only this far off them.
static const float WALL_MARGIN = 2e-4f;

// An edge that has been tilted by less than this many metres is not looked at again.
static const float SETTLED = 6e-4f;

enum { TILTS = 5, WALL_TILTS = 9 };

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

static void place_mesh(tsl_scope *scope, tsl_barrier *barrier, const tsl_barrier_options *options) {
    tsl_placed *space = &barrier->placed;
    const tsl_shells *shells = tsl_shells_of(scope, space->shape, options->hair);
    tsl_body_pose(scope, &barrier->body, shells, steady(scope, space, options));
    tsl_quat into = quat_inverse(space->rotation);
    for (int part = 0; part < TSL_BODY_PARTS; part++) {
        tsl_lattice *lattice = &barrier->lattices[part];
        *lattice = tsl_lattice_new(scope, &barrier->body, part, box_in(space, options->reach),
                                   part == TSL_WALLS ? WALL_BAND : options->margin + 1e-4f);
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
    for (size_t i = 0; i < count && !scope->context->status; i++) {
        tsl_barrier *barrier = &barriers.all[i];
        barrier->placed = tsl_collider_place(options->colliders[i], options->origin);
        if (options->colliders[i]->mesh) place_mesh(scope, barrier, options);
        barriers.has_walls |= barrier->lattices[TSL_WALLS].table != NULL;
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

// The plane that an edge's end is furthest under, and the one that last tilted it.
typedef struct blocking {
    vi open;  // the lanes that have yet to be found clear
    vf depth; // under the margin
    vf3 normal;
    vf3 last_normal;
    vf last_rise; // how far the edge must go along that; below -length if there is no such plane
    tsl_cells cells;
    unsigned located;
} blocking;

TSL_INLINE unsigned locate(const tsl_barrier *barrier, int part, vf3 point, vi wanted,
                           tsl_cells *cells) {
    const struct tsl_to_bricks *map = &barrier->maps[part];
    vf3 bricks = vf3_add(vf3_madd(vf3_all(map->shift), vf3_all(map->x), point.x),
                         vf3_madd(vf3_scale(vf3_all(map->y), point.y), vf3_all(map->z), point.z));
    return tsl_lattice_locate(&barrier->lattices[part], bricks, wanted, cells);
}

TSL_INLINE void keep_deeper(blocking *block, vi deeper, vf depth, vf3 normal) {
    block->depth = vf_select(deeper, depth, block->depth);
    block->normal = vf3_select(deeper, normal, block->normal);
}

TSL_INLINE void meet_solids(const tsl_barrier *barrier, const tsl_chain *chain, blocking *block) {
    tsl_slopes found = tsl_lattice_read(&barrier->lattices[TSL_SOLIDS], &block->cells);
    vf depth = chain->margin - found.distance;
    vi deeper = vf_less(block->depth, depth) & vi_less(vi_all(0), block->cells.start);
    if (!vi_bits(deeper)) return;
    const struct tsl_to_bricks *map = &barrier->maps[TSL_SOLIDS];
    vf3 way = {vf3_dot(found.slope, vf3_all(map->x)), vf3_dot(found.slope, vf3_all(map->y)),
               vf3_dot(found.slope, vf3_all(map->z))};
    vf squared = vf3_dot(way, way);
    keep_deeper(block, deeper & vf_above(squared, 0), depth, vf3_scale(way, 1 / vf_sqrt(squared)));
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
static void meet_wall(const tsl_barrier *barrier, const tsl_chain *chain, int lane, float *reach,
                      blocking *block) {
    const tsl_mesh *walls = barrier->body.parts[TSL_WALLS];
    tsl_vec3 lift = vf3_lane(&chain->lift, lane), step = v3_sub(vf3_lane(&chain->step, lane), lift);
    tsl_vec3 way = quat_rotate(quat_inverse(barrier->placed.rotation), v3_unit(step, v3(0, 1, 0)));
    tsl_hit hit = tsl_mesh_cast(walls, into_body(barrier, v3_add(vf3_lane(&chain->at, lane), lift)),
                                way, *reach);
    if (hit.triangle == TSL_NONE) return;
    tsl_vec3 normal = v3_unit(tsl_mesh_cross(walls, hit.triangle), way);
    float facing = v3_dot(normal, way);
    if (facing > 0 && barrier->body.shells->roles[hit.triangle] & (TSL_IS_SOLID | TSL_HAS_ROOTS))
        return;
    *reach = hit.distance;
    block->depth[lane] = (v3_length(step) - hit.distance) * fabsf(facing) + WALL_MARGIN;
    vf3_set(&block->normal, lane,
            quat_rotate(barrier->placed.rotation, v3_scale(normal, facing > 0 ? -1 : 1)));
}

TSL_INLINE void meet_walls(const tsl_barriers *barriers, const tsl_chain *chain, blocking *block,
                           vf *room) {
    vi wanted = block->open & chain->walled;
    *room = vf_select(wanted, room_at_end(barriers, chain, wanted), *room);
    for (unsigned bits = vi_bits(wanted & vf_less(chain->room + *room, chain->length)); bits;
         bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        float reach = chain->length[lane] + 0.5f * WALL_MARGIN;
        for (const tsl_barrier *it = barriers->all; it < barriers->all + barriers->count; it++)
            if (it->lattices[TSL_WALLS].table) meet_wall(it, chain, lane, &reach, block);
    }
}

// In a crease, the edge that ends on both planes, on the side of the two that it was heading for.
TSL_INLINE vf3 along_crease(const blocking *block, vf cosine, vf rise, vf length, vf3 heading) {
    vf over = 1 / vf_at_least(1 - cosine * cosine, 1e-4f);
    vf3 up = vf3_madd(vf3_scale(block->normal, (rise - cosine * block->last_rise) * over),
                      block->last_normal, (block->last_rise - cosine * rise) * over);
    vf3 line = vf3_cross(block->normal, block->last_normal);
    vf run = vf_sqrt(vf_at_least(length * length - vf3_dot(up, up), 0) * over);
    vf3 step = vf3_madd(up, line, vf_select(vf_below(vf3_dot(line, heading), 0), -run, run));
    return vf3_scale(vf3_unit(step, line), length);
}

// An edge that meets the surface head on would have no way to prefer, so it goes on as the last
// did.
TSL_INLINE void tilt(tsl_chain *chain, blocking *block, vi hit, bool first) {
    vf length = chain->length, depth = vf_min(block->depth, length);
    vf rise = vf_min(vf3_dot(chain->step, block->normal) + block->depth, length);
    vf3 heading = vf3_madd(vf3_madd(chain->step, chain->before, 0.5f * depth / length), chain->axis,
                           0.5f * depth);
    vf3 level = vf3_reject(heading, block->normal);
    vf squared = vf3_dot(level, level);
    vf3 step = vf3_madd(vf3_scale(block->normal, rise), level,
                        vf_sqrt(vf_at_least(length * length - rise * rise, 0) / squared));
    vi sheer = hit & vf_less(squared, 1e-8f * length * length);
    for (unsigned bits = vi_bits(sheer); bits; bits &= bits - 1) {
        int lane = __builtin_ctz(bits);
        tsl_vec3 normal = vf3_lane(&block->normal, lane);
        float run = sqrtf(maxf(length[lane] * length[lane] - rise[lane] * rise[lane], 0));
        vf3_set(&step, lane, v3_madd(v3_scale(normal, rise[lane]), v3_perpendicular(normal), run));
    }
    if (!first) {
        vf cosine = vf3_dot(block->normal, block->last_normal);
        vi creased = hit & vf_below(cosine, 0.5f) & vf_above(cosine, -0.99f) &
                     vf_less(vf3_dot(step, block->last_normal), block->last_rise);
        if (vi_bits(creased))
            step = vf3_select(creased, along_crease(block, cosine, rise, length, heading), step);
    }
    block->open = hit & vf_above(vf3_squared_gap(step, chain->step), SETTLED * SETTLED);
    block->last_normal = block->normal, block->last_rise = rise;
    chain->step = vf3_select(hit, step, chain->step), chain->tilted |= hit;
}

TSL_KERNEL(tsl_chains_clear, const tsl_barriers *barriers, tsl_chain *chains, size_t count) {
    blocking blocks[TSL_CHAINS];
    vf rooms[TSL_CHAINS];
    size_t waiting[TSL_CHAINS], left = count;
    for (size_t i = 0; i < count; i++)
        blocks[i].open = chains[i].live, rooms[i] = chains[i].room, waiting[i] = i;
    for (int round = 0; left && round < (barriers->has_walls ? WALL_TILTS : TILTS); round++) {
        for (size_t *i = waiting; i < waiting + left; i++)
            blocks[*i].depth = vf_all(round ? 1e-4f : 0), blocks[*i].normal = vf3_zero();
        for (const tsl_barrier *it = barriers->all;
             round < TILTS && it < barriers->all + barriers->count; it++) {
            for (size_t *i = waiting; !it->placed.shape->mesh && i < waiting + left; i++) {
                tsl_distances found =
                    tsl_convex_distances(&it->placed, vf3_add(chains[*i].at, chains[*i].step));
                vf depth = chains[*i].margin - found.distance;
                keep_deeper(&blocks[*i], vf_less(blocks[*i].depth, depth) & blocks[*i].open, depth,
                            found.normal);
            }
            if (!it->lattices[TSL_SOLIDS].table) continue;
            for (size_t *i = waiting; i < waiting + left; i++)
                blocks[*i].located = locate(it, TSL_SOLIDS, vf3_add(chains[*i].at, chains[*i].step),
                                            blocks[*i].open, &blocks[*i].cells);
            for (size_t *i = waiting; i < waiting + left; i++)
                if (blocks[*i].located) meet_solids(it, &chains[*i], &blocks[*i]);
        }
        size_t kept = 0;
        for (size_t *i = waiting; i < waiting + left; i++) {
            blocking *block = &blocks[*i];
            if (barriers->has_walls) meet_walls(barriers, &chains[*i], block, &rooms[*i]);
            vi hit = vf_above(block->depth, round ? 1e-4f : 0);
            if (!vi_bits(hit)) continue;
            tilt(&chains[*i], block, hit, !round);
            // Beside a wall, the least tilt has to be looked at again.
            if (barriers->has_walls)
                block->open |=
                    hit & vf_less(chains[*i].room + rooms[*i], chains[*i].length + 2 * SETTLED);
            waiting[kept] = *i, kept += vi_bits(block->open) != 0;
        }
        left = kept;
    }
    for (size_t i = 0; barriers->has_walls && i < count; i++) chains[i].room = rooms[i];
}
