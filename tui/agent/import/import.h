/* Other agents' permission files, as rules. Nothing is stored. Results live in the arena. */
#pragma once

#include "engine/base/text.h"
#include "engine/config/config.h"
#include "tui/agent/import/imported.h"

/* Where the patterns of Claude Code's file rules start. Both are globs. */
typedef struct {
    const char *relative; /* for `x` and `./x` */
    const char *rooted;   /* for `/x` */
} ClaudeAnchors;

/* Reads a Claude Code settings.json or a Codex .rules file, whichever it is. */
bool import_rules(Arena *arena, const Host *host, const char *path, Import *import, Error *error)
    MUST_CHECK;

/* The two readers, over UTF-8 text. `file` is for messages. */
bool import_claude(Arena *arena, const Host *host, const char *file, const char *text,
                   Import *import, Error *error) MUST_CHECK;
bool import_codex(Arena *arena, const char *file, const char *text, Import *import, Error *error)
    MUST_CHECK;

/* One rule, such as "Bash(rm *)". Returns why it cannot be carried over, or NULL. */
const char *import_claude_rule(Arena *arena, const Host *host, const ClaudeAnchors *anchors,
                               const char *written, RuleAction action, Import *import);
