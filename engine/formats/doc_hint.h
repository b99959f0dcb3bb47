/* Causes of YAML errors that an editor does not show, and libyaml does not name. */
#pragma once

#include <stddef.h>

/* For a syntax error at `*line` of the UTF-8 `text`: a better cause, or NULL. It may move `*line`
 * back to where the cause is. */
const char *doc_hint(const char *text, size_t *line);
