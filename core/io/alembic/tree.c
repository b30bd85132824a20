#include "io/alembic/tree.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct entry {
    bool is_object;
    tsl_abc_column column; // its texts belong to the tree
    tsl_list children;     // uint32_t
    tsl_list samples;      // tsl_ogawa_node
    tsl_sample_key key;    // of the last sample
    tsl_digest digest;     // of all of them
} entry;

struct tsl_abc_tree {
    tsl_scope scope; // outlives each job, and takes the context of the one that is running
    tsl_output *output;
    tsl_abc_timing timing;
    tsl_list entries;
    size_t samples;
};

static entry *entry_at(const tsl_abc_tree *tree, uint32_t index) {
    return (entry *)tree->entries.items + index;
}

static void free_tree(void *tree) { tsl_scope_close(&((tsl_abc_tree *)tree)->scope); }

static const char *keep_text(tsl_abc_tree *tree, const char *text) {
    return tsl_alloc_copy(&tree->scope, text, text ? strlen(text) : 0, 1);
}

static uint32_t child_in(tsl_abc_tree *tree, uint32_t parent, bool is_object,
                         tsl_abc_column column) {
    if (tree->scope.context->status) return TSL_ABC_TOP;
    const tsl_list *children = &entry_at(tree, parent)->children;
    for (size_t i = 0; i < children->count; i++) {
        uint32_t child = ((uint32_t *)children->items)[i];
        if (strcmp(entry_at(tree, child)->column.name, column.name) == 0) return child;
    }
    uint32_t made = (uint32_t)tree->entries.count;
    column.name = keep_text(tree, column.name), column.metadata = keep_text(tree, column.metadata);
    TSL_PUSH(&tree->scope, &tree->entries, entry, (entry){is_object, column});
    TSL_PUSH(&tree->scope, &entry_at(tree, parent)->children, uint32_t, made);
    return tree->scope.context->status ? TSL_ABC_TOP : made;
}

uint32_t tsl_abc_object_in(tsl_abc_tree *tree, uint32_t parent, const char *name,
                           const char *metadata) {
    return child_in(tree, parent, true, (tsl_abc_column){name, metadata});
}

uint32_t tsl_abc_compound_in(tsl_abc_tree *tree, uint32_t parent, const char *name,
                             const char *metadata) {
    return child_in(tree, parent, false, (tsl_abc_column){name, metadata});
}

tsl_status tsl_abc_begin(tsl_context *context, tsl_output *output, const tsl_abc_timing *timing,
                         tsl_abc_tree **out) {
    TSL_SCOPE(scope, context);
    tsl_abc_tree *tree = TSL_ZEROED(scope, tsl_abc_tree, 1);
    TSL_TRY(context->status);
    tsl_on_free(tree, free_tree);
    tree->scope.context = context;
    tree->output = tsl_hold(&tree->scope, tsl_retain(output));
    tree->timing = *timing;
    if (timing->times) tsl_hold(&tree->scope, tsl_retain(timing->times));
    TSL_PUSH(&tree->scope, &tree->entries, entry, (entry){true, {"", ""}});
    tsl_ogawa_begin(output);
    return TSL_PUBLISH(context, out, tree);
}

size_t tsl_abc_enter(tsl_context *context, tsl_abc_tree *tree) {
    tree->scope.context = context;
    return tree->samples;
}

tsl_status tsl_abc_close_sample(tsl_abc_tree *tree) {
    tree->samples++;
    for (uint32_t i = 0; i < tree->entries.count; i++) {
        const entry *it = entry_at(tree, i);
        if (it->column.kind && !it->column.once && it->samples.count != tree->samples)
            return tsl_fail(tree->scope.context, TSL_INVALID,
                            "only some frames have '%s'; keep the attributes constant",
                            it->column.name);
    }
    return tsl_output_check(tree->scope.context, tree->output);
}

static tsl_ogawa_node stored_already(const tsl_abc_tree *tree, uint32_t parent,
                                     tsl_sample_key key) {
    const tsl_list *children = &entry_at(tree, parent)->children;
    for (size_t i = 0; i < children->count; i++) {
        const entry *it = entry_at(tree, ((uint32_t *)children->items)[i]);
        if (it->samples.count && memcmp(&it->key, &key, sizeof key) == 0)
            return ((tsl_ogawa_node *)it->samples.items)[it->samples.count - 1];
    }
    return 0;
}

void tsl_abc_put(tsl_abc_tree *tree, uint32_t parent, tsl_abc_column column, const void *values,
                 size_t count) {
    entry *it = entry_at(tree, child_in(tree, parent, false, column));
    if (tree->scope.context->status || (column.once && it->samples.count)) return;
    if (it->column.extent != column.extent || it->column.type != column.type ||
        strcmp(it->column.metadata, column.metadata ? column.metadata : "") != 0)
        tsl_fail(tree->scope.context, TSL_INVALID,
                 "'%s' changes its type between frames; keep the attributes constant", column.name);
    size_t size = count * column.extent * tsl_abc_type_size(column.type);
    tsl_sample_key key = tsl_sample_key_of(values, size);
    tsl_ogawa_node node = stored_already(tree, parent, key);
    if (!node) node = tsl_ogawa_put_data(tree->output, &key, values, size);
    it->key = key;
    tsl_digest_add(&it->digest, &key, sizeof key);
    TSL_PUSH(&tree->scope, &it->samples, tsl_ogawa_node, node);
}

static void add_bytes(tsl_scope *scope, tsl_list *to, const void *bytes, size_t size) {
    void *room = tsl_list_add(scope, to, size, 1);
    if (room && size) memcpy(room, bytes, size);
}

static void add_whole(tsl_scope *scope, tsl_list *to, size_t value) {
    add_bytes(scope, to, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void add_text(tsl_scope *scope, tsl_list *to, const char *text) {
    add_whole(scope, to, strlen(text));
    add_bytes(scope, to, text, strlen(text));
}

// A node that has been written, and a digest of all that is under it.
typedef struct written {
    tsl_ogawa_node node;
    tsl_digest digest;
} written;

// Writes the group of a property's samples, and adds its header.
static written write_samples(tsl_abc_tree *tree, tsl_scope *scope, const entry *it,
                             tsl_list *headers) {
    enum { WIDE_COUNTS = 2 << 2 };
    const tsl_ogawa_node *samples = it->samples.items;
    size_t count = it->samples.count, stored = 1;
    for (size_t i = 1; i < count; i++)
        if (samples[i] != samples[0]) stored = count;
    tsl_list nodes = {0};
    for (size_t i = 0; i < stored; i++) {
        TSL_PUSH(scope, &nodes, tsl_ogawa_node, samples[i]);
        if (it->column.kind == TSL_ABC_ARRAY)
            TSL_PUSH(scope, &nodes, tsl_ogawa_node, TSL_OGAWA_DATA);
    }
    bool timed = tree->timing.times && !it->column.once;
    add_whole(scope, headers,
              it->column.kind | WIDE_COUNTS | it->column.type << 4 | it->column.extent << 12 |
                  (timed ? TSL_ABC_HAS_CLOCK : 0) | (stored == 1 ? TSL_ABC_CONSTANT : 0) |
                  (stored == 1 || it->column.kind == TSL_ABC_SCALAR ? TSL_ABC_ONE_LENGTH : 0) |
                  (*it->column.metadata ? TSL_ABC_INLINE << 20 : 0));
    add_whole(scope, headers, count);
    if (timed) add_whole(scope, headers, 1);
    return (written){tsl_ogawa_put_group(tree->output, nodes.items, nodes.count), it->digest};
}

// The properties of a compound or of an object.
static written write_properties(tsl_abc_tree *tree, const entry *owner) {
    enum { COMPOUND_HEADER = 2 << 2 };
    TSL_SCOPE(scope, tree->scope.context);
    tsl_list nodes = {0}, headers = {0};
    tsl_digest digest = {0};
    for (size_t i = 0; i < owner->children.count; i++) {
        const entry *it = entry_at(tree, ((uint32_t *)owner->children.items)[i]);
        if (it->is_object) continue;
        bool described = *it->column.metadata;
        written child =
            it->column.kind ? write_samples(tree, scope, it, &headers) : write_properties(tree, it);
        if (!it->column.kind)
            add_whole(scope, &headers, COMPOUND_HEADER | (described ? TSL_ABC_INLINE << 20 : 0));
        add_text(scope, &headers, it->column.name);
        if (described) add_text(scope, &headers, it->column.metadata);
        TSL_PUSH(scope, &nodes, tsl_ogawa_node, child.node);
        tsl_digest_add(&digest, &child.digest, sizeof child.digest);
    }
    if (!nodes.count) return (written){0};
    tsl_digest_add(&digest, headers.items, headers.count);
    tsl_ogawa_node list = tsl_ogawa_put_data(tree->output, NULL, headers.items, headers.count);
    TSL_PUSH(scope, &nodes, tsl_ogawa_node, list);
    return (written){tsl_ogawa_put_group(tree->output, nodes.items, nodes.count), digest};
}

static written write_object(tsl_abc_tree *tree, const entry *object) {
    TSL_SCOPE(scope, tree->scope.context);
    tsl_list nodes = {0}, headers = {0};
    written own = write_properties(tree, object);
    tsl_digest below = {0};
    TSL_PUSH(scope, &nodes, tsl_ogawa_node, own.node);
    for (size_t i = 0; i < object->children.count; i++) {
        const entry *it = entry_at(tree, ((uint32_t *)object->children.items)[i]);
        if (!it->is_object) continue;
        written child = write_object(tree, it);
        add_text(scope, &headers, it->column.name);
        TSL_PUSH(scope, &headers, uint8_t, TSL_ABC_INLINE);
        add_text(scope, &headers, it->column.metadata);
        TSL_PUSH(scope, &nodes, tsl_ogawa_node, child.node);
        tsl_digest_add(&below, &child.digest, sizeof child.digest);
        tsl_digest_add(&below, it->column.name, strlen(it->column.name));
    }
    add_bytes(scope, &headers, &own.digest, sizeof own.digest);
    add_bytes(scope, &headers, &below, sizeof below);
    tsl_ogawa_node list = tsl_ogawa_put_data(tree->output, NULL, headers.items, headers.count);
    TSL_PUSH(scope, &nodes, tsl_ogawa_node, list);
    tsl_digest_add(&below, &own.digest, sizeof own.digest);
    return (written){tsl_ogawa_put_group(tree->output, nodes.items, nodes.count), below};
}

static void add_clock(tsl_scope *scope, tsl_list *to, size_t samples, double cycle,
                      const double *times, size_t count) {
    add_whole(scope, to, samples);
    add_bytes(scope, to, &cycle, sizeof cycle);
    add_whole(scope, to, count);
    add_bytes(scope, to, times, count * sizeof *times);
}

tsl_status tsl_abc_end(tsl_context *context, tsl_abc_tree *tree) {
    const int32_t layout_version = 0, library_version = 10808;
    TSL_SCOPE(scope, context);
    tree->scope.context = context;
    tsl_output *output = tree->output;
    tsl_abc_timing timing = tree->timing;
    tsl_list clocks = {0};
    char metadata[128] = "_ai_Application=Tousle";
    add_clock(scope, &clocks, 1, 1, &(double){0}, 1);
    if (timing.times) {
        add_clock(scope, &clocks, tree->samples, 1 / timing.fps, timing.times,
                  tsl_block_size(timing.times) / sizeof(double));
        // Whole numbers print alike in every locale.
        long long micro = llround(timing.fps * 1e6);
        snprintf(metadata + strlen(metadata), sizeof metadata - strlen(metadata),
                 ";_ai_DCC_FPS=%lld.%06lld", micro / 1000000, micro % 1000000);
    }
    tsl_ogawa_node root[6] = {[5] = TSL_OGAWA_DATA}; // the last is an empty table of metadata
    root[0] = tsl_ogawa_put_data(output, NULL, &layout_version, sizeof layout_version);
    root[1] = tsl_ogawa_put_data(output, NULL, &library_version, sizeof library_version);
    root[2] = write_object(tree, entry_at(tree, TSL_ABC_TOP)).node;
    root[3] = tsl_ogawa_put_data(output, NULL, metadata, strlen(metadata));
    root[4] = tsl_ogawa_put_data(output, NULL, clocks.items, clocks.count);
    tsl_ogawa_end(output, tsl_ogawa_put_group(output, root, TSL_COUNT(root)));
    return tsl_output_check(context, output);
}
