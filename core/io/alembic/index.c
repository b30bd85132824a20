#include "io/alembic/index.h"

#include "io/samples.h"

#include <string.h>

typedef struct reader {
    tsl_scope *scope;
    tsl_context *context;
    const tsl_source *source;
    tsl_list objects, properties, clocks, times, text;
    uint32_t table[TSL_ABC_INLINE]; // shared metadata, as offsets into `text`
    size_t table_count;
    uint64_t header_bytes;
} reader;

// A run of headers in memory.
typedef struct cursor {
    const char *start, *at, *end;
    tsl_ogawa_node node;
} cursor;

static cursor open_headers(reader *abc, tsl_ogawa_node group, uint64_t index) {
    tsl_ogawa_node node = tsl_ogawa_child(abc->context, abc->source, group, index);
    tsl_extent extent = tsl_ogawa_data(abc->context, abc->source, node);
    if ((abc->header_bytes += extent.size) > TSL_MAX_ABC_HEADERS)
        tsl_fail(abc->context, TSL_INVALID, "has more than %d MiB of names and metadata",
                 TSL_MAX_ABC_HEADERS >> 20);
    const char *bytes = tsl_source_block(abc->scope, abc->source, extent.offset, extent.size);
    return (cursor){bytes, bytes, bytes ? bytes + extent.size : NULL, node};
}

static const char *take(reader *abc, cursor *from, size_t size) {
    if (size > (size_t)(from->end - from->at))
        tsl_ogawa_damaged(abc->context, "a header is cut short", from->node);
    return abc->context->status ? NULL : (from->at += size) - size;
}

static uint32_t take_whole(reader *abc, cursor *from, size_t size) {
    uint32_t value = 0;
    const char *bytes = take(abc, from, size);
    if (bytes) memcpy(&value, bytes, size);
    return value;
}

static double take_double(reader *abc, cursor *from) {
    double value = 0;
    const char *bytes = take(abc, from, sizeof value);
    if (bytes) memcpy(&value, bytes, sizeof value);
    return value;
}

// A length of `width` bytes, and then that much text.
static uint32_t take_text(reader *abc, cursor *from, size_t width) {
    size_t length = take_whole(abc, from, width), offset = abc->text.count;
    const char *bytes = take(abc, from, length);
    char *room = bytes ? tsl_list_add(abc->scope, &abc->text, length + 1, 1) : NULL;
    if (!room) return 0;
    memcpy(room, bytes, length);
    room[length] = 0;
    return (uint32_t)offset;
}

static uint32_t take_metadata(reader *abc, cursor *from, uint32_t index, size_t width) {
    if (index == TSL_ABC_INLINE) return take_text(abc, from, width);
    if (index >= abc->table_count) tsl_ogawa_damaged(abc->context, "unknown metadata", from->node);
    return abc->table[index];
}

static void read_clocks(reader *abc, cursor from) {
    while (from.at < from.end && !abc->context->status) {
        take(abc, &from, 4); // the most samples on it, which the properties say too
        tsl_abc_clock clock = {take_double(abc, &from), (uint32_t)abc->times.count};
        clock.count = take_whole(abc, &from, 4);
        bool sound = clock.count && clock.cycle > 0 &&
                     (clock.cycle < 1e12 || clock.cycle == TSL_ABC_ACYCLIC);
        double before = -1e12;
        for (uint32_t i = 0; i < clock.count && !abc->context->status; i++) {
            double time = take_double(abc, &from);
            sound &= time >= before && time < 1e12;
            TSL_PUSH(abc->scope, &abc->times, double, before = time);
        }
        if (!sound) tsl_ogawa_damaged(abc->context, "times that do not rise", from.node);
        TSL_PUSH(abc->scope, &abc->clocks, tsl_abc_clock, clock);
    }
}

static tsl_abc_property take_property(reader *abc, cursor *from) {
    uint32_t bits = take_whole(abc, from, 4);
    size_t width = (size_t)1 << TSL_MIN(bits >> 2 & 3, 2);
    tsl_abc_property it = {.kind = TSL_MIN(bits & 3, TSL_ABC_ARRAY),
                           .type = bits >> 4 & 15,
                           .extent = bits >> 12 & 255};
    bool sound = (bits >> 2 & 3) != 3;
    if (it.kind != TSL_ABC_COMPOUND) {
        it.samples = take_whole(abc, from, width);
        if (bits & TSL_ABC_HAS_CHANGES) {
            it.first_change = take_whole(abc, from, width);
            it.last_change = take_whole(abc, from, width);
        } else if (!(bits & TSL_ABC_CONSTANT) && it.samples > 1) {
            it.first_change = 1, it.last_change = it.samples - 1;
        }
        if (bits & TSL_ABC_HAS_CLOCK) it.clock = take_whole(abc, from, width);
        if (!it.last_change) it.first_change = 0;
        sound &= it.type <= TSL_ABC_WIDE_STRING && it.extent && it.clock < abc->clocks.count &&
                 it.samples <= TSL_MAX_ABC_SAMPLES && it.first_change <= it.last_change &&
                 it.last_change < TSL_MAX(it.samples, 1);
    }
    if (!sound) tsl_ogawa_damaged(abc->context, "an impossible property", from->node);
    it.name = take_text(abc, from, width);
    it.metadata = take_metadata(abc, from, bits >> 20 & 255, width);
    return it;
}

static tsl_status check_size(reader *abc, const tsl_list *list, uint32_t depth) {
    if (list->count <= TSL_MAX_ABC_ENTRIES && depth <= TSL_MAX_ABC_DEPTH)
        return abc->context->status;
    return tsl_fail(abc->context, TSL_INVALID,
                    "has more than %d objects or properties, or %d levels of them; export less",
                    TSL_MAX_ABC_ENTRIES, TSL_MAX_ABC_DEPTH);
}

static void read_compound(reader *abc, size_t index, uint32_t depth) {
    if (check_size(abc, &abc->properties, depth)) return;
    tsl_abc_property *compound = (tsl_abc_property *)abc->properties.items + index;
    tsl_ogawa_node group = compound->node;
    uint64_t count = tsl_ogawa_count(abc->context, abc->source, group);
    if (count < 2) return;
    size_t first = abc->properties.count;
    compound->first_child = (uint32_t)first, compound->children = (uint32_t)count - 1;
    cursor from = open_headers(abc, group, count - 1);
    for (uint64_t i = 0; i < count - 1 && !check_size(abc, &abc->properties, depth); i++) {
        tsl_abc_property child = take_property(abc, &from);
        child.node = tsl_ogawa_child(abc->context, abc->source, group, i);
        TSL_PUSH(abc->scope, &abc->properties, tsl_abc_property, child);
    }
    tsl_drop(abc->scope, from.start);
    for (size_t i = first; i < first + count - 1 && !abc->context->status; i++)
        if (((tsl_abc_property *)abc->properties.items)[i].kind == TSL_ABC_COMPOUND)
            read_compound(abc, i, depth + 1);
}

static tsl_abc_object *object_at(const reader *abc, size_t index) {
    return (tsl_abc_object *)abc->objects.items + index;
}

// Reads an object's properties, and appends its children for their own turn.
static void read_object(reader *abc, uint32_t index) {
    tsl_abc_object *object = object_at(abc, index);
    tsl_ogawa_node group = object->node;
    uint32_t depth = object->depth;
    uint64_t count = tsl_ogawa_count(abc->context, abc->source, group);
    object->properties = (uint32_t)abc->properties.count;
    object->first_child = (uint32_t)abc->objects.count;
    object->children = count > 2 ? (uint32_t)count - 2 : 0;
    tsl_ogawa_node own = count ? tsl_ogawa_child(abc->context, abc->source, group, 0) : 0;
    TSL_PUSH(abc->scope, &abc->properties, tsl_abc_property, (tsl_abc_property){.node = own});
    read_compound(abc, object->properties, 0);
    if (count <= 2) return;
    cursor from = open_headers(abc, group, count - 1);
    for (uint64_t i = 1; i < count - 1 && !check_size(abc, &abc->objects, depth); i++) {
        tsl_abc_object child = {take_text(abc, &from, 4), .parent = index, .depth = depth + 1};
        child.metadata = take_metadata(abc, &from, take_whole(abc, &from, 1), 4);
        child.node = tsl_ogawa_child(abc->context, abc->source, group, i);
        TSL_PUSH(abc->scope, &abc->objects, tsl_abc_object, child);
    }
    tsl_drop(abc->scope, from.start);
}

tsl_extent tsl_abc_locate(tsl_context *context, const tsl_source *source,
                          const tsl_abc_property *property, size_t sample) {
    size_t slot = !property->last_change || sample < property->first_change
                      ? 0
                      : TSL_MIN(sample, property->last_change) - property->first_change + 1;
    tsl_ogawa_node node = tsl_ogawa_child(context, source, property->node,
                                          property->kind == TSL_ABC_ARRAY ? 2 * slot : slot);
    tsl_extent extent = tsl_ogawa_data(context, source, node);
    if (extent.size && extent.size < sizeof(tsl_sample_key))
        tsl_ogawa_damaged(context, "a sample has no key", node);
    return context->status ? (tsl_extent){0} : extent;
}

static uint32_t find_path(reader *abc, const char *path) {
    const char *text = abc->text.items;
    uint32_t found = 0;
    for (size_t length; path += strspn(path, "/"), (length = strcspn(path, "/")); path += length) {
        const tsl_abc_object *parent = object_at(abc, found);
        uint32_t end = parent->first_child + parent->children;
        for (found = parent->first_child; found < end; found++) {
            const char *name = text + object_at(abc, found)->name;
            if (strncmp(name, path, length) == 0 && !name[length]) break;
        }
        if (found == end) return TSL_NONE;
    }
    return found;
}

// The object that an instance stands for, or TSL_NONE if this is no instance.
static uint32_t find_original(reader *abc, const tsl_abc_object *object) {
    const char *text = abc->text.items;
    if (!strstr(text + object->metadata, "isInstance=1")) return TSL_NONE;
    const tsl_abc_property *all = abc->properties.items, *own = &all[object->properties];
    uint32_t original = TSL_NONE;
    for (uint32_t i = own->first_child; i < own->first_child + own->children; i++) {
        if (all[i].kind != TSL_ABC_SCALAR || strcmp(text + all[i].name, ".instanceSource") != 0)
            continue;
        tsl_extent extent = tsl_abc_locate(abc->context, abc->source, &all[i], 0);
        char path[4096] = "";
        if (extent.size && extent.size < sizeof path &&
            !tsl_source_read(abc->context, abc->source, extent.offset, path, extent.size))
            original = find_path(abc, path + sizeof(tsl_sample_key));
    }
    if (original == TSL_NONE)
        tsl_ogawa_damaged(abc->context, "an instance of nothing", object->node);
    return original;
}

// Gives an object the contents of another, and copies of its children, which get their own turn.
static void copy_object(reader *abc, uint32_t index, tsl_abc_object original) {
    tsl_abc_object *object = object_at(abc, index);
    uint32_t depth = object->depth + 1;
    object->metadata = original.metadata, object->properties = original.properties;
    object->first_child = (uint32_t)abc->objects.count, object->children = original.children;
    for (uint32_t i = 0; i < original.children && !check_size(abc, &abc->objects, depth); i++) {
        tsl_abc_object child = *object_at(abc, original.first_child + i);
        child.parent = index, child.depth = depth;
        TSL_PUSH(abc->scope, &abc->objects, tsl_abc_object, child);
    }
}

static void expand_instances(reader *abc) {
    size_t stored = abc->objects.count;
    for (uint32_t i = 0; i < abc->objects.count && !tsl_check(abc->context); i++) {
        uint32_t original = find_original(abc, object_at(abc, i));
        if (original != TSL_NONE || i >= stored)
            copy_object(abc, i, *object_at(abc, original == TSL_NONE ? i : original));
    }
}

static void index_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_abc_index *index = value;
    const void *blocks[] = {index->objects, index->properties, index->clocks,
                            index->times,   index->text,       index->moments};
    for (size_t i = 0; i < TSL_COUNT(blocks); i++) visit(blocks[i], user);
}

static double *list_moments(tsl_scope *scope, const tsl_abc_index *index, size_t clocks) {
    uint32_t *listed = TSL_ZEROED(scope, uint32_t, clocks);
    tsl_list all = {0};
    for (size_t i = 0; i < index->property_count && !scope->context->status; i++) {
        const tsl_abc_property *it = &index->properties[i];
        for (; it->last_change && listed[it->clock] < it->samples; listed[it->clock]++)
            TSL_PUSH(scope, &all, double, tsl_abc_time(index, it, listed[it->clock]));
        if (all.count > 2 * TSL_MAX_ABC_SAMPLES)
            tsl_fail(scope->context, TSL_INVALID, "has samples at more than %d times; export less",
                     2 * TSL_MAX_ABC_SAMPLES);
    }
    return tsl_distinct_times(scope, all, 1e-8);
}

tsl_status tsl_abc_index_read(tsl_context *context, const tsl_source *source, tsl_abc_index **out) {
    enum { TOP_OBJECT = 2, CLOCKS = 4, METADATA_TABLE = 5 };
    TSL_SCOPE(scope, context);
    reader abc = {scope, context, source, .table_count = 1};
    TSL_PUSH(scope, &abc.text, char, 0);
    tsl_ogawa_node root = tsl_ogawa_root(context, source);
    read_clocks(&abc, open_headers(&abc, root, CLOCKS));
    for (cursor from = open_headers(&abc, root, METADATA_TABLE);
         from.at < from.end && abc.table_count < TSL_COUNT(abc.table);)
        abc.table[abc.table_count++] = take_text(&abc, &from, 1);
    tsl_ogawa_node top = tsl_ogawa_child(context, source, root, TOP_OBJECT);
    TSL_PUSH(scope, &abc.objects, tsl_abc_object,
             (tsl_abc_object){.parent = TSL_NONE, .node = top});
    for (uint32_t i = 0; i < abc.objects.count && !context->status; i++) read_object(&abc, i);
    expand_instances(&abc);

    tsl_abc_index *index = tsl_alloc_value(scope, sizeof *index, index_children);
    TSL_TRY(context->status);
    *index = (tsl_abc_index){tsl_retain(abc.objects.items), tsl_retain(abc.properties.items),
                             tsl_retain(abc.clocks.items),  tsl_retain(abc.times.items),
                             tsl_retain(abc.text.items),    abc.objects.count,
                             abc.properties.count};
    TSL_SET(index->moments, list_moments(scope, index, abc.clocks.count));
    return TSL_PUBLISH(context, out, index);
}
