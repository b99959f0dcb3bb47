/* The parts of a profile that are the same for every run. */
#pragma once

extern const char PROFILE_BASE[];
extern const char PROFILE_NETWORK[]; /* what TLS clients need; it opens no address */
