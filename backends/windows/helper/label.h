/* The integrity label of one file or tree. Labels are written in SDDL. */
#pragma once

#include "backends/windows/helper/base.h"

#define LABEL_LOW L"S:(ML;OICI;NW;;;LW)"
#define LABEL_MEDIUM L"S:(ML;OICI;NW;;;ME)"
#define LABEL_NONE L"S:"

/* Complains unless the path is on a local volume that keeps labels. */
bool label_is_possible(const wchar_t *path);

/* The label that the path has of its own, not by inheritance. NULL after a complaint. */
const wchar_t *label_read(const wchar_t *path);

/* Sets it, and Windows passes it down a tree. A path that has gone, or has become a link, is left
 * alone, which is a failure only if `must_exist`. */
bool label_write(const wchar_t *path, const wchar_t *label, bool must_exist);
