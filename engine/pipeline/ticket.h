/* A request in two halves, for an agent's hook: one process decides and waits for the owner, and a
 * later one runs the command. The ticket between them is used once, expires, and holds everything
 * about the request, so that whoever presents it can change nothing. */
#pragma once

#include "engine/pipeline/pipeline.h"

/* Decides, and asks if need be, but runs nothing. When the command may run, `*ticket` is a word of
 * letters and digits, in the arena. Otherwise it is NULL, and `record` has been stored and says how
 * the request ended. False means that Bailiff itself failed. */
bool ticket_issue(Engine *engine, Arena *arena, const Request *request, const Frontend *frontend,
                  Record *record, const char **ticket, Error *error) MUST_CHECK;

/* Uses the ticket up and runs its request, as pipeline_run() does, without asking again. Fails
 * unless `command` is the one that it was issued for. */
bool ticket_redeem(Engine *engine, Arena *arena, const char *ticket, const CommandText *command,
                   const Frontend *frontend, Record *record, Error *error) MUST_CHECK;
