// Values into the chunks of a .tousle file.
#include "geometry/strands/frames.h"
#include "io/archive/records.h"

#include <string.h>

// With a tolerance, frames are kept to about a quarter of a degree.
#define TWIST_TOLERANCE 4e-3
#define BASE_TOLERANCE 4e-4

typedef struct sink {
    tsl_context *context;
    tsl_archive_writer *writer;
    double tolerance;
} sink;

static tsl_chunk put_bytes(const sink *to, const void *bytes, size_t size) {
    return tsl_chunk_write(to->context, to->writer, bytes, size, (tsl_packing){0});
}

static tsl_chunk put_words(const sink *to, const void *words, size_t count, uint32_t components) {
    return tsl_chunk_write(to->context, to->writer, words, 4 * count * components,
                           (tsl_packing){components});
}

static tsl_chunk put_image(const sink *to, const tsl_image *image) {
    tsl_image_record record = {(uint32_t)image->width, (uint32_t)image->height,
                               (uint32_t)image->channels};
    record.pixels =
        put_words(to, image->pixels, (size_t)record.width * record.height, record.channels);
    return put_bytes(to, &record, sizeof record);
}

static tsl_chunk put_hair(const sink *to, const tsl_strands *hair);

// A field needs only their points and normals, so they are stored without their scalp.
static tsl_chunk put_curves(const sink *to, const tsl_strands *curves) {
    TSL_SCOPE(scope, to->context);
    tsl_strands *loose = tsl_clone_value(scope, tsl_at_rest(curves));
    if (loose) TSL_SET(loose->scalp, NULL);
    return put_hair(&(sink){to->context, to->writer}, loose);
}

static tsl_chunk put_field_data(const sink *to, const tsl_field *field) {
    if (field->kind == TSL_FIELD_CURVES) return put_curves(to, field->data);
    if (field->kind == TSL_FIELD_MAP) return put_image(to, field->data);
    if (field->kind != TSL_FIELD_PANORAMA)
        return put_words(to, field->data, tsl_block_size(field->data) / 4, 1);
    const tsl_panorama *map = field->data;
    tsl_panorama_record record = {put_image(to, map->image), map->pose, map->bottom, map->top};
    return put_bytes(to, &record, sizeof record);
}

static tsl_chunk put_field(const sink *to, const tsl_field *field) {
    if (!field) return 0;
    tsl_field_record record = {field->kind, field->per_point, field->seed};
    memcpy(record.numbers, field->numbers, sizeof record.numbers);
    memcpy(record.name, field->name, strlen(field->name));
    record.data = put_field_data(to, field);
    record.a = put_field(to, field->a);
    record.b = put_field(to, field->b);
    return put_bytes(to, &record, sizeof record);
}

static void put_uvs(const sink *to, const tsl_topology *topology, tsl_topology_record *record) {
    TSL_SCOPE(scope, to->context);
    tsl_vec2 *last = TSL_ZEROED(scope, tsl_vec2, topology->vertex_count),
             *uvs = TSL_NEW(scope, tsl_vec2, topology->corner_count);
    uint8_t *changes = TSL_NEW(scope, uint8_t, topology->corner_count);
    size_t count = 0;
    for (size_t c = 0; changes && c < topology->corner_count; c++) {
        tsl_vec2 *own = &last[topology->corners[c]];
        changes[c] = memcmp(own, &topology->uvs[c], sizeof *own) != 0;
        if (changes[c]) uvs[count++] = *own = topology->uvs[c];
    }
    record->uv_changes = put_bytes(to, changes, topology->corner_count);
    record->uvs = put_words(to, uvs, count, 2);
}

static tsl_chunk put_topology(const sink *to, const tsl_topology *topology) {
    TSL_SCOPE(scope, to->context);
    uint32_t *corners = TSL_NEW(scope, uint32_t, 3 * topology->triangle_count);
    for (size_t t = 0; corners && t < topology->triangle_count; t++)
        memcpy(corners + 3 * t, topology->triangles[t].corner, 3 * sizeof *corners);
    tsl_topology_record record = {0};
    record.ends = put_words(to, topology->offsets + 1, topology->face_count, 1);
    record.corners = put_words(to, topology->corners, topology->corner_count, 1);
    if (topology->uvs) put_uvs(to, topology, &record);
    record.triangle_corners = put_words(to, corners, topology->triangle_count, 3);
    record.welded = put_words(to, topology->welded, topology->vertex_count, 1);
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        const tsl_labels *labels = &topology->labels[kind];
        record.names[kind] = put_bytes(to, labels->names, tsl_block_size(labels->names));
        record.name_of_face[kind] = put_words(to, labels->of_face, topology->face_count, 1);
    }
    return put_bytes(to, &record, sizeof record);
}

static tsl_chunk put_mesh(const sink *to, const tsl_mesh *mesh) {
    tsl_mesh_record record = {put_topology(to, mesh->topology), .pose = mesh->pose};
    record.positions = put_words(to, mesh->positions, mesh->topology->vertex_count, 3);
    return put_bytes(to, &record, sizeof record);
}

static tsl_chunk put_scalp(const sink *to, const tsl_scalp *scalp) {
    if (!scalp) return 0;
    tsl_scalp_record record = {put_mesh(to, scalp->mesh), .cranium = scalp->cranium};
    record.triangles = put_words(to, scalp->triangles, scalp->count, 1);
    record.weight = put_field(to, scalp->weight);
    return put_bytes(to, &record, sizeof record);
}

static tsl_chunk put_array(const sink *to, const tsl_strands *hair, const void *data,
                           tsl_domain domain, int components, double tolerance) {
    if (!data) return 0;
    size_t count = tsl_domain_size(hair, domain);
    tsl_packing how = {(uint32_t)components, domain == TSL_PER_POINT ? hair->offsets : NULL,
                       tsl_pack_step(data, count, components, tolerance)};
    return tsl_chunk_write(to->context, to->writer, data, 4 * count * how.components, how);
}

// Imported hair has frames that follow from its points, and so need no room.
static bool has_plain_frames(tsl_scope *scope, const tsl_strands *hair) {
    if (hair->twist || hair->twist_positions || hair->scalp) return false;
    tsl_strands *plain = tsl_clone_value(scope, hair);
    if (plain) TSL_SET(plain->base, TSL_NEW(scope, tsl_quat, hair->count));
    return !scope->context->status && !tsl_strands_finish(scope->context, plain) &&
           memcmp(plain->base, hair->base, hair->count * sizeof *hair->base) == 0;
}

static tsl_chunk put_hair(const sink *to, const tsl_strands *hair) {
    TSL_SCOPE(scope, to->context);
    bool lossy = to->tolerance > 0;
    if (hair && lossy) hair = tsl_frames_settled(scope, hair);
    if (!hair || tsl_strands_validate(to->context, hair)) return 0;
    tsl_hair_record record = {.origin = hair->origin,
                              .parting = hair->parting,
                              .clump_size = hair->clump_size,
                              .ranked = hair->ranked};
    record.offsets = put_words(to, hair->offsets, hair->count + 1, 1);
    record.positions = put_array(to, hair, hair->positions, TSL_PER_POINT, 3, to->tolerance);
    record.ids = put_words(to, hair->ids, hair->count, 1);
    if (!has_plain_frames(scope, hair))
        record.base = put_array(to, hair, hair->base, TSL_PER_STRAND, 4, lossy * BASE_TOLERANCE);
    record.twist = put_array(to, hair, hair->twist, TSL_PER_POINT, 1, lossy * TWIST_TOLERANCE);
    record.twist_positions = put_array(to, hair, hair->twist_positions, TSL_PER_POINT, 3, 0);
    record.twist_base = put_words(to, hair->twist_base, hair->count, 4);
    record.scalp = put_scalp(to, hair->scalp);
    record.rest = put_hair(to, hair->rest);
    for (size_t a = 0; a < hair->attribute_count; a++) {
        const tsl_attribute *from = &hair->attributes[a];
        record.attributes[a] = (tsl_attribute_record){
            "", from->domain, from->meaning, (uint32_t)from->components,
            .data = put_array(to, hair, from->data, from->domain, from->components, 0)};
        memcpy(record.attributes[a].name, from->name, strlen(from->name));
    }
    return put_bytes(
        to, &record,
        (size_t)((char *)(record.attributes + hair->attribute_count) - (char *)&record));
}

tsl_status tsl_archive_put(tsl_context *context, tsl_archive_writer *writer, tsl_value_type type,
                           const void *value, double tolerance, tsl_chunk *out) {
    const sink to = {context, writer, tolerance};
    switch (type) {
    case TSL_HAIR_VALUE: *out = put_hair(&to, value); break;
    case TSL_MESH_VALUE: *out = put_mesh(&to, value); break;
    case TSL_SCALP_VALUE: *out = put_scalp(&to, value); break;
    case TSL_IMAGE_VALUE: *out = put_image(&to, value); break;
    }
    return context->status;
}
