/* A clearance at rest, between an agent's hook, which decides, and the process that runs the
 * command. A ticket is used once, expires, and holds everything about the request, so that whoever
 * presents it can change nothing. */
#pragma once

#include "engine/pipeline/clearance.h"
#include "engine/pipeline/ticket_file.h"

/* For a clearance, or with that NULL, for a request whose preview was applied. Returns the ticket's
 * word, in the arena. */
const char *ticket_issue(Arena *arena, const Context *context, const Clearance *clearance,
                         const Replay *applied, Error *error) MUST_CHECK;

/* Uses the ticket up. Returns an engine with the issuer's home, settings and store, and the rest of
 * this process's environment, for the caller to close. */
Engine *ticket_redeem(const Engine *engine, Arena *arena, const char *word,
                      const CommandText *command, Ticket *ticket, Error *error) MUST_CHECK;
