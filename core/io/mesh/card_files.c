#include "io/mesh/card_files.h"

#include "geometry/mesh/surface.h"
#include "io/file.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

static size_t put_vertex(const tsl_cards *cards, const tsl_card_vertex *own,
                         tsl_array_options *options, float to[4]) {
    tsl_vec3 normal = v3_unit(own->normal, v3(0, 1, 0)), *vector = (tsl_vec3 *)to,
             tint = options->tint;
    switch ((tsl_card_array)options->array) {
    case TSL_ARRAY_POSITION:
        *vector = d3_between((tsl_dvec3){0}, d3_offset(cards->origin, own->position));
        options->min = v3_min(options->min, *vector), options->max = v3_max(options->max, *vector);
        return 3;
    case TSL_ARRAY_NORMAL: return *vector = normal, 3;
    case TSL_ARRAY_TANGENT:
        *vector = v3_unit(v3_reject(own->tangent, normal), v3_perpendicular(normal)), to[3] = 1;
        return 4;
    case TSL_ARRAY_UV: return to[0] = own->uv.x, to[1] = own->uv.y, 2;
    case TSL_ARRAY_SWAY: return to[0] = own->strength, to[1] = own->timing, 2;
    case TSL_ARRAY_TINT:
        for (int c = 0; c < 3; c++)
            to[c] = minf(v3_axis(own->color, c) / maxf(v3_axis(tint, c), 1e-9f), 1);
        return 3;
    case TSL_ARRAY_PAINT: return *vector = v3(own->strength, 0, own->timing), 3;
    case TSL_ARRAY_JOINTS:
        for (int k = 0; k < 4; k++) {
            uint32_t joint = own->bones[k] ? options->first + own->bones[k] - 1 : options->head;
            ((uint16_t *)to)[k] = own->weights[k] > 0 ? (uint16_t)joint : 0;
        }
        return 2;
    default:
        memcpy(to, own->weights, sizeof own->weights);
        to[0] = 1 - (to[1] + to[2] + to[3]);
        return 4;
    }
}

// The prop's vertices and triangles, in place of the cards'.
static tsl_cards standing_in(tsl_scope *scope, const tsl_cards *cards, const tsl_mesh *prop) {
    const tsl_topology *topology = prop->topology;
    prop = tsl_mesh_unrotated(scope, prop);
    const tsl_vec3 *normals = prop ? tsl_mesh_normals(scope->context, prop) : NULL;
    tsl_cards made = {.vertices = TSL_ZEROED(scope, tsl_card_vertex, topology->vertex_count),
                      .triangles =
                          tsl_alloc(scope, topology->triangle_count, sizeof *made.triangles)};
    const tsl_card_vertex **nearest =
        tsl_alloc_zeroed(scope, topology->piece_count, sizeof(void *));
    if (!prop || scope->context->status) return (tsl_cards){0};
    made.origin = prop->pose.origin;
    made.vertex_count = topology->vertex_count, made.triangle_count = topology->triangle_count;
    for (size_t t = 0; t < topology->triangle_count; t++) {
        const tsl_card_vertex **own = &nearest[topology->pieces[t]];
        tsl_vec3 at = v3_add(tsl_mesh_middle(prop, t), d3_between(cards->origin, made.origin));
        for (size_t i = 0, count = *own ? 0 : cards->vertex_count; i < count; i++)
            if (!*own ||
                v3_distance(cards->vertices[i].position, at) < v3_distance((*own)->position, at))
                *own = &cards->vertices[i];
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = made.triangles[t][k] = topology->triangles[t].vertex[k];
            if (*own) made.vertices[vertex] = **own;
        }
    }
    for (size_t i = 0; i < made.vertex_count; i++)
        made.vertices[i].position = prop->positions[i], made.vertices[i].normal = normals[i];
    return made;
}

tsl_status tsl_cards_array(tsl_context *context, const tsl_cards *cards, tsl_array_options *options,
                           char **out) {
    TSL_SCOPE(scope, context);
    tsl_cards prop;
    if (options->prop) prop = standing_in(scope, cards, options->prop), cards = &prop;
    tsl_list bytes = {0};
    options->min = TSL_EMPTY_BOX.min, options->max = TSL_EMPTY_BOX.max;
    bool indices = options->array == TSL_ARRAY_INDICES;
    for (size_t i = 0; i < (indices ? 3 * cards->triangle_count : cards->vertex_count); i++) {
        float item[4];
        size_t size = cards->vertex_count > UINT16_MAX ? 4 : 2;
        if (indices)
            memcpy(item, &cards->triangles[i / 3][i % 3], size);
        else
            size = sizeof(float) * put_vertex(cards, &cards->vertices[i], options, item);
        char *to = tsl_list_add(scope, &bytes, size, 1);
        if (!to) break;
        memcpy(to, item, size);
    }
    char *block = tsl_alloc_copy(scope, bytes.items, bytes.count, 1);
    return TSL_PUBLISH(context, out, block);
}

tsl_card_colors tsl_cards_colors(const tsl_cards *cards) {
    tsl_card_colors found = {0};
    float squares = 0;
    for (size_t i = 0; i < cards->vertex_count; i++) {
        found.mean = v3_lerp(found.mean, cards->vertices[i].color, 1 / (float)(i + 1));
        found.most = v3_max(found.most, cards->vertices[i].color);
    }
    for (size_t i = 0; i < cards->vertex_count; i++) {
        tsl_vec3 gap = v3_sub(cards->vertices[i].color, found.mean);
        squares += v3_dot(gap, gap) / (float)cards->vertex_count;
    }
    found.variety = sqrtf(squares) / maxf(v3_length(found.mean), 1e-3f);
    return found;
}

tsl_status tsl_obj_write_cards(tsl_context *context, const tsl_cards *cards, const char *path,
                               const char *library) {
    TSL_SCOPE(scope, context);
    tsl_output *output = tsl_output_open(scope, path);
    TSL_TRY(context->status);
    if (library) tsl_output_format(output, "mtllib %s\nusemtl hair\n", library);
    for (const tsl_card_vertex *v = cards->vertices; v < cards->vertices + cards->vertex_count;
         v++) {
        tsl_dvec3 at = d3_offset(cards->origin, v->position);
        tsl_output_format(output, "v %.9g %.9g %.9g\nvt %.6g %.6g\nvn %.5f %.5f %.5f\n", at.x, at.y,
                          at.z, v->uv.x, 1 - v->uv.y, v->normal.x, v->normal.y, v->normal.z);
    }
    for (size_t c = 0, triangle = 0; c < cards->count; c++) {
        const tsl_card *card = &cards->cards[c];
        if (c == 0 || card->layer != card[-1].layer)
            tsl_output_format(output, "g %s\n", cards->layers[card->layer]);
        for (size_t end = triangle + tsl_card_triangles(card); triangle < end; triangle++)
            for (int k = 0; k < 3; k++) {
                unsigned vertex = cards->triangles[triangle][k] + 1;
                tsl_output_format(output, "%s %u/%u/%u%s", k ? "" : "f", vertex, vertex, vertex,
                                  k == 2 ? "\n" : "");
            }
    }
    return tsl_output_commit(context, output);
}

typedef struct sink {
    tsl_scope *scope;
    tsl_list bytes;
} sink;

static void append(png_structp png, png_bytep bytes, size_t size) {
    sink *to = png_get_io_ptr(png);
    char *room = tsl_list_add(to->scope, &to->bytes, size, 1);
    if (room) memcpy(room, bytes, size);
}

static void encode_sheet(png_structp png, png_infop info, const tsl_atlas *atlas,
                         const tsl_atlas_png_options *options, png_bytep row) {
    if (setjmp(png_jmpbuf(png))) return;
    size_t side = (size_t)atlas->size >> options->level;
    bool has_alpha = options->sheet == TSL_SHEET_COLOR || options->sheet == TSL_SHEET_DATA;
    png_set_IHDR(png, info, (png_uint_32)side, (png_uint_32)side, 8,
                 has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Hair runs down the picture, so each row is very like the one above.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE); // hair runs down the picture, so rows nearly repeat
    png_write_info(png, info);
    if (!has_alpha) png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < side; y++) {
        const uint8_t *from = atlas->texels[options->sheet][options->level] + 4 * side * y;
        memcpy(row, from, 4 * side);
        for (size_t x = 0; options->across && x < 4 * side; x += 4)
            row[x] = (png_byte)(255 - from[x + 1]), row[x + 1] = from[x];
        png_write_row(png, row);
    }
    png_write_end(png, NULL);
}

static void on_failure(png_structp png, const char *message) {
    tsl_fail(png_get_error_ptr(png), TSL_MEMORY, "cannot make a PNG: %s", message);
    png_longjmp(png, 1);
}

tsl_status tsl_atlas_png(tsl_context *context, const tsl_atlas *atlas,
                         const tsl_atlas_png_options *options, char **out) {
    TSL_SCOPE(scope, context);
    png_bytep row = tsl_alloc(scope, (size_t)atlas->size, 4);
    TSL_TRY(context->status);
    sink to = {scope};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, context, on_failure, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &to, append, NULL);
    if (info)
        encode_sheet(png, info, atlas, options, row);
    else
        tsl_fail(context, TSL_MEMORY, "there is no memory to make a PNG");
    png_destroy_write_struct(&png, &info);
    char *block = tsl_alloc_copy(scope, to.bytes.items, to.bytes.count, 1);
    return TSL_PUBLISH(context, out, block);
}
