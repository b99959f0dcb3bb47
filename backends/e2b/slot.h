/* A slot is the place of one sandbox: a private file that records it, and a lock that one run
 * holds. Runs never share a sandbox at the same time, since each has its own network rules and may
 * write different files. A slot is named by the path of its record. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

typedef struct {
    const char *id; /* NULL when the slot is empty */
    const char *token;
    const char *domain;
    const char *origin; /* the service and template that it came from */
    const char *rules;  /* its network rules, as they were sent */
    bool busy;          /* a run has begun in it, and has not tidied up */
} Sandbox;

#define SLOT_SUFFIX ".json"

/* The lock's descriptor, or -1 with errno set: EWOULDBLOCK when a run has it and `wait` is false.
 */
int slot_lock(Arena *arena, const char *slot, bool wait);

/* Closes the lock, and removes its file. Accepts -1. */
void slot_unlock(Arena *arena, const char *slot, int *lock);

/* A record that is missing or damaged gives an empty slot: its sandbox expires by itself. */
Sandbox slot_read(Arena *arena, const char *slot);
bool slot_write(Arena *arena, const char *slot, const Sandbox *sandbox, Error *error) MUST_CHECK;

/* Writes a file that only its owner can read. */
bool private_file_write(const char *path, const char *content, Error *error) MUST_CHECK;
