/* The words of a decision, and the grants that come in as data. */
#pragma once

#include "engine/risk/analysis.h"

/* From the most permissive to the strictest. */
typedef enum { DECISION_ALLOW, DECISION_ASK, DECISION_ESCALATE, DECISION_DENY } Decision;
typedef enum { SCOPE_NONE, SCOPE_ONCE, SCOPE_SESSION, SCOPE_PERMANENT } Scope;
typedef enum {
    ANSWERED_BY_NOBODY,
    ANSWERED_BY_POLICY,
    ANSWERED_BY_RULE,
    ANSWERED_BY_GRANT,
    ANSWERED_BY_CONSOLE,
    ANSWERED_BY_CLI,
    ANSWERED_BY_TTY,
} Answerer;

/* NULL-terminated. SCOPE_NONE and ANSWERED_BY_NOBODY are "", and null in JSON. */
extern const char *const DECISION_NAMES[];
extern const char *const SCOPE_NAMES[];
extern const char *const ANSWERER_NAMES[];

/* In a grant's capabilities, this stands for whichever of a repository's worktrees is in use. */
#define ANY_WORKTREE "${WORKSPACE}"

typedef struct {
    const char *key;
    const char *pattern;
} ExactWords;

typedef VECTOR(ExactWords) ExactWordsList;

/* What a session or permanent answer remembers for one part. */
typedef struct {
    const char *key;      /* a salted hash of what it matches, so that no secret is stored */
    const char *pattern;  /* the same for people: "git commit *" */
    RiskLevel level;      /* the highest that it covers */
    CapSet capabilities;  /* what it covers, and supplies, beyond the workspace */
    const char *rule;     /* the identity of the ask or escalate rule that it answered, or NULL */
    ExactWordsList exact; /* of a wildcard offer: what the owner may tighten it to */
} GrantTerms;

typedef VECTOR(GrantTerms) GrantOffers;

typedef struct {
    int64_t id;
    Scope scope;
    const char *session;   /* NULL for a permanent one */
    const char *workspace; /* Workspace.owner */
    GrantTerms terms;
    int64_t created_ms;
    int64_t uses;
    int64_t last_used_ms; /* 0 if never */
} Grant;

typedef VECTOR(Grant) Grants;
typedef VECTOR(int64_t) GrantIds;
