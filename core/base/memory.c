#include "base/memory.h"

#include "base/platform.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef enum backing { FROM_HEAP, FROM_POOL, FROM_SPARSE_MAP } backing;

typedef struct header {
    _Alignas(64) atomic_size_t references;
    size_t size, capacity; // asked for; taken, with header and slack
    tsl_children *children;
    void (*finalise)(void *block);
    size_t end; // where the slack starts; `size` leaves out sparse blocks
    backing source;
    uint32_t into_slab; // bytes from the start of its slab, or 0
    _Alignas(8) char red_zone[8];
} header;

enum {
    POOL_SLOTS = 256,
    POOL_ALLOWANCE = 448 << 20, // idle bytes kept, besides a quarter of the live bytes
};

#ifdef __has_feature
#if __has_feature(address_sanitizer) && !defined(__SANITIZE_ADDRESS__)
#define __SANITIZE_ADDRESS__ // NOLINT(bugprone-reserved-identifier): GCC's name for it
#endif
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>

// AddressSanitizer sees overruns and stale pointers only in heap blocks, so none is pooled.
#define POOLED_FROM SIZE_MAX

// Makes red zones of the bytes before a block and those after its slack. The slack must stay
// readable, except that a fuzzer's reader may look no further than the zero that ends its bytes.
static void guard(header *block, size_t item_size) {
    size_t readable = block->end + TSL_SLACK;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    if (item_size == 1) readable = block->end + 1;
#endif
    ASAN_POISON_MEMORY_REGION(block->red_zone, sizeof block->red_zone);
    ASAN_POISON_MEMORY_REGION((char *)(block + 1) + readable,
                              block->capacity - sizeof *block - readable);
}

// Slack that is no longer zero has been written to. Touching it as a red zone gets the sanitizer's
// report, which says where the block was allocated.
static void check_for_overrun(header *block) {
    volatile char *slack = (char *)(block + 1) + block->end;
    ASAN_UNPOISON_MEMORY_REGION(block, block->capacity);
    for (int i = 0; i < TSL_SLACK; i++) {
        if (!slack[i]) continue;
        ASAN_POISON_MEMORY_REGION(slack, block->capacity - sizeof *block - block->end);
        *slack = 0;
    }
}
#else
#define POOLED_FROM ((size_t)128 << 10)
static void guard(header *block, size_t item_size) {}
static void check_for_overrun(header *block) {}
#endif

// A huge page that middling blocks are cut from, since one fault costs less than its 512 small
// ones.
typedef struct slab {
    _Alignas(64) size_t holders; // its blocks, and the pool while it has room
    size_t used;
} slab;

static struct {
    pthread_mutex_t lock;
    header *idle[POOL_SLOTS]; // oldest first
    size_t idle_count, idle_bytes;
    slab *open_slab;
    atomic_size_t live, peak, limit, blocks;
    atomic_long fail_after;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .fail_after = -1};

static header *header_of(const void *block) { return (header *)block - 1; }

tsl_memory_use tsl_memory(void) {
    if (!pool.limit) pool.limit = tsl_os_memory() / 10 * 9;
    return (tsl_memory_use){pool.live, pool.peak, pool.limit, pool.blocks};
}

void tsl_memory_set_limit(size_t bytes) { pool.limit = bytes; }
void tsl_memory_fail_after(long count) { pool.fail_after = count; }

static tsl_status out_of_memory(tsl_context *context, double bytes) {
    tsl_memory_use use = tsl_memory();
    return tsl_fail(context, TSL_MEMORY,
                    "needs %.3g GB more memory, with %.3g of %.3g GB in use; "
                    "lower the count, the points or the size",
                    bytes / 1e9, (double)use.live / 1e9, (double)use.limit / 1e9);
}

tsl_status tsl_memory_expect(tsl_context *context, double bytes) {
    tsl_memory_use use = tsl_memory();
    return (double)use.live + bytes > (double)use.limit ? out_of_memory(context, bytes) : TSL_OK;
}

static header *take_idle(size_t slot) {
    header *block = pool.idle[slot];
    memmove(pool.idle + slot, pool.idle + slot + 1, (--pool.idle_count - slot) * sizeof(header *));
    pool.idle_bytes -= block->capacity;
    return block;
}

static void leave_slab(slab *own) {
    if (own && !--own->holders) tsl_os_unmap(own, TSL_HUGE_PAGE);
}

static header *cut_from_slab(size_t capacity) {
    slab *own = pool.open_slab;
    if (!own || own->used + capacity > TSL_HUGE_PAGE) {
        leave_slab(own);
        if (!(own = pool.open_slab = tsl_os_map(TSL_HUGE_PAGE, true))) return NULL;
        *own = (slab){1, sizeof *own};
    }
    header *block = (header *)((char *)own + own->used);
    block->capacity = capacity, block->into_slab = (uint32_t)own->used;
    own->used += capacity, own->holders++;
    return block;
}

static void trim_to(size_t bytes, size_t slots) {
    while (pool.idle_bytes > bytes || pool.idle_count > slots) {
        header *block = take_idle(0);
        if (block->into_slab)
            leave_slab((slab *)((char *)block - block->into_slab));
        else
            tsl_os_unmap(block, block->capacity);
    }
}

void tsl_memory_trim(void) {
    pthread_mutex_lock(&pool.lock);
    trim_to(0, 0);
    pthread_mutex_unlock(&pool.lock);
}

static header *map(size_t capacity, bool huge) {
    header *block = tsl_os_map(capacity, huge);
    if (block) block->capacity = capacity;
    return block;
}

static header *from_pool(size_t bytes) {
    bool huge = bytes >= TSL_HUGE_PAGE / 2;
    size_t grain = huge ? TSL_HUGE_PAGE : 64 << 10, capacity = (bytes + grain - 1) / grain * grain;
    pthread_mutex_lock(&pool.lock);
    size_t best = POOL_SLOTS;
    for (size_t i = 0; i < pool.idle_count; i++) {
        size_t size = pool.idle[i]->capacity;
        if (size < capacity || size > capacity + capacity / 2) continue;
        if (best == POOL_SLOTS || size <= pool.idle[best]->capacity) best = i;
    }
    header *block = best < POOL_SLOTS ? take_idle(best) : NULL;
    // A control group counts idle blocks too, and kills where an allocation would fail.
    size_t needed = pool.live + capacity;
    if (!block) trim_to(pool.limit > needed ? pool.limit - needed : 0, POOL_SLOTS);
    if (!block && !huge) block = cut_from_slab(capacity);
    pthread_mutex_unlock(&pool.lock);
    if (!block) block = map(capacity, huge);
    if (block) return block;
    tsl_memory_trim();
    return map(capacity, huge);
}

static void *allocate(tsl_scope *scope, size_t count, size_t size, bool sparse) {
    tsl_context *context = scope->context;
    double wanted = (double)count * (double)size;
    if (context->status || tsl_memory_expect(context, wanted)) return NULL;
    size_t bytes = (count * size + sizeof(header) + TSL_SLACK + 63) / 64 * 64;
    backing source = sparse ? FROM_SPARSE_MAP : bytes >= POOLED_FROM ? FROM_POOL : FROM_HEAP;
    header *block = NULL;
    if (pool.fail_after < 0 || pool.fail_after-- != 0)
        block = source == FROM_HEAP   ? tsl_os_alloc(bytes)
                : source == FROM_POOL ? from_pool(bytes)
                                      : map(bytes, false);
    if (!block) return out_of_memory(context, wanted), NULL;
    atomic_init(&block->references, 1);
    block->size = sparse ? 0 : count * size;
    block->end = count * size;
    if (source == FROM_HEAP) block->capacity = bytes;
    block->source = source;
    block->children = NULL;
    block->finalise = NULL;
    memset((char *)(block + 1) + count * size, 0, TSL_SLACK);
    guard(block, size);
    size_t live = atomic_fetch_add(&pool.live, block->size) + block->size;
    if (live > pool.peak) pool.peak = live;
    pool.blocks++;
    return tsl_hold(scope, block + 1);
}

static void release_child(const void *block, void *unused) { tsl_release(block); }
static void retain_child(const void *block, void *unused) { tsl_retain(block); }

void *tsl_retain(const void *block) {
    if (block) header_of(block)->references++;
    return (void *)block;
}

void tsl_release(const void *pointer) {
    if (!pointer) return;
    header *block = header_of(pointer);
    if (--block->references) return;
    if (block->finalise) block->finalise(block + 1);
    if (block->children) block->children(pointer, release_child, NULL);
    check_for_overrun(block);
    pool.live -= block->size;
    pool.blocks--;
    if (block->source == FROM_HEAP) {
        tsl_os_free(block);
    } else if (block->source == FROM_SPARSE_MAP) {
        tsl_os_unmap(block, block->capacity);
    } else {
        pthread_mutex_lock(&pool.lock);
        trim_to(POOL_ALLOWANCE + pool.live / 4, POOL_SLOTS - 1);
        pool.idle[pool.idle_count++] = block;
        pool.idle_bytes += block->capacity;
        pthread_mutex_unlock(&pool.lock);
    }
}

void tsl_on_free(void *block, void (*finalise)(void *block)) {
    header_of(block)->finalise = finalise;
}

bool tsl_is_unshared(const void *block) { return block && header_of(block)->references == 1; }

size_t tsl_block_size(const void *block) { return block ? header_of(block)->size : 0; }

typedef struct walker {
    tsl_visitor *visit;
    void *user;
} walker;

static void walk_child(const void *block, void *user) {
    const walker *walk = user;
    if (!block) return;
    walk->visit(block, walk->user);
    if (header_of(block)->children) header_of(block)->children(block, walk_child, user);
}

void tsl_walk(const void *block, tsl_visitor *visit, void *user) {
    walk_child(block, &(walker){visit, user});
}

void *tsl_hold(tsl_scope *scope, const void *block) {
    if (block && scope->count == scope->capacity) {
        size_t capacity = scope->capacity ? 2 * scope->capacity : 16;
        const void **blocks = realloc(scope->blocks, capacity * sizeof *blocks);
        if (!blocks) {
            tsl_release(block);
            return out_of_memory(scope->context, (double)capacity), NULL;
        }
        scope->blocks = blocks;
        scope->capacity = capacity;
    }
    if (block) scope->blocks[scope->count++] = block;
    return (void *)block;
}

void tsl_drop(tsl_scope *scope, const void *block) {
    for (size_t i = scope->count; i--;) {
        if (scope->blocks[i] != block) continue;
        scope->blocks[i] = scope->blocks[--scope->count];
        tsl_release(block);
        return;
    }
}

void tsl_scope_close(tsl_scope *scope) {
    while (scope->count) tsl_release(scope->blocks[--scope->count]);
    free(scope->blocks);
    *scope = (tsl_scope){.context = scope->context};
}

void *tsl_alloc(tsl_scope *scope, size_t count, size_t size) {
    return allocate(scope, count, size, false);
}

void *tsl_alloc_sparse(tsl_scope *scope, size_t count, size_t size) {
    return allocate(scope, count, size, true);
}

void *tsl_alloc_zeroed(tsl_scope *scope, size_t count, size_t size) {
    void *block = tsl_alloc(scope, count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *tsl_alloc_copy(tsl_scope *scope, const void *source, size_t count, size_t size) {
    void *block = tsl_alloc(scope, count, size);
    return block && count ? memcpy(block, source, count * size) : block;
}

void *tsl_alloc_value(tsl_scope *scope, size_t size, tsl_children *children) {
    void *value = tsl_alloc_zeroed(scope, 1, size);
    if (value) header_of(value)->children = children;
    return value;
}

void *tsl_clone_value(tsl_scope *scope, const void *value) {
    void *copy = value ? tsl_alloc_copy(scope, value, 1, header_of(value)->size) : NULL;
    if (!copy) return NULL;
    header_of(copy)->children = header_of(value)->children;
    header_of(copy)->children(copy, retain_child, NULL);
    return copy;
}

void *tsl_list_add(tsl_scope *scope, tsl_list *list, size_t count, size_t size) {
    if (!list->items || count > list->capacity - list->count) {
        size_t capacity = TSL_MAX(2 * list->capacity, list->count + count + 15);
        void *items = tsl_alloc(scope, capacity, size);
        if (!items) return NULL;
        if (list->items) memcpy(items, list->items, list->count * size);
        tsl_drop(scope, list->items);
        list->items = items;
        list->capacity = capacity;
    }
    list->count += count;
    return (char *)list->items + (list->count - count) * size;
}
