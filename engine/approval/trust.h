/* How far each declared tool is trusted. Rows are signed: one written without the key is ignored.
 * Each change is one transaction, which records an event and wakes every Watch. */
#pragma once

#include "engine/manifest/declaration.h"
#include "engine/policy/verdict.h"
#include "engine/store/store.h"

/* Why a tool went back to draft. */
typedef struct {
    const char *reason;      /* a code, such as "path_out_of_scope"; NULL if it never did */
    const char *explanation; /* the same in one sentence */
    const char *requested;   /* the path or parameter, or NULL */
    Strings approved;        /* the paths that were approved then */
    int64_t time_ms;
} Demotion;

/* Where a tool's files are looked for, so that its owner reviews what its requester would run. */
typedef struct {
    const char *manifest_path;
    const char *search_path;
    const char *workspace;
} ToolOrigin;

typedef struct {
    const char *name; /* NULL when there is no such tool */
    ToolOrigin origin;
    int64_t approval; /* the event of the approval in force; 0 for a draft */
    int64_t successes;
    const char *approved_version; /* this and the next two outlast a return to draft */
    ToolLines approved_lines;
    Pins approved_pins;
    const char *rejected_version;
    Demotion demotion;
} Trust;

typedef VECTOR(Trust) Trusts;

bool trust_get(Store *store, Arena *arena, const char *name, Trust *trust, Error *error) MUST_CHECK;
bool trust_list(Store *store, Arena *arena, Trusts *all, Error *error) MUST_CHECK;

/* Makes a draft, or gives an existing tool a new origin. */
bool trust_add(Store *store, const char *name, const ToolOrigin *origin, Error *error) MUST_CHECK;

/* These two fail unless the tool is a draft. */
bool trust_approve(Store *store, const Declaration *declaration, Answerer by, Error *error)
    MUST_CHECK;
bool trust_reject(Store *store, const char *name, const char *version, Answerer by, Error *error)
    MUST_CHECK;

/* These two do nothing unless the approval that `seen` holds is still in force. Demoting also
 * stores its origin. */
bool trust_demote(Store *store, const Trust *seen, const Demotion *why, Answerer by, Error *error)
    MUST_CHECK;
bool trust_count_success(Store *store, const Trust *seen, int64_t needed, Error *error) MUST_CHECK;
