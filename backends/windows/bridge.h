/* Reaching Windows from WSL: its names for paths, and the helper. Results live in the arena. */
#pragma once

#include "backends/common/transfer/client.h"
#include "backends/windows/protocol.h"

typedef struct {
    Arena *arena;
    const Host *host;
    const char *helper;
    const char *wslpath;
} Bridge;

/* Finds both programs, and starts neither. */
bool bridge_open(Arena *arena, const Host *host, Bridge *bridge, Error *why) MUST_CHECK;

/* Windows' name for an absolute path, or NULL. */
const char *bridge_path(const Bridge *bridge, const char *path, Error *error);

/* The same, but only for a path on a drive, where it can have a label. */
const char *bridge_drive_path(const Bridge *bridge, const char *path, Error *error);

void request_add(Text *fields, FieldTag tag, const char *value);

/* The variables that carry `fields` to the helper, for that action. */
Strings bridge_variables(const Bridge *bridge, const char *action, const Text *fields);

/* For the actions other than ACTION_RUN. bridge_ask() also makes the call. */
ClientCall bridge_call(const Bridge *bridge, const char *action, const Text *fields);
bool bridge_ask(const Bridge *bridge, const char *action, const Text *fields, Error *error)
    MUST_CHECK;
