// Moving cards: rails, bones, springs and sway.
#include "bind/bind.h"

#define TAKES                                                                                   \
    {"samples", BIND_DATA_LIST, offsetof(options_type, takes.samples), .type = "frame sample"}, \
        {"frames", BIND_SIZE, BIND_MEMBER(takes.frames)}, {                                     \
        "step", BIND_FLOAT, BIND_MEMBER(takes.step)                                             \
    }

typedef struct capsules_options {
    const double *given;
    size_t fitted;
} capsules_options;

KERNEL(cards_rails, bind_nothing, "hair", tsl_cards_rails(context, in[0], out), INPUT("cards"))
KERNEL(cards_on_rails, tsl_rails_options, "cards", tsl_cards_on_rails(context, in[0], options, out),
       INPUT("cards"), REQUIRED_DATA(rails, "hair"), REQUIRED_DATA(moved, "hair"),
       DATA(body, "mesh"))
KERNEL(cards_probes, bind_nothing, "hair", tsl_cards_probes(context, in[0], out), INPUT("cards"))
KERNEL(cards_bones, tsl_bones_options, "cards", tsl_cards_bones(context, in[0], options, out),
       INPUT("cards"), REQUIRED(NUMBERS, chains), REQUIRED(NUMBERS, points),
       REQUIRED(NUMBERS, groups), REQUIRED(NUMBERS, freedom))
KERNEL(cards_capsules, capsules_options, "cards",
       tsl_cards_capsules(context, in[0], options->given, options->fitted, out), INPUT("cards"),
       REQUIRED(NUMBERS, given), OPTION(SIZE, fitted))
KERNEL(cards_sample, bind_nothing, "frame sample",
       tsl_cards_sample(context, in[0], in[1], in[2], out), INPUT("cards"), INPUT("cards"),
       INPUT("hair"))
KERNEL(cards_springs, tsl_springs_options, "cards", tsl_cards_springs(context, in[0], options, out),
       INPUT("cards"), TAKES, REQUIRED(NUMBERS, springs), OPTION(NUMBERS, centers),
       REQUIRED(FLOAT, size))
KERNEL(cards_clip, tsl_clip_options, "values", tsl_cards_clip(context, in[0], options, out),
       INPUT("cards"), TAKES, OPTION(BOOL, loop), RESULT(DOUBLE, error))
KERNEL(cards_sway, tsl_sway_options, "cards", tsl_cards_sway(context, in[0], options, out),
       INPUT("cards"), REQUIRED(FLOATS, uniforms), REQUIRED_DATA(rest, "cards"),
       REQUIRED_DATA(probes, "hair"))
KERNEL(fit_sway, tsl_sway_fit, NULL, tsl_fit_sway(context, in[0], options), INPUT("cards"), TAKES,
       REQUIRED(NUMBERS, targets), REQUIRED(DOUBLES, settings), RESULT(DOUBLES, settings),
       RESULT(DOUBLE, error), RESULT(DOUBLE, still_error))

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
    set_integer(L, "group", chains->list[chain].group);
    for (size_t k = 0, joint = chains->list[chain].first; k < chains->list[chain].joints;
         k++, joint++) {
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

// cards_rig(cards): { pivot, radius, crown, chains, capsules, error, default_error }, in the world.
static int l_cards_rig(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    const tsl_chains *chains = &cards->chains;
    lua_newtable(L);
    put_point(L, "pivot", cards, cards->cranium.centre);
    put_number(L, "radius", cards->cranium.radius);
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
        if (i < chains->given_capsules) set_integer(L, "given", i + 1);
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

// cards_spines(cards): for each card, { first, columns, layer, cap, solid, points, strengths }.
// `first` is the number of vertices before its own, and each row has a point at its middle and a
// strength.
static int l_cards_spines(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    lua_newtable(L);
    for (size_t i = 0; i < cards->count; i++) {
        const tsl_card *card = &cards->cards[i];
        lua_newtable(L);
        set_integer(L, "first", card->first), set_integer(L, "columns", card->columns);
        lua_pushstring(L, cards->layers[card->layer]), lua_setfield(L, -2, "layer");
        lua_pushboolean(L, (int)card->is_cap), lua_setfield(L, -2, "cap");
        lua_pushboolean(L, card->form == TSL_FORM_SOLID), lua_setfield(L, -2, "solid");
        lua_newtable(L), lua_newtable(L);
        for (size_t row = 0; row < card->rows; row++) {
            bind_push_vector(L, d3_offset(cards->origin, tsl_card_spine(cards, card, row)));
            lua_rawseti(L, -3, (int)row + 1);
            lua_pushnumber(L, cards->vertices[card->first + row * card->columns].strength);
            lua_rawseti(L, -2, (int)row + 1);
        }
        lua_setfield(L, -3, "strengths"), lua_setfield(L, -2, "points");
        lua_rawseti(L, -2, (int)i + 1);
    }
    return 1;
}

// cluster_curves(curves, wanted): lists of the curves that are alike. Each is a list of numbers.
static int l_cluster_curves(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    size_t count = lua_rawlen(L, 1), wanted = (size_t)luaL_checkinteger(L, 2);
    tsl_scope *scope = bind_scope(L);
    tsl_curve_features *shapes = TSL_ZEROED(scope, tsl_curve_features, count);
    for (size_t i = 0; shapes && i < count; lua_pop(L, 1), i++) {
        lua_rawgeti(L, 1, (int)i + 1);
        for (int k = 0; k < (int)TSL_COUNT(shapes->at); lua_pop(L, 1), k++)
            lua_rawgeti(L, -1, k + 1), shapes[i].at[k] = (float)lua_tonumber(L, -1);
    }
    tsl_clusters found = shapes ? tsl_cluster(scope, shapes, count, wanted) : (tsl_clusters){0};
    lua_newtable(L);
    for (size_t c = 0; !scope->context->status && c < found.count; c++) {
        lua_newtable(L);
        for (uint32_t m = found.offsets[c]; m < found.offsets[c + 1]; m++)
            lua_pushinteger(L, found.members[m] + 1),
                lua_rawseti(L, -2, (int)(m - found.offsets[c]) + 1);
        lua_rawseti(L, -2, (int)c + 1);
    }
    bind_finish(L, scope);
    return 1;
}

EXPORTS(EXPORT(cards_rails), EXPORT(cards_on_rails), EXPORT(cards_probes), EXPORT(cards_bones),
        EXPORT(cards_capsules), EXPORT(cards_sample), EXPORT(cards_springs), EXPORT(cards_clip),
        EXPORT(cards_sway), EXPORT(fit_sway), EXPORT(sway_step), EXPORT(cards_head),
        EXPORT(cards_rig), EXPORT(sample_joints), EXPORT(cards_spines), EXPORT(cluster_curves))
