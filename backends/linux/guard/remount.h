/* Puts a guard's mount back in a running sandbox. */
#pragma once

#include "backends/linux/guard/gap.h"

typedef enum { REMOUNT_DONE, REMOUNT_NEEDLESS, REMOUNT_MISSING, REMOUNT_FAILED } Remount;

/* `mounts` is the sandbox's mount namespace. A short-lived child enters it. */
Remount remount_guard(int mounts, const Guarded *guard);
