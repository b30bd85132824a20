// The .tousle file.
#include "bind/bind.h"

typedef struct stored_value {
    double tolerance;
    size_t chunk;
} stored_value;

typedef struct manifest_text {
    const char *manifest;
} manifest_text;

KERNEL(archive_begin, bind_nothing, "archive writer", tsl_archive_begin(context, in[0], out),
       INPUT("output"))
KERNEL(archive_end, manifest_text, NULL,
       tsl_archive_end(context, in[0], options->manifest, tsl_block_size(options->manifest)),
       INPUT("archive writer"), REQUIRED(STRING, manifest))
KERNEL(archive_open, bind_path, "archive", tsl_archive_open(context, options->path, out),
       REQUIRED(STRING, path))

#define STORED(name, type)                                                                        \
    KERNEL(archive_put_##name, stored_value, NULL,                                                \
           tsl_archive_put(context, in[0], type, in[1], options->tolerance, &options->chunk),     \
           INPUT("archive writer"), INPUT(#name), OPTION(DOUBLE, tolerance), RESULT(SIZE, chunk)) \
    KERNEL(archive_get_##name, stored_value, #name,                                               \
           (tsl_archive_age(in[0]), tsl_archive_get(context, in[0], type, options->chunk, out)),  \
           INPUT("archive"), REQUIRED(SIZE, chunk))

STORED(hair, TSL_HAIR_VALUE)
STORED(mesh, TSL_MESH_VALUE)
STORED(scalp, TSL_SCALP_VALUE)
STORED(image, TSL_IMAGE_VALUE)

// An overlay is one block, and is stored as it lies.
KERNEL(archive_put_overlay, stored_value, NULL,
       (options->chunk = tsl_chunk_write(context, in[0], in[1], tsl_block_size(in[1]),
                                         (tsl_packing){0}),
        context->status),
       INPUT("archive writer"), INPUT("overlay"), RESULT(SIZE, chunk))

typedef struct shot_options {
    const tsl_strands *groom;
    double seconds;
    bool rest;
} shot_options;

static tsl_status play(tsl_context *context, const tsl_shot *shot, tsl_archive *archive,
                       const shot_options *options, tsl_strands **out) {
    tsl_moment when = tsl_shot_moment(shot, options->seconds);
    return tsl_shot_hair(context, shot, archive, options->rest ? NULL : &when, out);
}

KERNEL(shot, shot_options, "shot", tsl_shot_new(context, in[0], options->groom, 1, out),
       INPUT("archive"), DATA(groom, "hair"))
KERNEL(shot_hair, shot_options, "hair", play(context, in[0], in[1], options, out), INPUT("shot"),
       INPUT("archive"), OPTION(DOUBLE, seconds), OPTION(BOOL, rest))

static tsl_status weight_of(const tsl_scalp *scalp, void **out) {
    *out = tsl_retain(scalp->weight);
    return TSL_OK;
}

// A file keeps a field as the weight of a scalp.
KERNEL(scalp_weight, bind_nothing, "field", weight_of(in[0], out), INPUT("scalp"))

static int l_archive_manifest(lua_State *L) {
    const char *manifest = tsl_archive_manifest(bind_check(L, 1, "archive"));
    lua_pushlstring(L, manifest, tsl_block_size(manifest));
    return 1;
}

EXPORTS(EXPORT(archive_begin), EXPORT(archive_end), EXPORT(archive_open), EXPORT(archive_manifest),
        EXPORT(archive_put_hair), EXPORT(archive_put_mesh), EXPORT(archive_put_scalp),
        EXPORT(archive_put_image), EXPORT(archive_get_hair), EXPORT(archive_get_mesh),
        EXPORT(archive_get_scalp), EXPORT(archive_get_image), EXPORT(archive_put_overlay),
        EXPORT(shot), EXPORT(shot_hair), EXPORT(scalp_weight))
