/* Which settings are kept, and how they are written again. Private to packages*.c. */
#pragma once

#include "engine/foreign/packages.h"

/* One of the tool's lists in data/packages.yaml. */
Strings packages_data(Arena *arena, PackageTool tool, const char *list);

/* Those that data/packages.yaml lists, with their addresses cleaned. */
Settings packages_filter(Arena *arena, const Host *host, PackageTool tool, const Settings *all);

/* In the tool's own format. */
const char *packages_format(Arena *arena, PackageTool tool, const Settings *settings);
