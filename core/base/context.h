// A context belongs to one job: it carries the job's failure, warning, progress and cancel flag.
// Failure is sticky, so a function may make several allocations and check once.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum tsl_status {
    TSL_OK,
    TSL_INVALID,  // the input or options cannot be used
    TSL_IO,       // the system refused a read or write
    TSL_MEMORY,   // the job does not fit in memory
    TSL_DIVERGED, // a simulation stopped being finite
    TSL_CANCELLED,
} tsl_status;

enum { TSL_MESSAGE_SIZE = 1024 };

// Zero-initialise one for each job. Any thread may set `cancel` and read the progress.
typedef struct tsl_context {
    _Atomic(tsl_status) status;
    atomic_bool cancel;
    atomic_size_t done, total; // blocks of the pass that is running
    char message[TSL_MESSAGE_SIZE];
    char warning[TSL_MESSAGE_SIZE];
    bool quiet;   // warnings will not be read, so need not be looked for
    bool missing; // the failure came from TSL_FAIL_MISSING
} tsl_context;

#define TSL_PRINTF(text, first) __attribute__((format(printf, text, first)))

// Records a failure unless one is recorded already, and returns the recorded status.
tsl_status tsl_fail(tsl_context *context, tsl_status status, const char *format, ...)
    TSL_PRINTF(3, 4);

// Fails as TSL_INVALID where the input is sound but lacks what was asked for, such as curves in a
// file or a group in hair, so that the caller may try something else. Not for workers.
#define TSL_FAIL_MISSING(context, ...) \
    ((context)->missing |= !(context)->status, tsl_fail(context, TSL_INVALID, __VA_ARGS__))

// Records something the user should hear of, after any earlier warning. Not for workers.
void tsl_warn(tsl_context *context, const char *format, ...) TSL_PRINTF(2, 3);

// The job's status, after turning a pending cancel into a failure.
tsl_status tsl_check(tsl_context *context);

#define TSL_TRY(call)                        \
    do {                                     \
        tsl_status tried_ = (call);          \
        if (tried_ != TSL_OK) return tried_; \
    } while (0)

#define TSL_COUNT(array) (sizeof(array) / sizeof *(array))
#define TSL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TSL_MAX(a, b) ((a) > (b) ? (a) : (b))

// Marks a missing index.
#define TSL_NONE UINT32_MAX
