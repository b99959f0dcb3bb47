/* What a command takes from the Windows side: its program and its environment. */
#pragma once

#include "backends/windows/helper/request.h"

/* The .exe that the request names, or NULL after a complaint. A bare name is looked for on Windows'
 * PATH, and never in the working directory. */
const wchar_t *lookup_program(const Request *request);

/* The block that CreateProcess takes, or NULL after a complaint. */
wchar_t *lookup_environment(const Request *request);
