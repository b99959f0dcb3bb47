/* A request in the store: its events, which are the truth, and its row in the index. Call these in
 * a transaction. What they are given must be masked already. */
#pragma once

#include "engine/store/database.h"
#include "engine/store/events.h"
#include "engine/store/record.h"

/* The condition of the partial index. SQLite uses that index only for these very words. */
#define IS_LIVE "outcome IN ('pending', 'running')"

/* Fields of events that are not fields of a record. Each is a signature in hex. */
#define FIELD_ASKED "asked"         /* of the unmasked command, directory and capabilities */
#define FIELD_APPROVED "approved"   /* the same, repeated by an approval */
#define FIELD_PREVIEWED "previewed" /* the same, repeated by applying its preview */
#define FIELD_OUTPUT "output"       /* of the stored output */

#define FIELD_DISMISSED "dismissed"
#define FIELD_HELD_UNTIL "held_until"
#define FIELD_RESERVED_BY "reserved_by"
#define FIELD_WITHHELD "withheld"

typedef struct {
    Record record;
    int64_t last_event;
    bool genuine; /* its first event is signed. Later ones that are not have been left out */
    const char *asked;
    const char *approved;
    const char *previewed;
    Answerer reserved_by;
    const char *output;
    bool dismissed;
} StoredRequest;

bool request_next_id(Store *store, int64_t *id, Error *error) MUST_CHECK;

/* Stores a record that has its id, and sets its time. `asked` may be NULL. */
bool request_insert(Store *store, Arena *arena, Record *record, const char *asked, Error *error)
    MUST_CHECK;

/* Appends an event that changes a request. Takes over `fields`, which include its outcome. */
bool request_change(Store *store, Arena *arena, int64_t id, const char *kind, json_t *fields,
                    Error *error) MUST_CHECK;

/* Fails when there is no such request. */
bool request_load(Store *store, Arena *arena, int64_t id, StoredRequest *request, Error *error)
    MUST_CHECK;

typedef VECTOR(StoredRequest) StoredRequests;

/* Each runs a query for ids, and appends those requests in its order. */
bool request_load_records(Store *store, Query ids, Arena *arena, Records *records, Error *error)
    MUST_CHECK;
bool request_load_all(Store *store, Query ids, Arena *arena, StoredRequests *requests, Error *error)
    MUST_CHECK;

/* The program of its riskiest part, or NULL. */
const char *request_main_program(const Record *record);

/* What FIELD_OUTPUT holds. */
const char *request_sign_output(const Store *store, Arena *arena, const Text *output);
