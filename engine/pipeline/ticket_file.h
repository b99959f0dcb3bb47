/* A ticket's form: a signed file that goes with its session. */
#pragma once

#include "engine/pipeline/frontend.h"
#include "engine/pipeline/recorder.h"

typedef struct {
    Request request;    /* its command is signed, and not stored */
    Strings variables;  /* those of the issuer's that ticket_holds_variable() */
    int64_t expires_ms; /* on the wall clock */
    Approval approval;
    Replay applied; /* its id and streams, when the request has ended by its preview */
} Ticket;

/* True for a NAME=value that says where Bailiff's files are, or is Bailiff's own. */
bool ticket_holds_variable(const char *assignment);

const char *ticket_new_word(Arena *arena, const Host *host, const char *session);

bool ticket_write(Arena *arena, const Host *host, const char *word, const Ticket *ticket,
                  Error *error) MUST_CHECK;

/* Fails unless it is authentic, for this command, and has not expired. It does not use it up. */
bool ticket_read(Arena *arena, const Host *host, const char *word, const CommandText *command,
                 Ticket *ticket, Error *error) MUST_CHECK;

/* Succeeds for only one caller. */
bool ticket_use_up(Arena *arena, const Host *host, const char *word, Error *error) MUST_CHECK;
