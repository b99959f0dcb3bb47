/* Copying between filesystems, where rename and link do not reach. */
#pragma once

#include "engine/base/error.h"

/* Copies a file, link or tree to a new name, with its permissions and times, and follows no link.
 * Sockets, FIFOs and devices hold no data and are left out. Fails with errno set, and may leave a
 * part behind. */
bool tree_copy(int from_directory, const char *from, int to_directory, const char *to) MUST_CHECK;
