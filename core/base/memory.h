// Every buffer and value is a reference-counted block: a plain pointer with a hidden header.
// A block is writable until it is handed out, and never after, so results share blocks freely.
// Large blocks are pooled, because faulting in fresh pages costs more than most operators.
#pragma once

#include "base/context.h"

// A block may be read, but not written, this many bytes past its end, which spares vector loads
// a remainder loop.
enum { TSL_SLACK = 128 };

// A type of value names the blocks it holds, which is all that freeing and weighing it need.
typedef void tsl_visitor(const void *block, void *user);
typedef void tsl_children(const void *value, tsl_visitor *visit, void *user);

void *tsl_retain(const void *block); // both accept NULL
void tsl_release(const void *block);
size_t tsl_block_size(const void *block);
bool tsl_is_unshared(const void *block); // whether it has exactly one holder

// For a block that holds something other than memory, such as a file.
void tsl_on_free(void *block, void (*finalise)(void *block));

// Visits `block` and everything it holds, at any depth.
void tsl_walk(const void *block, tsl_visitor *visit, void *user);

// Stores a new reference in a pointer member, dropping the one that was there.
#define TSL_SET(member, block)           \
    do {                                 \
        void *kept_ = tsl_retain(block); \
        tsl_release(member);             \
        (member) = kept_;                \
    } while (0)

// A scope owns blocks until its function returns, by whichever path.
typedef struct tsl_scope {
    tsl_context *context;
    const void **blocks;
    size_t count, capacity;
} tsl_scope;

void tsl_scope_close(tsl_scope *scope);

#define TSL_SCOPE(name, job)                                                                 \
    __attribute__((cleanup(tsl_scope_close))) tsl_scope name##_storage = {.context = (job)}; \
    tsl_scope *name = &name##_storage

// These return a 64-byte aligned block owned by the scope, or NULL once the job has failed.
void *tsl_alloc(tsl_scope *scope, size_t count, size_t size);
void *tsl_alloc_zeroed(tsl_scope *scope, size_t count, size_t size);
void *tsl_alloc_copy(tsl_scope *scope, const void *source, size_t count, size_t size);
void *tsl_alloc_value(tsl_scope *scope, size_t size, tsl_children *children); // zeroed

// Zeroed, and backed by memory only where it is written: for large tables filled on demand.
void *tsl_alloc_sparse(tsl_scope *scope, size_t count, size_t size);

// A writable copy of a value that shares all its blocks.
void *tsl_clone_value(tsl_scope *scope, const void *value);

// Hands the caller's reference to the scope. Returns the block, or NULL on failure.
void *tsl_hold(tsl_scope *scope, const void *block);

// Releases one of the scope's blocks early.
void tsl_drop(tsl_scope *scope, const void *block);

#define TSL_NEW(scope, type, count) ((type *)tsl_alloc(scope, count, sizeof(type)))
#define TSL_ZEROED(scope, type, count) ((type *)tsl_alloc_zeroed(scope, count, sizeof(type)))

// The last statement of a function that makes a value: fills `*out` only on success.
#define TSL_PUBLISH(context, out, value) \
    ((context)->status ? (tsl_status)(context)->status : (*(out) = tsl_retain(value), TSL_OK))

// A growing array in a scope. Zero-initialise it.
typedef struct tsl_list {
    void *items;
    size_t count, capacity;
} tsl_list;

// Appends `count` uninitialised items and returns the first, or NULL on failure.
void *tsl_list_add(tsl_scope *scope, tsl_list *list, size_t count, size_t size);

#define TSL_PUSH(scope, list, type, ...)                          \
    do {                                                          \
        type *slot_ = tsl_list_add(scope, list, 1, sizeof(type)); \
        if (slot_) *slot_ = __VA_ARGS__;                          \
    } while (0)

typedef struct tsl_memory_use {
    size_t live, peak, limit; // bytes
    size_t blocks;
} tsl_memory_use;

tsl_memory_use tsl_memory(void);

// Allocation past the limit fails. It starts at what the machine, control group or ulimit allows.
void tsl_memory_set_limit(size_t bytes);

// Fails at once if `bytes` more would pass the limit, so that a hopeless job does no work first.
tsl_status tsl_memory_expect(tsl_context *context, double bytes);

// Returns pooled blocks to the system.
void tsl_memory_trim(void);

// For tests: lets `count` more allocations succeed and fails the next. Negative turns it off.
void tsl_memory_fail_after(long count);
