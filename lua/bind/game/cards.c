// Cards and their atlas.
#include "bind/bind.h"

#define CONTROL(name, index) \
    { name, BIND_FIELD, offsetof(options_type, controls[TSL_CARD_##index]) }

KERNEL(atlas, tsl_bake_options, "atlas", tsl_atlas_bake(context, options, out),
       {"tiles", BIND_DATA_LIST, offsetof(options_type, tiles), .type = "hair", .required = true},
       REQUIRED(INT, size))
KERNEL(atlas_of_pictures, tsl_pictures_options, "atlas",
       tsl_atlas_of_pictures(context, options, out), TYPED(DATA_LIST, images, "image"),
       REQUIRED(DOUBLES, sources), REQUIRED(DOUBLES, tiles), REQUIRED(INT, size),
       OPTION(FLOAT, depth), OPTION(BOOL, has_color))
KERNEL(atlas_shrink, tsl_bake_options, "atlas",
       tsl_atlas_shrink(context, in[0], options->size, out), INPUT("atlas"), REQUIRED(INT, size))
KERNEL(atlas_map, tsl_map_options, "image", tsl_atlas_map(context, in[0], options, out),
       INPUT("atlas"), OPTION(INT, sheet), OPTION(INT, level), OPTION(INT, first),
       REQUIRED(INT, channels))

KERNEL(atlas_digest, digest_result, NULL, (options->digest = ((tsl_atlas *)in[0])->digest, TSL_OK),
       INPUT("atlas"), RESULT(DIGEST, digest))

KERNEL(cards, tsl_cards_options, "cards", tsl_cards_make(context, in[0], options, out),
       INPUT("hair"), OPTION(SIZE, triangles), OPTION(SIZE, count),
       TYPED(CHOICE, kind, "base over flyaways"), TYPED(CHOICE, orient, "volume strand facing"),
       TYPED(CHOICE, cap, "auto yes no"), OPTION(FLOATS, facing), FIELD(mask),
       CONTROL("divisions", DIVISIONS), CONTROL("width", WIDTH), CONTROL("spread", SPREAD),
       CONTROL("taper", TAPER), CONTROL("revolve", REVOLVE), CONTROL("twist", TWIST),
       CONTROL("bulge", BULGE), CONTROL("bulge_at", BULGE_AT), CONTROL("fold", FOLD),
       CONTROL("lift", LIFT), CONTROL("tile", TILE), CONTROL("strength", STRENGTH),
       CONTROL("timing", TIMING), OPTION(FLOATS, uv), OPTION(BOOL, has_color),
       REQUIRED(FLOATS, color), REQUIRED(STRING, layer), REQUIRED(U32, tier), OPTION(U32, seed),
       DATA(body, "mesh"), DATA(atlas, "atlas"), OPTION(INT, resolution), FIELD(down),
       REQUIRED(FLOAT, boldness), REQUIRED(SIZE, most_guides), REQUIRED(SIZE, fewest_hairs),
       REQUIRED(FLOAT, close), OPTION(FLOAT, detail), OPTION(FLOAT, showing),
       OPTION(FLOAT, scatter), REQUIRED(DOUBLES, elevations))
KERNEL(cards_decimate, tsl_decimate_options, "cards",
       tsl_cards_decimate(context, in[0], options, out), INPUT("cards"), OPTION(SIZE, triangles),
       OPTION(FLOAT, fold), OPTION(FLOAT, curvature), REQUIRED(DOUBLES, elevations),
       OPTION(BOOL, keeps_outline))
KERNEL(cards_merge, tsl_merge_options, "cards", tsl_cards_merge(context, in[0], options, out),
       INPUT("cards"), TYPED(DATA_LIST, with, "cards"), REQUIRED(INT, resolution))
KERNEL(cards_select, tsl_tier_options, "cards", tsl_cards_select(context, in[0], options, out),
       INPUT("cards"), REQUIRED(U32, tier), OPTION(NAMES, layers), REQUIRED(DOUBLES, elevations))
KERNEL(cards_retexture, bind_nothing, "cards", tsl_cards_retexture(context, in[0], in[1], out),
       INPUT("cards"), INPUT("atlas"))
KERNEL(cards_mesh, bind_nothing, "mesh", tsl_cards_mesh(context, in[0], out), INPUT("cards"))
KERNEL(cards_transform, map_options, "cards",
       tsl_cards_transform(context, in[0], &options->matrix, out), INPUT("cards"),
       REQUIRED(DOUBLES, matrix))
KERNEL(cards_measure, tsl_mesh_stats, NULL, (*options = tsl_cards_measure(in[0]), TSL_OK),
       INPUT("cards"), RESULT(DOUBLE, area), RESULT(DOUBLES, min), RESULT(DOUBLES, max))
KERNEL(cards_exposure, tsl_exposure, NULL, (*options = tsl_cards_exposure(in[0]), TSL_OK),
       INPUT("cards"), RESULT(DOUBLE, bare), RESULT(DOUBLE, cap_only))
KERNEL(cards_digest, digest_result, NULL, (options->digest = tsl_cards_digest(in[0]), TSL_OK),
       INPUT("cards"), RESULT(DIGEST, digest))

KERNEL(image_overlap, tsl_overlap, NULL, (*options = tsl_image_overlap(in[0], in[1]), TSL_OK),
       INPUT("image"), INPUT("image"), RESULT(SIZE, both), RESULT(SIZE, first),
       RESULT(SIZE, second))

static tsl_status card_lines(tsl_context *context, const tsl_cards *cards, tsl_strands **out) {
    TSL_SCOPE(scope, context);
    const tsl_strands *lines = tsl_card_lines(scope, cards);
    return TSL_PUBLISH(context, out, lines);
}

KERNEL(cards_lines, bind_nothing, "hair", card_lines(context, in[0], out), INPUT("cards"))

static void push_floats(lua_State *L, const float *numbers, int count) {
    if (count > 1) lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        if (count > 1) lua_rawseti(L, -2, i + 1);
    }
}

// cards_info(cards): counts, in all and by layer and tier.
static int l_cards_info(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    size_t layers[TSL_MAX_LAYERS] = {0}, tiers[TSL_TIERS] = {0}, caps = 0;
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++) {
        layers[card->layer] += tsl_card_triangles(card), caps += card->is_cap && !card->form;
        for (size_t tier = card->tier; tier <= TSL_TIERS; tier++)
            tiers[tier - 1] += tsl_tier_triangles(card, tier);
    }
    lua_newtable(L);
    set_integer(L, "cards", cards->count - caps);
    set_integer(L, "caps", caps);
    set_integer(L, "positions", cards->vertex_count);
    set_integer(L, "faces", cards->triangle_count);
    set_integer(L, "triangles", cards->triangle_count);
    set_integer(L, "bones", cards->chains.joints);
    set_integer(L, "atlas", (size_t)cards->atlas->size);
    lua_newtable(L);
    for (size_t i = 0; i < cards->layer_count; i++)
        if (layers[i]) set_integer(L, cards->layers[i], layers[i]);
    lua_setfield(L, -2, "layers");
    lua_newtable(L);
    for (int tier = 0; tier < TSL_TIERS; tier++) {
        lua_pushinteger(L, (lua_Integer)tiers[tier]);
        lua_rawseti(L, -2, tier + 1);
    }
    lua_setfield(L, -2, "tiers");
    return 1;
}

static void push_vertex(lua_State *L, const tsl_cards *cards, const tsl_card_vertex *vertex) {
    const struct {
        const char *name;
        const float *numbers;
        int count;
    } parts[] = {{"normal", &vertex->normal.x, 3},   {"tangent", &vertex->tangent.x, 3},
                 {"color", &vertex->color.x, 3},     {"uv", &vertex->uv.x, 2},
                 {"strength", &vertex->strength, 1}, {"timing", &vertex->timing, 1},
                 {"along", &vertex->along, 1},       {"weights", vertex->weights, 4}};
    lua_newtable(L);
    bind_push_vector(L, d3_offset(cards->origin, vertex->position));
    lua_setfield(L, -2, "position");
    for (size_t i = 0; i < TSL_COUNT(parts); i++) {
        push_floats(L, parts[i].numbers, parts[i].count);
        lua_setfield(L, -2, parts[i].name);
    }
    lua_newtable(L);
    for (int k = 0; k < 4; k++) {
        lua_pushinteger(L, vertex->bones[k]);
        lua_rawseti(L, -2, k + 1);
    }
    lua_setfield(L, -2, "bones");
}

// cards_card(cards, i): { id, layer, tier, cap, form, rows }, where each row is a list of vertices.
static int l_cards_card(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    size_t index = (size_t)luaL_checkinteger(L, 2) - 1;
    luaL_argcheck(L, index < cards->count, 2, "no such card");
    const tsl_card *card = &cards->cards[index];
    lua_newtable(L);
    set_integer(L, "id", card->id);
    set_integer(L, "tier", card->tier);
    lua_pushstring(L, cards->layers[card->layer]);
    lua_setfield(L, -2, "layer");
    lua_pushboolean(L, (int)card->is_cap);
    lua_setfield(L, -2, "cap");
    lua_pushstring(L, (const char *[]){"card", "solid", "shell", "modelled"}[card->form]);
    lua_setfield(L, -2, "form");
    lua_newtable(L);
    const tsl_card_vertex *vertex = cards->vertices + card->first;
    for (int row = 1; row <= (int)card->rows; row++) {
        lua_newtable(L);
        for (int column = 1; column <= (int)card->columns; column++) {
            push_vertex(L, cards, vertex++);
            lua_rawseti(L, -2, column);
        }
        lua_rawseti(L, -2, row);
    }
    lua_setfield(L, -2, "rows");
    return 1;
}

// cards_atlas(cards): the atlas that they are drawn with.
static int l_cards_atlas(lua_State *L) {
    const tsl_cards *cards = bind_check(L, 1, "cards");
    void **atlas = bind_new(L, "atlas");
    *atlas = tsl_retain(cards->atlas);
    return 1;
}

// atlas_info(atlas): its size, the UVs of each tile as { left, top, right, bottom }, its depth,
// and whether it has its own colour.
static int l_atlas_info(lua_State *L) {
    const tsl_atlas *atlas = bind_check(L, 1, "atlas");
    lua_pushinteger(L, atlas->size);
    lua_newtable(L);
    for (int tile = 0; tile < TSL_TILES; tile++) {
        if (!tsl_has_tile(atlas, (tsl_atlas_tile)tile)) continue;
        push_floats(L, &atlas->tiles[tile].left, 4);
        lua_rawseti(L, -2, tile + 1);
    }
    lua_pushnumber(L, atlas->depth), lua_pushboolean(L, atlas->has_color);
    return 4;
}

EXPORTS(EXPORT(atlas), EXPORT(atlas_of_pictures), EXPORT(atlas_map), EXPORT(atlas_shrink),
        EXPORT(atlas_digest), EXPORT(atlas_info), EXPORT(cards), EXPORT(cards_decimate),
        EXPORT(cards_merge), EXPORT(cards_select), EXPORT(cards_retexture), EXPORT(cards_mesh),
        EXPORT(cards_transform), EXPORT(cards_measure), EXPORT(cards_exposure),
        EXPORT(cards_digest), EXPORT(cards_info), EXPORT(cards_card), EXPORT(cards_atlas),
        EXPORT(cards_lines), EXPORT(image_overlap))
