/* The little of HTTP that both ends of a proxy need. Pure functions. */
#pragma once

#include "engine/config/address.h"

enum { HTTP_PORT = 80, LONGEST_HTTP_HEAD = 32 * 1024 };

/* The length of the head with its empty line, or 0 if it has not ended yet. */
size_t http_head_length(const char *bytes, size_t length);
