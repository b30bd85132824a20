// Moving cards: rails, bones, springs and sway; and what their files are made of.
#include "bind/bind.h"

#define TAKES                                                                                   \
    {"samples", BIND_DATA_LIST, offsetof(options_type, takes.samples), .type = "frame sample"}, \
        {"frames", BIND_SIZE, BIND_MEMBER(takes.frames)}, {                                     \
        "step", BIND_FLOAT, BIND_MEMBER(takes.step)                                             \
    }

typedef struct bones_options {
    size_t count;
} bones_options;
typedef struct obj_options {
    const char *path, *library;
} obj_options;

KERNEL(cards_rails, bind_nothing, "hair", tsl_cards_rails(context, in[0], out), INPUT("cards"))
KERNEL(cards_on_rails, tsl_rails_options, "cards", tsl_cards_on_rails(context, in[0], options, out),
       INPUT("cards"), REQUIRED_DATA(rails, "hair"), REQUIRED_DATA(moved, "hair"),
       DATA(body, "mesh"))
KERNEL(cards_probes, bind_nothing, "hair", tsl_cards_probes(context, in[0], out), INPUT("cards"))
KERNEL(cards_bones, bones_options, "cards", tsl_cards_bones(context, in[0], options->count, out),
       INPUT("cards"), REQUIRED(SIZE, count))
KERNEL(cards_sample, bind_nothing, "frame sample",
       tsl_cards_sample(context, in[0], in[1], in[2], out), INPUT("cards"), INPUT("cards"),
       INPUT("hair"))
KERNEL(cards_springs, tsl_springs_options, "cards", tsl_cards_springs(context, in[0], options, out),
       INPUT("cards"), TAKES, OPTION(FLOATS, spring))
KERNEL(cards_clip, tsl_clip_options, "bytes", tsl_cards_clip(context, in[0], options, out),
       INPUT("cards"), TAKES, OPTION(BOOL, loop), REQUIRED(FLOATS, parent), RESULT(DOUBLE, error))
KERNEL(cards_sway, tsl_sway_options, "cards", tsl_cards_sway(context, in[0], options, out),
       INPUT("cards"), REQUIRED(FLOATS, uniforms), REQUIRED_DATA(rest, "cards"),
       REQUIRED_DATA(probes, "hair"))
KERNEL(fit_sway, tsl_sway_fit, NULL, tsl_fit_sway(context, in[0], options), INPUT("cards"), TAKES,
       REQUIRED(NUMBERS, targets), REQUIRED(DOUBLES, settings), RESULT(DOUBLES, settings),
       RESULT(DOUBLE, error), RESULT(DOUBLE, still_error))

KERNEL(cards_array, tsl_array_options, "bytes", tsl_cards_array(context, in[0], options, out),
       INPUT("cards"),
       TYPED(CHOICE, array, "position normal tangent uv sway tint paint joints weights indices"),
       DATA(prop, "mesh"), OPTION(FLOATS, tint), OPTION(U32, head), OPTION(U32, first),
       RESULT(FLOATS, min), RESULT(FLOATS, max))
KERNEL(cards_colors, tsl_card_colors, NULL, (*options = tsl_cards_colors(in[0]), TSL_OK),
       INPUT("cards"), RESULT(FLOATS, mean), RESULT(FLOATS, most), RESULT(FLOAT, variety))
KERNEL(write_obj_cards, obj_options, NULL,
       tsl_obj_write_cards(context, in[0], options->path, options->library), INPUT("cards"),
       REQUIRED(STRING, path), OPTION(STRING, library))
KERNEL(atlas_png, tsl_atlas_png_options, "bytes", tsl_atlas_png(context, in[0], options, out),
       INPUT("atlas"), TYPED(CHOICE, sheet, "color normal flow data"), OPTION(INT, level),
       OPTION(BOOL, across))

static void push_doubles(lua_State *L, const double *numbers, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) lua_pushnumber(L, numbers[i]), lua_rawseti(L, -2, i + 1);
}

static void push_quat(lua_State *L, tsl_quat q) {
    push_doubles(L, (double[]){q.x, q.y, q.z, q.w}, 4);
}

static void put_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

static void put_point(lua_State *L, const char *key, const tsl_cards *cards, tsl_vec3 point) {
    bind_push_vector(L, d3_offset(cards->origin, point));
    lua_setfield(L, -2, key);
}

// sway_step(settings, channels, from, to, seconds, now): the channels after a step, and their
// uniforms.
static int l_sway_step(lua_State *L) {
    tsl_sway_settings settings;
    tsl_channels channels;
    double from[TSL_CHANNELS], to[TSL_CHANNELS], numbers[8];
    bind_read_numbers(L, 1, &settings.strength, sizeof settings / sizeof(double));
    bind_read_numbers(L, 2, channels.value, 2 * TSL_CHANNELS);
    bind_read_numbers(L, 3, from, TSL_CHANNELS), bind_read_numbers(L, 4, to, TSL_CHANNELS);
    tsl_channels_step(&channels, &settings, from, to, luaL_checknumber(L, 5));
    tsl_sway_uniforms uniforms = tsl_sway_uniforms_of(&channels, &settings, luaL_checknumber(L, 6));
    for (int i = 0; i < 4; i++) numbers[i] = uniforms.push[i], numbers[4 + i] = uniforms.wave[i];
    push_doubles(L, (const double *)&channels, 2 * TSL_CHANNELS), push_doubles(L, numbers, 8);
    return 2;
}

// cards_head(cards, probes): where the middle of the head is, and how it has turned.
static int l_cards_head(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    tsl_rigid_motion head = tsl_probe_carriage(bind_check(L, 2, "hair"), 0);
    bind_push_vector(L, d3_offset(cards->origin, tsl_carry(head, cards->cranium.centre)));
    push_quat(L, head.turn);
    return 2;
}

static void push_chain(lua_State *L, const tsl_cards *cards, size_t chain) {
    const tsl_chains *chains = &cards->chains;
    lua_newtable(L);
    for (size_t k = 0, joint = chain * chains->joints; k < chains->joints; k++, joint++) {
        lua_newtable(L);
        put_point(L, "position", cards, chains->points[joint]);
        if (chains->springs) {
            const tsl_spring *own = &chains->springs[joint];
            put_number(L, "stiffness", own->stiffness), put_number(L, "drag", own->drag);
            put_number(L, "gravity", own->gravity), put_number(L, "radius", own->radius);
        }
        lua_rawseti(L, -2, (int)k + 1);
    }
}

// cards_rig(cards): { pivot, crown, chains, capsules, error, default_error }, in the world.
static int l_cards_rig(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    const tsl_chains *chains = &cards->chains;
    lua_newtable(L);
    put_point(L, "pivot", cards, cards->cranium.centre);
    put_point(L, "crown", cards,
              v3_madd(cards->cranium.centre, v3(0, 1, 0), cards->cranium.radius));
    if (chains->default_error > 0)
        put_number(L, "error", chains->error),
            put_number(L, "default_error", chains->default_error);
    lua_newtable(L);
    for (size_t i = 0; i < chains->count; i++)
        push_chain(L, cards, i), lua_rawseti(L, -2, (int)i + 1);
    lua_setfield(L, -2, "chains");
    lua_newtable(L);
    for (size_t i = 0; i < chains->capsule_count; i++) {
        const tsl_capsule *own = &chains->capsules[i];
        lua_newtable(L);
        put_point(L, "from", cards, own->from), put_point(L, "to", cards, own->to);
        put_point(L, "anchor", cards, own->anchor), put_number(L, "radius", own->radius);
        lua_rawseti(L, -2, (int)i + 1);
    }
    lua_setfield(L, -2, "capsules");
    return 1;
}

// sample_joints(sample, cards): where each joint should be, in the world.
static int l_sample_joints(lua_State *L) {
    const tsl_frame_sample *now = bind_check(L, 1, "frame sample");
    const tsl_cards *cards = bind_check(L, 2, "cards");
    lua_newtable(L);
    for (size_t i = 0; i < (tsl_block_size(now) - sizeof *now) / sizeof(tsl_vec3); i++) {
        bind_push_vector(L, d3_offset(cards->origin, tsl_carry(now->head, now->joints[i])));
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

// rig_holder(rig, mesh, point): the joint with most hold on the mesh's vertex nearest a point.
static int l_rig_holder(lua_State *L) {
    const tsl_rig *rig = bind_check(L, 1, "rig");
    const tsl_mesh *mesh = bind_check(L, 2, "mesh");
    tsl_dvec3 point;
    bind_read_numbers(L, 3, &point.x, 3);
    tsl_vec3 inside =
        quat_rotate(quat_inverse(mesh->pose.rotation), d3_between(mesh->pose.origin, point));
    double least = INFINITY, most = 0;
    uint32_t joint = TSL_NONE;
    for (size_t i = 0; i < rig->lists.influences.count; i++) {
        const tsl_skin_weight *own = TSL_ITEMS(rig->lists.influences, tsl_skin_weight) + i;
        if (own->vertex >= mesh->topology->vertex_count) continue;
        double distance = v3_distance(mesh->positions[own->vertex], inside);
        if (distance > least || (distance == least && own->weight <= most)) continue;
        least = distance, most = own->weight;
        joint = TSL_ITEMS(rig->lists.bones, tsl_bone)[own->bone].joint;
    }
    if (joint != TSL_NONE) lua_pushinteger(L, joint + 1);
    return joint != TSL_NONE;
}

// bytes_text(bytes): the same as a string.
static int l_bytes_text(lua_State *L) {
    const char *bytes = bind_check(L, 1, "bytes");
    lua_pushlstring(L, bytes, tsl_block_size(bytes));
    return 1;
}

// floats_text(numbers): four bytes for each.
static int l_floats_text(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1);
    float *floats = lua_newuserdata(L, count * sizeof *floats);
    for (size_t i = 0; i < count; lua_pop(L, 1), i++)
        lua_rawgeti(L, 1, (int)i + 1), floats[i] = (float)lua_tonumber(L, -1);
    lua_pushlstring(L, (const char *)floats, count * sizeof *floats);
    return 1;
}

EXPORTS(EXPORT(cards_rails), EXPORT(cards_on_rails), EXPORT(cards_probes), EXPORT(cards_bones),
        EXPORT(cards_sample), EXPORT(cards_springs), EXPORT(cards_clip), EXPORT(cards_sway),
        EXPORT(fit_sway), EXPORT(cards_array), EXPORT(cards_colors), EXPORT(write_obj_cards),
        EXPORT(atlas_png), EXPORT(sway_step), EXPORT(cards_head), EXPORT(cards_rig),
        EXPORT(sample_joints), EXPORT(rig_holder), EXPORT(bytes_text), EXPORT(floats_text))
