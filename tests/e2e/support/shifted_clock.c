/* Linked into a copy of the program, whose wall clock is then off by as many seconds as the link
 * clock-shift in its HOME says. The link is read each time, so the clock can jump under a process.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int real_clock_gettime(clockid_t clock, struct timespec *now) __asm__("__real_clock_gettime");
int shifted_clock_gettime(clockid_t clock, struct timespec *now) __asm__("__wrap_clock_gettime");
time_t shifted_time(time_t *now) __asm__("__wrap_time");

static time_t read_shift(void)
{
    const char *home = getenv("HOME");
    char path[PATH_MAX];
    char seconds[NAME_MAX] = "";
    if (!home || snprintf(path, sizeof path, "%s/clock-shift", home) < 0 ||
        readlink(path, seconds, sizeof seconds - 1) < 0) {
        return 0;
    }
    return strtol(seconds, NULL, 10);
}

int shifted_clock_gettime(clockid_t clock, struct timespec *now)
{
    const int status = real_clock_gettime(clock, now);
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) {
        now->tv_sec += read_shift();
    }
    return status;
}

time_t shifted_time(time_t *now)
{
    struct timespec exact = {0};
    (void)shifted_clock_gettime(CLOCK_REALTIME, &exact); /* this clock always exists */
    if (now) {
        *now = exact.tv_sec;
    }
    return exact.tv_sec;
}
