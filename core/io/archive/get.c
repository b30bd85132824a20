// Values from the chunks of a .tousle file. A checksum catches accidents only, so whatever the
// kernels rely on is checked here too. Each function returns a block of the scope, or NULL for
// chunk 0 or on failure.
#include "io/archive/records.h"

#include "base/text.h"
#include "geometry/mesh/prepare.h"

#include <string.h>

typedef struct source {
    tsl_scope *scope;
    tsl_archive *archive;
    size_t field_terms; // read so far, which bounds a tree of fields that refers to itself
} source;

enum { AS_TOPOLOGY = TSL_IMAGE_VALUE + 1, AS_REST, AS_SHAPE };

static const void *get(source *from, int use, tsl_chunk chunk);

static bool failed(const source *from) { return from->scope->context->status; }
static void *malformed(const source *from, const char *what) {
    return tsl_pack_malformed(from->scope->context, what);
}

static const void *get_record(const source *from, tsl_chunk chunk, size_t size) {
    const void *record = tsl_chunk_read(from->scope, from->archive, chunk, (tsl_packing){0});
    return tsl_block_size(record) == size ? record : malformed(from, "a record");
}

static const uint32_t *get_words(const source *from, tsl_chunk chunk, uint32_t components) {
    return tsl_chunk_read(from->scope, from->archive, chunk, (tsl_packing){components});
}

static size_t count_of(const void *words, size_t components) {
    return tsl_block_size(words) / (4 * components);
}

static bool all_within(const void *floats, size_t count, float limit) {
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(((const float *)floats)[i]) < limit)) return false;
    return true;
}

static bool is_place(tsl_dvec3 p) { return fabs(p.x) + fabs(p.y) + fabs(p.z) < 1e13; }
static bool is_rotation(tsl_quat q) { return fabsf(quat_dot(q, q) - 1) < 1e-3f; }

static bool is_name(const char *name, size_t room) {
    char clean[256];
    size_t length = strnlen(name, room);
    return length < room && tsl_clean_text(clean, sizeof clean, name, length) == length &&
           memcmp(clean, name, length) == 0;
}

static const tsl_image *get_image(const source *from, tsl_chunk chunk) {
    const tsl_image_record *record = get_record(from, chunk, sizeof *record);
    if (!record || record->channels < 1 || record->channels > 4) return malformed(from, "an image");
    const uint32_t *pixels = get_words(from, record->pixels, record->channels);
    if (!pixels || count_of(pixels, record->channels) != (size_t)record->width * record->height ||
        !all_within(pixels, count_of(pixels, 1), INFINITY))
        return malformed(from, "an image");
    tsl_image *image =
        tsl_image_new(from->scope, (int)record->width, (int)record->height, (int)record->channels);
    if (image) TSL_SET(image->pixels, pixels);
    return image;
}

static void panorama_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const tsl_panorama *)value)->image, user);
}

static const void *get_panorama(source *from, tsl_chunk chunk) {
    const tsl_panorama_record *record = get_record(from, chunk, sizeof *record);
    const tsl_image *image = record ? get(from, TSL_IMAGE_VALUE, record->image) : NULL;
    if (!image || !is_place(record->pose.origin) || !is_rotation(record->pose.rotation) ||
        !(record->bottom < record->top))
        return malformed(from, "a field");
    tsl_panorama *map = tsl_alloc_value(from->scope, sizeof *map, panorama_children);
    if (map) *map = (tsl_panorama){tsl_retain(image), record->pose, record->bottom, record->top};
    return map;
}

static bool is_usable(const tsl_field *field) {
    const double *n = field->numbers;
    int operands = field->kind > TSL_FIELD_RAMP ? 2 : field->kind == TSL_FIELD_RAMP;
    if (field->kind >= TSL_FIELD_STROKES) operands = 0;
    if (!!field->a != (operands > 0) || !!field->b != (operands > 1)) return false;
    switch (field->kind) {
    case TSL_FIELD_NOISE: return n[1] >= 1 && n[1] <= 16;
    case TSL_FIELD_MAP: return field->data && n[0] >= 0 && n[0] <= TSL_VALUE && fabs(n[1]) < 1e6;
    case TSL_FIELD_ATTRIBUTE: return n[0] >= 0 && n[0] < 4;
    case TSL_FIELD_VALUES: return count_of(field->data, 1) > 0;
    case TSL_FIELD_RAMP: return count_of(field->data, 2) > 0;
    case TSL_FIELD_CURVES: return field->data && n[0] >= 0 && n[0] < 8;
    default: return true;
    }
}

static const tsl_field *get_field(source *from, tsl_chunk chunk) {
    if (!chunk || failed(from)) return NULL;
    const tsl_field_record *record = get_record(from, chunk, sizeof *record);
    if (!record || record->kind > TSL_FIELD_CURVES || !is_name(record->name, sizeof record->name) ||
        ++from->field_terms > 2 * TSL_MAX_FIELD_TERMS)
        return malformed(from, "a field");
    tsl_field field = {record->kind, record->per_point, .seed = record->seed}, *made = NULL;
    memcpy(field.numbers, record->numbers, sizeof field.numbers);
    memcpy(field.name, record->name, sizeof field.name);
    field.data = field.kind == TSL_FIELD_MAP      ? get(from, TSL_IMAGE_VALUE, record->data)
                 : field.kind == TSL_FIELD_CURVES ? get(from, AS_REST, record->data)
                 : field.kind == TSL_FIELD_PANORAMA
                     ? get_panorama(from, record->data)
                     : (const void *)get_words(from, record->data, 1);
    field.a = get_field(from, record->a);
    field.b = get_field(from, record->b);
    if (failed(from) || !is_usable(&field)) return malformed(from, "a field");
    tsl_field_new(from->scope->context, &field, &made);
    return tsl_hold(from->scope, made);
}

static tsl_list list_of(const void *words, size_t components) {
    return (tsl_list){(void *)words, count_of(words, components)};
}

static struct tsl_draft_labels get_labels(const source *from, tsl_chunk text, tsl_chunk of_face) {
    const char *names = tsl_chunk_read(from->scope, from->archive, text, (tsl_packing){0});
    size_t size = tsl_block_size(names), count = 0;
    for (size_t at = 0; at < size && !failed(from); at += strlen(names + at) + 1, count++)
        if (!is_name(names + at, size - at) || count == TSL_MAX_LABELS) malformed(from, "a name");
    return (struct tsl_draft_labels){
        {(void *)names, size}, list_of(get_words(from, of_face, 1), 1), count};
}

static tsl_list get_uvs(const source *from, const tsl_topology_record *record,
                        const tsl_mesh_draft *draft) {
    const uint8_t *changes =
        tsl_chunk_read(from->scope, from->archive, record->uv_changes, (tsl_packing){0});
    const tsl_vec2 *listed = (const tsl_vec2 *)get_words(from, record->uvs, 2);
    const uint32_t *corners = draft->corners.items;
    size_t count = tsl_block_size(changes), taken = 0;
    tsl_vec2 *last = TSL_ZEROED(from->scope, tsl_vec2, draft->positions.count),
             *uvs = TSL_NEW(from->scope, tsl_vec2, count);
    for (size_t c = 0; uvs && c < count; c++) {
        if (c >= draft->corners.count || corners[c] >= draft->positions.count ||
            (changes[c] && taken == count_of(listed, 2)))
            return malformed(from, "a mesh"), (tsl_list){0};
        if (changes[c]) last[corners[c]] = listed[taken++];
        uvs[c] = last[corners[c]];
    }
    return list_of(uvs, 2);
}

// Returns a mesh that has the topology. Its triangles and seams were found at rest, and are kept
// because roots are bound to them.
static const tsl_mesh *get_topology(const source *from, tsl_chunk chunk) {
    const tsl_topology_record *record = get_record(from, chunk, sizeof *record);
    if (!record) return NULL;
    const uint32_t *welded = get_words(from, record->welded, 1),
                   *corners = get_words(from, record->triangle_corners, 3);
    size_t vertices = count_of(welded, 1);
    tsl_mesh_draft draft = {{TSL_ZEROED(from->scope, tsl_dvec3, vertices), vertices}};
    draft.ends = list_of(get_words(from, record->ends, 1), 1);
    draft.corners = list_of(get_words(from, record->corners, 1), 1);
    draft.uvs = get_uvs(from, record, &draft);
    for (int kind = 0; kind < TSL_LABEL_KINDS; kind++)
        draft.labels[kind] = get_labels(from, record->names[kind], record->name_of_face[kind]);
    tsl_mesh *mesh = NULL;
    if (failed(from) || tsl_mesh_build(from->scope->context, &draft, &mesh) ||
        !tsl_hold(from->scope, mesh))
        return NULL;
    tsl_topology *topology = (tsl_topology *)mesh->topology;
    bool fits = count_of(corners, 3) == topology->triangle_count;
    for (size_t v = 0; fits && v < vertices; v++) {
        fits = welded[v] <= v && welded[welded[v]] == welded[v];
        topology->welded[v] = welded[v];
    }
    for (size_t i = 0; fits && i < 3 * topology->triangle_count; i++) {
        tsl_triangle *triangle = &topology->triangles[i / 3];
        fits = corners[i] >= topology->offsets[triangle->face] &&
               corners[i] < topology->offsets[triangle->face + 1];
        triangle->corner[i % 3] = corners[i];
        if (fits) triangle->vertex[i % 3] = topology->corners[corners[i]];
    }
    if (!fits) return malformed(from, "a mesh");
    tsl_topology_connect(from->scope, topology);
    return failed(from) ? NULL : mesh;
}

static const tsl_mesh *get_mesh(source *from, tsl_chunk chunk) {
    const tsl_mesh_record *record = get_record(from, chunk, sizeof *record);
    if (!record) return NULL;
    const tsl_mesh *faces = get(from, AS_TOPOLOGY, record->topology);
    const void *positions = get_words(from, record->positions, 3);
    if (!faces || !positions || count_of(positions, 3) != faces->topology->vertex_count ||
        !all_within(positions, count_of(positions, 1), 1e12f) || !is_place(record->pose.origin) ||
        !is_rotation(record->pose.rotation))
        return malformed(from, "a mesh");
    // Rigid poses of one shape share its search structures.
    const tsl_mesh *shape =
        tsl_chunk_recall(from->scope, from->archive, record->positions, AS_SHAPE);
    tsl_mesh *mesh = shape && shape->topology == faces->topology
                         ? tsl_clone_value(from->scope, shape)
                         : tsl_mesh_deformed(from->scope, faces, positions, record->pose);
    if (mesh) mesh->pose = record->pose;
    if (mesh && !shape) tsl_chunk_remember(from->archive, record->positions, AS_SHAPE, mesh);
    return mesh;
}

static const tsl_scalp *get_scalp(source *from, tsl_chunk chunk) {
    const tsl_scalp_record *record = get_record(from, chunk, sizeof *record);
    if (!record) return NULL;
    const tsl_mesh *mesh = get(from, TSL_MESH_VALUE, record->mesh);
    tsl_scalp_options options = {.within = get_words(from, record->triangles, 1), .radius = 1};
    options.weight = get_field(from, record->weight);
    if (!mesh || !options.within || !options.weight || !all_within(&record->cranium, 4, 1e12f))
        return malformed(from, "a scalp");
    tsl_scalp *scalp = NULL;
    if (!tsl_scalp_new(from->scope->context, mesh, &options, &scalp))
        scalp->cranium = record->cranium;
    return tsl_hold(from->scope, scalp);
}

static const void *get_array(const source *from, const uint32_t *offsets, tsl_chunk chunk,
                             tsl_domain domain, uint32_t components) {
    size_t strands = count_of(offsets, 1) - 1;
    tsl_packing how = {components, domain == TSL_PER_POINT ? offsets : NULL};
    const void *data = tsl_chunk_read(from->scope, from->archive, chunk, how);
    return !data || count_of(data, components) == (how.offsets ? offsets[strands] : strands)
               ? data
               : malformed(from, "an array");
}

static void get_attribute(const source *from, const tsl_attribute_record *record,
                          tsl_strands *hair) {
    if (!is_name(record->name, sizeof record->name) || record->domain > TSL_PER_POINT ||
        record->meaning > TSL_INDEX || record->components - 1 > 3 || !record->data) {
        malformed(from, "an attribute");
        return;
    }
    tsl_attribute attribute = {
        "", record->domain, record->meaning, (int)record->components,
        (void *)get_array(from, hair->offsets, record->data, record->domain, record->components)};
    memcpy(attribute.name, record->name, strlen(record->name));
    tsl_attribute_set(from->scope->context, hair, &attribute);
}

static bool is_sound(const tsl_strands *hair) {
    const uint32_t *triangles = tsl_attribute_data(hair, "root_triangle", TSL_PER_STRAND, 1);
    if (hair->scalp && !(triangles && tsl_attribute_data(hair, "root_coords", TSL_PER_STRAND, 2)))
        return false;
    for (size_t i = 0; i < hair->count; i++)
        if ((hair->scalp && triangles[i] >= hair->scalp->mesh->topology->triangle_count) ||
            (hair->twist_base && !is_rotation(hair->twist_base[i])))
            return false;
    return is_place(hair->origin) && !hair->twist_positions == !hair->twist_base &&
           all_within(hair->twist_positions, count_of(hair->twist_positions, 1), 1e12f) &&
           all_within(&hair->parting, sizeof hair->parting / 4, 1e12f) &&
           !isnan(hair->clump_size) && // it is infinite for clumps by an attribute
           (!hair->rest || hair->rest->point_count == hair->point_count);
}

static const tsl_strands *get_hair(source *from, tsl_chunk chunk, bool is_rest) {
    tsl_scope *scope = from->scope;
    const tsl_hair_record *record = tsl_chunk_read(scope, from->archive, chunk, (tsl_packing){0});
    size_t extra = tsl_block_size(record) - offsetof(tsl_hair_record, attributes);
    if (extra > sizeof record->attributes || extra % sizeof *record->attributes ||
        !record->positions || !record->ids || (is_rest && record->rest))
        return malformed(from, "a record");
    const uint32_t *offsets = get_words(from, record->offsets, 1);
    if (!count_of(offsets, 1) || offsets[0]) return malformed(from, "the hair");
    size_t count = count_of(offsets, 1) - 1;
    uint32_t *counts = TSL_NEW(scope, uint32_t, count);
    for (size_t i = 0; counts && i < count; i++) {
        if (offsets[i + 1] <= offsets[i]) return malformed(from, "the hair");
        counts[i] = offsets[i + 1] - offsets[i];
    }
    const void *positions = get_array(from, offsets, record->positions, TSL_PER_POINT, 3);
    tsl_strands *hair = failed(from) ? NULL : tsl_strands_new(scope, count, counts, 0);
    if (!hair) return NULL;
    tsl_drop(scope, hair->positions);
    TSL_SET(hair->offsets, offsets);
    TSL_SET(hair->positions, positions);
#define GET(member, domain, components) \
    TSL_SET(hair->member, get_array(from, offsets, record->member, domain, components))
    GET(ids, TSL_PER_STRAND, 1);
    if (record->base) GET(base, TSL_PER_STRAND, 4);
    GET(twist, TSL_PER_POINT, 1);
    GET(twist_positions, TSL_PER_POINT, 3);
    GET(twist_base, TSL_PER_STRAND, 4);
    TSL_SET(hair->scalp, get(from, TSL_SCALP_VALUE, record->scalp));
    TSL_SET(hair->rest, get(from, AS_REST, record->rest));
    hair->origin = record->origin, hair->parting = record->parting;
    hair->clump_size = record->clump_size, hair->ranked = record->ranked;
    for (size_t a = 0; a < extra / sizeof *record->attributes; a++)
        get_attribute(from, &record->attributes[a], hair);
    if (failed(from) || (!record->base && tsl_strands_finish(scope->context, hair)) ||
        tsl_strands_validate(scope->context, hair))
        return NULL;
    return is_sound(hair) ? hair : malformed(from, "the hair");
}

static const void *get(source *from, int use, tsl_chunk chunk) {
    if (!chunk || failed(from)) return NULL;
    const void *value = tsl_chunk_recall(from->scope, from->archive, chunk, use);
    if (value) return value;
    switch (use) {
    case TSL_MESH_VALUE: value = get_mesh(from, chunk); break;
    case TSL_SCALP_VALUE: value = get_scalp(from, chunk); break;
    case TSL_IMAGE_VALUE: value = get_image(from, chunk); break;
    case AS_TOPOLOGY: value = get_topology(from, chunk); break;
    default: value = get_hair(from, chunk, use == AS_REST);
    }
    if (failed(from)) return NULL;
    tsl_chunk_remember(from->archive, chunk, use, value);
    return value;
}

tsl_status tsl_archive_get(tsl_context *context, tsl_archive *archive, tsl_value_type type,
                           tsl_chunk chunk, void **out) {
    TSL_SCOPE(scope, context);
    source from = {scope, archive};
    const void *value = get(&from, (int)type, chunk);
    if (!value) malformed(&from, "a reference");
    return TSL_PUBLISH(context, out, value);
}
