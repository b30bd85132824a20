// Linked into each fuzzer, to stop it after FUZZ_CPU_SECONDS of processor time. libFuzzer's own
// limit is wall time, which buys less on a busy machine. It ends cleanly when it gets SIGUSR1.
#include <signal.h>
#include <stdlib.h>
#include <time.h>

__attribute__((constructor)) static void start_clock(void) {
    const char *seconds = getenv("FUZZ_CPU_SECONDS");
    if (!seconds) return;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    struct itimerspec limit = {.it_value.tv_sec = strtol(seconds, NULL, 10)};
    timer_t timer;
    if (limit.it_value.tv_sec < 1 || timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &limit, NULL) != 0)
        abort();
}
