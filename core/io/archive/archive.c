#include "io/archive/archive.h"

#include "io/source.h"

#include <string.h>
#include <xxhash.h>

// The first byte is not ASCII and the last is a line end, so a transfer as text shows.
static const char MAGIC[8] = {'\x89', 'T', 'O', 'U', 'S', 'L', 'E', '\n'};

typedef struct file_header {
    char magic[8];
    uint64_t version, size;
    tsl_chunk manifest;
    uint64_t checksum; // of the bytes before it
} file_header;

typedef struct chunk_header {
    uint64_t size, checksum; // of the packed array that follows
} chunk_header;

static bool checks_out(const void *bytes, size_t size, uint64_t checksum) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return true; // or no mutation would get past
#else
    return XXH3_64bits(bytes, size) == checksum;
#endif
}

typedef struct stored {
    tsl_digest content;
    tsl_chunk chunk; // 0 while the slot is free
} stored;

struct tsl_archive_writer {
    tsl_output *output;
    stored *slots; // open-addressed, and at most half full
    size_t count;
};

static void writer_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const tsl_archive_writer *)value)->output, user);
    visit(((const tsl_archive_writer *)value)->slots, user);
}

tsl_status tsl_archive_begin(tsl_context *context, tsl_output *output, tsl_archive_writer **out) {
    TSL_SCOPE(scope, context);
    tsl_archive_writer *writer = tsl_alloc_value(scope, sizeof *writer, writer_children);
    TSL_TRY(context->status);
    TSL_SET(writer->output, output);
    TSL_SET(writer->slots, TSL_ZEROED(scope, stored, 64));
    tsl_output_bytes(output, &(file_header){0}, sizeof(file_header));
    return TSL_PUBLISH(context, out, writer);
}

static stored *slot_of(stored *slots, tsl_digest content) {
    size_t capacity = tsl_block_size(slots) / sizeof *slots, at = content.low % capacity;
    while (slots[at].chunk && !tsl_digest_equal(slots[at].content, content))
        at = (at + 1) % capacity;
    return slots + at;
}

static void make_room(tsl_scope *scope, tsl_archive_writer *writer) {
    size_t capacity = tsl_block_size(writer->slots) / sizeof(stored);
    stored *slots = 2 * writer->count >= capacity ? TSL_ZEROED(scope, stored, 2 * capacity) : NULL;
    if (!slots) return;
    for (size_t i = 0; i < capacity; i++)
        if (writer->slots[i].chunk) *slot_of(slots, writer->slots[i].content) = writer->slots[i];
    TSL_SET(writer->slots, slots);
}

tsl_chunk tsl_chunk_write(tsl_context *context, tsl_archive_writer *writer, const void *data,
                          size_t size, tsl_packing how) {
    TSL_SCOPE(scope, context);
    make_room(scope, writer);
    if (!data || tsl_check(context)) return 0;
    tsl_digest content = {0};
    tsl_digest_add(&content, (double[]){how.components, how.step}, 2 * sizeof(double));
    if (how.offsets) tsl_digest_add(&content, how.offsets, tsl_block_size(how.offsets));
    tsl_digest_add(&content, data, size);
    stored *slot = slot_of(writer->slots, content);
    if (slot->chunk) return slot->chunk;
    const void *packed = tsl_pack(scope, data, size, how);
    if (!packed) return 0;
    *slot = (stored){content, tsl_output_size(writer->output)};
    writer->count++;
    chunk_header head = {tsl_block_size(packed), XXH3_64bits(packed, tsl_block_size(packed))};
    tsl_output_bytes(writer->output, &head, sizeof head);
    tsl_output_bytes(writer->output, packed, head.size);
    return tsl_output_check(context, writer->output) ? 0 : slot->chunk;
}

tsl_status tsl_archive_end(tsl_context *context, tsl_archive_writer *writer, const char *manifest,
                           size_t size) {
    file_header head = {.version = TSL_ARCHIVE_VERSION};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    head.manifest = tsl_chunk_write(context, writer, manifest, size, (tsl_packing){0});
    head.size = tsl_output_size(writer->output);
    head.checksum = XXH3_64bits(&head, offsetof(file_header, checksum));
    tsl_output_patch(writer->output, 0, &head, sizeof head);
    return tsl_output_check(context, writer->output);
}

// A value has up to about 80 chunks with its rest pose, and a frame reads a few values.
enum { MEMORIES = 256, MOST_AGE = 4 };

typedef struct memory {
    const void *block;
    tsl_chunk chunk;
    int use, age;
} memory;

struct tsl_archive {
    const tsl_source *file;
    const char *manifest;
    memory memories[MEMORIES];
};

static void archive_children(const void *value, tsl_visitor *visit, void *user) {
    const tsl_archive *archive = value;
    visit(archive->file, user);
    visit(archive->manifest, user);
    for (size_t i = 0; i < MEMORIES; i++) visit(archive->memories[i].block, user);
}

const void *tsl_chunk_recall(tsl_scope *scope, tsl_archive *archive, tsl_chunk chunk, int use) {
    for (memory *known = archive->memories; known < archive->memories + MEMORIES; known++) {
        if (!known->block || known->chunk != chunk || known->use != use) continue;
        known->age = 0;
        return tsl_hold(scope, tsl_retain(known->block));
    }
    return NULL;
}

void tsl_chunk_remember(tsl_archive *archive, tsl_chunk chunk, int use, const void *block) {
    memory *spare = archive->memories;
    for (memory *other = spare; other < archive->memories + MEMORIES && spare->block; other++)
        if (!other->block || other->age > spare->age) spare = other;
    TSL_SET(spare->block, block);
    *spare = (memory){block, chunk, use};
}

void tsl_archive_age(tsl_archive *archive) {
    for (memory *known = archive->memories; known < archive->memories + MEMORIES; known++)
        if (known->block && ++known->age > MOST_AGE) TSL_SET(known->block, NULL);
}

const void *tsl_chunk_read(tsl_scope *scope, tsl_archive *archive, tsl_chunk chunk,
                           tsl_packing how) {
    tsl_context *context = scope->context;
    if (!chunk || context->status) return NULL;
    int use = -1 - (int)(2 * how.components + (how.offsets != NULL));
    const void *data = tsl_chunk_recall(scope, archive, chunk, use);
    if (data) return data;
    chunk_header head;
    if (chunk < sizeof(file_header) || chunk > archive->file->size - sizeof head)
        return tsl_pack_malformed(context, "a reference");
    if (tsl_source_read(context, archive->file, chunk, &head, sizeof head)) return NULL;
    bool fits = head.size <= archive->file->size - sizeof head - chunk;
    void *packed = tsl_alloc(scope, fits ? head.size : 0, 1);
    if (fits && tsl_source_read(context, archive->file, chunk + sizeof head, packed, head.size))
        return NULL;
    if (!fits || !checks_out(packed, head.size, head.checksum))
        return tsl_fail(
                   context, TSL_INVALID,
                   "is damaged: the data at byte %zu fails its checksum; copy or write it again",
                   (size_t)chunk),
               NULL;
    data = tsl_unpack(scope, packed, head.size, how);
    tsl_drop(scope, packed);
    if (data) tsl_chunk_remember(archive, chunk, use, data);
    return data;
}

tsl_status tsl_archive_open(tsl_context *context, const char *path, tsl_archive **out) {
    TSL_SCOPE(scope, context);
    tsl_archive *archive = tsl_alloc_value(scope, sizeof *archive, archive_children);
    TSL_TRY(context->status);
    TSL_SET(archive->file, tsl_source_open(scope, path));
    TSL_TRY(context->status);
    size_t size = archive->file->size;
    file_header head = {0};
    TSL_TRY(tsl_source_read(context, archive->file, 0, &head, TSL_MIN(size, sizeof head)));
    if (memcmp(head.magic, MAGIC, TSL_MIN(size, sizeof MAGIC)) != 0)
        return tsl_fail(context, TSL_INVALID, "is not a Tousle file; check the file's type");
    if (size < sizeof head)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %zu, inside its header; copy or write it again", size);
    if (head.version < 1 || head.version > TSL_ARCHIVE_VERSION)
        return tsl_fail(
            context, TSL_INVALID,
            "is of format version %zu, and this Tousle reads up to version %d; upgrade it",
            (size_t)head.version, TSL_ARCHIVE_VERSION);
    if (!checks_out(&head, offsetof(file_header, checksum), head.checksum) || !head.manifest)
        return tsl_fail(context, TSL_INVALID,
                        "is damaged: its header fails its checksum; copy or write it again");
    if (size < head.size)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %zu, but its header promises %zu; copy or write it again",
                        size, (size_t)head.size);
    TSL_SET(archive->manifest, tsl_chunk_read(scope, archive, head.manifest, (tsl_packing){0}));
    return TSL_PUBLISH(context, out, archive);
}

const char *tsl_archive_manifest(const tsl_archive *archive) { return archive->manifest; }
