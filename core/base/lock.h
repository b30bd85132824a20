// A lock that one thread holds at a time.
#pragma once

#include <pthread.h>

typedef pthread_mutex_t tsl_lock;

static inline void tsl_lock_start(tsl_lock *lock) { pthread_mutex_init(lock, NULL); }
static inline void tsl_lock_end(tsl_lock *lock) { pthread_mutex_destroy(lock); }
static inline void tsl_lock_take(tsl_lock *lock) { pthread_mutex_lock(lock); }
static inline void tsl_lock_give(tsl_lock *lock) { pthread_mutex_unlock(lock); }
