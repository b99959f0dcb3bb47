/* What the readers of the agents' rules share. Private to this folder. */
#pragma once

#include "tui/agent/agents.h"
#include "tui/agent/import/import.h"
#include "tui/agent/setup/settings_json.h"

typedef struct {
    Arena *arena;
    const Host *host;
    const Agent *agent;
    const char *workspace; /* the session's */
    Strings arguments;     /* the agent's, or none */
    const json_t *input;   /* or NULL */
    Import found;
    Error *error;
} Reading;

bool claude_rules_read(Reading *reading) MUST_CHECK;
bool codex_rules_read(Reading *reading) MUST_CHECK;
bool gemini_rules_read(Reading *reading) MUST_CHECK;

/* A missing file reads as "". NULL on failure. */
const char *reading_text(const Reading *reading, const char *path) MUST_CHECK;

/* Sets `root` to the object that the text holds, or to NULL if it is blank. */
bool reading_json(const Reading *reading, const char *name, const char *text, const JsonSpan **root)
    MUST_CHECK;
bool reading_json_file(const Reading *reading, const char *path, const JsonSpan **root) MUST_CHECK;

/* Appends the paths of a directory's files that end so. A missing directory has none. */
bool reading_list(const Reading *reading, const char *directory, const char *ending, Strings *paths)
    MUST_CHECK;

/* Fails with the line of `at` in the file's text. */
bool reading_reject(const Reading *reading, const char *path, const char *text, const char *at,
                    const char *cause);

/* The strings of a list, or the one string. */
Strings reading_strings(const Reading *reading, const JsonSpan *value);

/* The directory of the agent's settings for the user. */
const char *reading_user_directory(const Reading *reading);

/* A variable's value as a path, or `otherwise`. */
const char *reading_variable(const Reading *reading, const char *name, const char *otherwise);

bool reading_has_flag(const Reading *reading, const char *flag);

/* The values of every use of a flag. With `takes_many`, each runs up to the next flag. */
Strings reading_flag(const Reading *reading, const char *flag, bool takes_many);
