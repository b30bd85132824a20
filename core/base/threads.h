// The thread pool. Work is cut into blocks whose size depends on the data alone, so results that
// are combined in block order have the same bytes at any thread count.
#pragma once

#include "base/context.h"

enum { TSL_MAX_THREADS = 256 };

// Handles items [begin, end). It may fail the context, which stops the blocks not yet begun.
typedef void tsl_task(tsl_context *context, void *job, size_t begin, size_t end);

// Runs `task` over `count` items, `block` at a time, and returns the context's status.
tsl_status tsl_parallel(tsl_context *context, size_t count, size_t block, tsl_task *task,
                        void *job);

static inline size_t tsl_block_count(size_t count, size_t block) {
    return (count + block - 1) / block;
}

// Starts at the number of processors this process may use; 0 restores that.
void tsl_set_threads(int count);
int tsl_threads(void);

// Joins the workers. They start again when next needed.
void tsl_stop_threads(void);

// Whether kernels take the AVX2 path: yes where the processor has it, unless the environment
// has TOUSLE_SIMD=baseline. Both paths give the same bytes.
bool tsl_uses_avx2(void);
void tsl_allow_avx2(bool allowed);

// Seconds on a steady clock.
double tsl_clock(void);
