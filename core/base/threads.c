#include "base/threads.h"

#include "base/platform.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct batch {
    tsl_context *context;
    tsl_task *task;
    void *job;
    size_t count, block;
    atomic_size_t next;
} batch;

static struct {
    pthread_mutex_t owner; // held by the one thread whose pass the workers serve
    pthread_mutex_t lock;
    pthread_cond_t wake, idle;
    pthread_t workers[TSL_MAX_THREADS];
    int started, busy;
    bool stopping;
    batch *pass;
    uint64_t generation;
    atomic_int wanted, simd; // 0 until chosen; the second is one more than the path
} pool = {.owner = PTHREAD_MUTEX_INITIALIZER,
          .lock = PTHREAD_MUTEX_INITIALIZER,
          .wake = PTHREAD_COND_INITIALIZER,
          .idle = PTHREAD_COND_INITIALIZER};

static void work(batch *pass) {
    while (!tsl_check(pass->context)) {
        size_t begin = atomic_fetch_add(&pass->next, pass->block);
        if (begin >= pass->count) return;
        pass->task(pass->context, pass->job, begin, TSL_MIN(begin + pass->block, pass->count));
        pass->context->done++;
    }
}

static void *serve(void *unused) {
    uint64_t seen = 0;
    pthread_mutex_lock(&pool.lock);
    while (!pool.stopping) {
        if (!pool.pass || pool.generation == seen) {
            pthread_cond_wait(&pool.wake, &pool.lock);
            continue;
        }
        batch *pass = pool.pass;
        seen = pool.generation;
        pool.busy++;
        pthread_mutex_unlock(&pool.lock);
        work(pass);
        pthread_mutex_lock(&pool.lock);
        if (--pool.busy == 0) pthread_cond_signal(&pool.idle);
    }
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

tsl_status tsl_parallel(tsl_context *context, size_t count, size_t block, tsl_task *task,
                        void *job) {
    batch pass = {.context = context, .task = task, .job = job, .count = count, .block = block};
    context->done = 0;
    context->total = tsl_block_count(count, block);
    // A pass inside a pass, or beside another job's, runs on its own thread.
    if (count <= block || tsl_threads() == 1 || pthread_mutex_trylock(&pool.owner) != 0) {
        work(&pass);
        return context->status;
    }
    pthread_mutex_lock(&pool.lock);
    while (pool.started < tsl_threads() - 1 &&
           tsl_os_thread(&pool.workers[pool.started], serve, NULL))
        pool.started++;
    pool.pass = &pass;
    pool.generation++;
    pthread_cond_broadcast(&pool.wake);
    pthread_mutex_unlock(&pool.lock);

    work(&pass);

    pthread_mutex_lock(&pool.lock);
    pool.pass = NULL;
    while (pool.busy) pthread_cond_wait(&pool.idle, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
    pthread_mutex_unlock(&pool.owner);
    return context->status;
}

void tsl_stop_threads(void) {
    pthread_mutex_lock(&pool.owner);
    pthread_mutex_lock(&pool.lock);
    pool.stopping = true;
    pthread_cond_broadcast(&pool.wake);
    pthread_mutex_unlock(&pool.lock);
    while (pool.started) pthread_join(pool.workers[--pool.started], NULL);
    pool.stopping = false;
    pthread_mutex_unlock(&pool.owner);
}

void tsl_set_threads(int count) {
    tsl_stop_threads();
    pool.wanted = TSL_MIN(TSL_MAX(count, 0), TSL_MAX_THREADS);
}

int tsl_threads(void) {
    if (!pool.wanted) {
        int count = tsl_os_processors();
        pool.wanted = TSL_MIN(count, TSL_MAX_THREADS);
    }
    return pool.wanted;
}

const char *const tsl_simd_names[] = {"baseline", "avx2", "avx512", NULL};

void tsl_limit_simd(tsl_simd_path widest) {
    tsl_simd_path found = TSL_BASELINE;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        found = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl")
                    ? TSL_AVX512
                    : TSL_AVX2;
#endif
    pool.simd = 1 + (int)TSL_MIN(found, widest);
}

tsl_simd_path tsl_simd(void) {
    if (!pool.simd) {
        const char *choice = getenv("TOUSLE_SIMD");
        tsl_simd_path widest = TSL_BASELINE;
        while (widest < TSL_AVX512 && !(choice && strcmp(choice, tsl_simd_names[widest]) == 0))
            widest++;
        tsl_limit_simd(widest);
    }
    return (tsl_simd_path)(pool.simd - 1);
}

double tsl_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
