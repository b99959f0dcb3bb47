/* An agent's settings file: where it is, what it holds, and Bailiff's hook in it. */
#pragma once

#include "engine/config/host.h"
#include "tui/agent/agents.h"
#include "tui/agent/setup/settings_json.h"

typedef struct {
    const Agent *agent;
    const char *path;
    const char *bytes; /* as on disk; NULL when there is no file */
    JsonSource source; /* without a byte order mark */
    bool owns_extra; /* Bailiff added the setting that goes with the hook, and takes it out again */
} Settings;

/* This program's absolute path, which settings can hold only if it is UTF-8. */
const char *settings_own_program(Arena *arena, Error *error) MUST_CHECK;

/* The user's file, or with `project` (a directory) that project's. */
const char *settings_path(Arena *arena, const Host *host, const Agent *agent, const char *project);

/* A missing or blank file is an empty one. Fails, with the line, on whatever cannot be edited. */
bool settings_read(Arena *arena, const Agent *agent, const char *path, Settings *settings,
                   Error *error) MUST_CHECK;

/* The same for `bytes` that are, or would be, at the path. */
bool settings_parse(Arena *arena, const Agent *agent, const char *path, const char *bytes,
                    Settings *settings, Error *error) MUST_CHECK;

/* True when the file starts with a byte order mark, and its agent cannot read one. */
bool settings_has_bad_mark(const Settings *settings);

/* The programs that Bailiff's hooks in the file call, unquoted. `self` is this program, which is
 * recognised under any name. */
Strings settings_programs(const Settings *settings, const char *self);

/* True when the file has exactly one such hook, and it is what settings_connect() would write. */
bool settings_is_current(const Settings *settings, const char *program);

/* The setting that goes with the hook, if the file lacks it; else NULL. */
const char *settings_missing_extra(const Settings *settings);

/* `bytes`, which may be NULL, without that setting. `member` is set to its text, or to NULL. */
const char *settings_split_extra(const Settings *settings, const char *bytes, const char **member);

/* The setting that switches the agent's hooks off, or NULL. */
const char *settings_disabled_by(const Settings *settings);

/* Each changes `settings`, not the file. Disconnecting also removes the containers that it empties,
 * and sets `bytes` to NULL when nothing else is left. */
bool settings_connect(Settings *settings, const char *program, Error *error) MUST_CHECK;
bool settings_disconnect(Settings *settings, const char *self, Error *error) MUST_CHECK;
