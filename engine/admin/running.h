/* Seeing and stopping what runs. `session` limits each call to that session's requests, and the
 * others then do not seem to exist. NULL is the owner, who reaches all. */
#pragma once

#include "engine/pipeline/engine.h"
#include "engine/store/record.h"

/* Appends the running requests, oldest first. */
bool running_list(Engine *engine, Arena *arena, const char *session, Records *runs, Error *error)
    MUST_CHECK;

/* One request, which may have ended, and the masked end of its output. */
bool running_show(Engine *engine, Arena *arena, const char *session, int64_t id, Record *record,
                  Text *output, Error *error) MUST_CHECK;

/* Ends its whole tree, and waits for that. */
bool running_stop(Engine *engine, Arena *arena, const char *session, int64_t id, Error *error)
    MUST_CHECK;

/* The ports on which its session reaches it. */
Strings running_ports(const Engine *engine, Arena *arena, const Record *record);

/* As `ps --json` prints it. The caller owns the result. */
json_t *running_to_json(const Engine *engine, Arena *arena, const Record *record);

/* True when the request was to signal processes, and was refused or failed. */
bool running_kill_failed(const Record *record);
