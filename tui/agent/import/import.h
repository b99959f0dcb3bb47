/* Other agents' permission files, as rules. Nothing is stored. Results live in the arena. */
#pragma once

#include "engine/base/text.h"
#include "engine/config/config.h"
#include "tui/agent/import/imported.h"

/* Reads a Claude Code settings.json or a Codex .rules file, whichever it is. */
bool import_rules(Arena *arena, const Host *host, const char *path, Import *import, Error *error)
    MUST_CHECK;

/* The two readers, over UTF-8 text. `file` is for messages. */
bool import_claude(Arena *arena, const Host *host, const char *file, const char *text,
                   Import *import, Error *error) MUST_CHECK;
bool import_codex(Arena *arena, const char *file, const char *text, Import *import, Error *error)
    MUST_CHECK;
