/* Puts a guard's mount back in a running sandbox. */
#pragma once

#include "backends/linux/guard/gap.h"

typedef enum { REMOUNT_DONE, REMOUNT_NEEDLESS, REMOUNT_MISSING, REMOUNT_FAILED } Remount;

/* `mounts` is the sandbox's mount namespace. A short-lived child enters it. */
Remount remount_guard(int mounts, const Guarded *guard);

/* Whether the run has followed the link that stands for secret files since that time on the wall
 * clock. True as well where the link keeps no such time. */
bool closed_link_was_followed(int mounts, int64_t since_ms);
