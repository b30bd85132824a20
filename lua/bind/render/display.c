// Arrays for the viewer. Its module shares no code with this one: an array crosses as an address
// and a size, which are good for as long as the data that they came from is held.
#include "bind/bind.h"

#include <string.h>

typedef struct mesh_options {
    const tsl_display_mesh *previous;
} mesh_options;
typedef struct frames_options {
    size_t most;
} frames_options;

static tsl_status bind_slots(tsl_context *context, const tsl_display *display,
                             const tsl_following *following, tsl_slot_binding **out) {
    return tsl_slot_binding_new(context, following, display->order, display->count, out);
}

KERNEL(display, tsl_display_options, "display", tsl_display_new(context, in[0], options, out),
       INPUT("hair"), REQUIRED(SIZE, most_slots), REQUIRED(FLOATS, color), OPTION(STRING, plot),
       DATA(previous, "display"))
KERNEL(display_bind, bind_nothing, "display binding", bind_slots(context, in[0], in[1], out),
       INPUT("display"), INPUT("following"))
KERNEL(display_pose, tsl_follow_options, "display pose",
       tsl_guide_pose_new(context, in[0], in[1], options, out), INPUT("following"), INPUT("hair"),
       DATA(roots, "roots"), DATA(body, "mesh"))
KERNEL(display_frames, frames_options, "hair",
       tsl_display_frames(context, in[0], options->most, out), INPUT("hair"), REQUIRED(SIZE, most))
KERNEL(display_mesh, mesh_options, "display mesh",
       tsl_display_mesh_new(context, in[0], options->previous, out), INPUT("mesh"),
       DATA(previous, "display mesh"))

static void set_array(lua_State *L, const char *name, const void *block) {
    if (!block) return;
    lua_newtable(L);
    lua_pushlightuserdata(L, (void *)block);
    lua_setfield(L, -2, "address");
    lua_pushinteger(L, (lua_Integer)tsl_block_size(block));
    lua_setfield(L, -2, "size");
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "owner");
    lua_setfield(L, -2, name);
}

static void set_numbers(lua_State *L, const char *name, const double *numbers, int count) {
    if (count > 1) lua_newtable(L);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        if (count > 1) lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, name);
}

#define SET(name, ...) \
    set_numbers(L, name, (const double[]){__VA_ARGS__}, TSL_COUNT(((const double[]){__VA_ARGS__})))
#define ARRAY(value, member) set_array(L, #member, (value)->member)
#define NUMBER(value, member) SET(#member, (double)(value)->member)

static void set_pose(lua_State *L, tsl_pose pose) {
    SET("origin", pose.origin.x, pose.origin.y, pose.origin.z);
    SET("turn", pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w);
}

// arrays(data): the members of display data, a following, roots, an atlas or an image.
static int l_arrays(lua_State *L) {
    const void *block = bind_check(L, 1, NULL);
    const char *type = bind_type(L, 1);
    lua_newtable(L);
    if (strcmp(type, "display") == 0) {
        const tsl_display *own = block;
        ARRAY(own, slots), ARRAY(own, lines), ARRAY(own, looks);
        NUMBER(own, count), NUMBER(own, width), NUMBER(own, segment);
        NUMBER(own, low), NUMBER(own, high), SET("total", (double)own->hair->count);
        SET("min", own->box.min.x, own->box.min.y, own->box.min.z);
        SET("max", own->box.max.x, own->box.max.y, own->box.max.z);
        set_pose(L, (tsl_pose){.origin = own->hair->origin, .rotation = TSL_IDENTITY});
    } else if (strcmp(type, "display binding") == 0) {
        const tsl_slot_binding *own = block;
        ARRAY(own, tethers), ARRAY(own, owners);
    } else if (strcmp(type, "display pose") == 0) {
        const tsl_guide_pose *own = block;
        ARRAY(own, stations), ARRAY(own, vertices), set_pose(L, own->pose);
    } else if (strcmp(type, "display mesh") == 0) {
        const tsl_display_mesh *own = block;
        ARRAY(own->mesh, positions), ARRAY(own, normals), ARRAY(own, triangles), ARRAY(own, coarse);
        ARRAY(own, uvs), NUMBER(own, cell), set_pose(L, own->mesh->pose);
    } else if (strcmp(type, "cards") == 0) {
        const tsl_cards *own = block;
        set_array(L, "cards", own->vertices), ARRAY(own, triangles);
        SET("stride", (double)sizeof(tsl_card_vertex) / sizeof(float));
    } else if (strcmp(type, "atlas") == 0) {
        const tsl_atlas *own = block;
        const char *names[] = {"color_map", "normal_map", "flow_map", "data_map"};
        for (int sheet = 0; sheet < TSL_SHEETS; sheet++)
            set_array(L, names[sheet], own->texels[sheet][0]);
        NUMBER(own, size), NUMBER(own, depth);
    } else if (strcmp(type, "following") == 0) {
        const tsl_following *own = block;
        ARRAY(own, influences), ARRAY(own, rest), NUMBER(own, neighbours), NUMBER(own, stations);
    } else if (strcmp(type, "roots") == 0) {
        ARRAY((const tsl_roots *)block, seats);
    } else {
        const tsl_image *own = bind_check(L, 1, "image");
        ARRAY(own, pixels), NUMBER(own, width), NUMBER(own, height), NUMBER(own, channels);
    }
    return 1;
}

// display_start(display, place): the first slot of the strand at a place in the shuffle, from 0,
// and which of the hair's strands that is. The last place has only a slot.
static int l_display_start(lua_State *L) {
    const tsl_display *own = bind_check(L, 1, "display");
    size_t place = (size_t)TSL_MAX(luaL_checknumber(L, 2), 0);
    place = TSL_MIN(place, own->count);
    lua_pushinteger(L, own->starts[place]);
    if (place < own->count) lua_pushinteger(L, (lua_Integer)own->order[place] + 1);
    return 1 + (place < own->count);
}

// material_runs(mesh): each run of triangles with one material, as where it ends and that material,
// from 1. Those with none have the number after the last.
static int l_material_runs(lua_State *L) {
    const tsl_topology *topology = ((const tsl_mesh *)bind_check(L, 1, "mesh"))->topology;
    const tsl_labels *labels = &topology->labels[TSL_MATERIAL];
    lua_newtable(L);
    for (size_t i = 1, runs = 0; labels->count && i <= topology->triangle_count; i++) {
        size_t own = labels->of_face[topology->triangles[i - 1].face];
        if (i < topology->triangle_count && labels->of_face[topology->triangles[i].face] == own)
            continue;
        lua_newtable(L);
        SET("ends", (double)i), SET("material", (double)TSL_MIN(own, labels->count) + 1);
        lua_rawseti(L, -2, (int)++runs);
    }
    return 1;
}

// lamps(): the renderer's lights, and how many of them come before the dome.
static int l_lamps(lua_State *L) {
    lua_newtable(L);
    for (int i = 0; i < TSL_MAIN_LAMPS + TSL_DOME_LAMPS; i++) {
        tsl_lamp lamp = tsl_studio_lamp((size_t)i);
        lua_newtable(L);
        NUMBER(&lamp, azimuth), NUMBER(&lamp, elevation), NUMBER(&lamp, texel);
        SET("power", lamp.power.x, lamp.power.y, lamp.power.z);
        lua_rawseti(L, -2, i + 1);
    }
    lua_pushinteger(L, TSL_MAIN_LAMPS);
    return 2;
}

// image_from(bytes, width, height): an image from rows of 8-bit RGB, the lowest first.
static int l_image_from(lua_State *L) {
    size_t size, width = (size_t)luaL_checkinteger(L, 2), height = (size_t)luaL_checkinteger(L, 3);
    const uint8_t *bytes = (const uint8_t *)luaL_checklstring(L, 1, &size);
    luaL_argcheck(L, size == 3 * width * height, 1, "wrong size");
    tsl_scope *scope = bind_scope(L);
    void **data = bind_new(L, "image");
    tsl_image *image = *data = tsl_retain(tsl_image_new(scope, (int)width, (int)height, 3));
    for (size_t y = 0; !scope->context->status && y < height; y++)
        for (size_t x = 0; x < 3 * width; x++)
            image->pixels[3 * width * y + x] = (float)bytes[3 * width * (height - 1 - y) + x] / 255;
    bind_finish(L, scope);
    return 1;
}

EXPORTS(EXPORT(display), EXPORT(display_bind), EXPORT(display_pose), EXPORT(display_frames),
        EXPORT(display_mesh), EXPORT(arrays), EXPORT(display_start), EXPORT(lamps),
        EXPORT(material_runs), EXPORT(image_from))
