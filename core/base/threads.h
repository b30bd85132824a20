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

typedef enum tsl_simd_path { TSL_BASELINE, TSL_AVX2, TSL_AVX512 } tsl_simd_path;
extern const char *const tsl_simd_names[]; // ends with NULL

// The widest path that the processor has, up to one that TOUSLE_SIMD or a call names. All paths
// give the same bytes.
tsl_simd_path tsl_simd(void);
void tsl_limit_simd(tsl_simd_path widest);

// Seconds on a steady clock.
double tsl_clock(void);
