/* Tells, from samples of a run's activity, when a change to a file cannot have been the run's. */
#pragma once

#include "backends/linux/guard/activity.h"

typedef struct {
    pid_t init;
    Activity last;
    int64_t quiet_since_ns; /* on the files' clock: the run has written nothing from then on */
    int64_t sampled_at_ms;
    int64_t pause_ms; /* before another sample is worth its cost */
} Authorship;

/* For a run that has not started. Set `init` once there is one. */
Authorship authorship_begin(void);

/* Makes `now` the point that later questions start from. */
void authorship_advance(Authorship *authorship, Activity now);

/* Each compares `now` with the last sample. */
bool authorship_was_idle(const Authorship *authorship, Activity now);
bool authorship_wrote_nothing(const Authorship *authorship, Activity now);

/* True when the path is a regular file that was made and filled while the run wrote nothing. It
 * opens the file once. */
bool authorship_is_hosts(const Authorship *authorship, Activity now, const char *path);

/* True when several samples in a row found that the run had written. */
bool authorship_is_busy(const Authorship *authorship);
