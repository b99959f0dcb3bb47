/* A rule as the owner wrote it. policy/ matches rules against commands. */
#pragma once

#include "engine/config/regex.h"
#include "engine/formats/doc.h"

/* From the most permissive to the strictest. */
typedef enum { ACTION_ALLOW, ACTION_SANDBOX, ACTION_ASK, ACTION_ESCALATE, ACTION_DENY } RuleAction;

extern const char *const ACTION_NAMES[];

typedef struct {
    Strings prefix; /* exactly one of these four is set */
    const char *glob;
    const char *regex;
    const char *path; /* a glob, as in paths.deny: the rule is about files, and denies or asks */
    bool only_writes; /* of `path` */
    bool on_json;     /* `regex` is searched in {"command":"..."}, as Gemini CLI searches it */
    const Regex *compiled;
    const char *when; /* JavaScript that must also hold, or NULL */
    RuleAction action;
    int64_t priority;
    const char *message;
    const char *backend; /* to run on, or NULL; the engine checks the name */
    bool dangerous;
    Strings read;
    Strings write;
    Strings net;
    Strings env;
    Strings socket;
    Strings listen;
    const DocNode *origin; /* for its file and line; NULL for an agent's own rule */
    const char *citation;  /* of an agent's own rule: how it is written, and where */
} Rule;

typedef VECTOR(Rule) Rules;

/* Appends the rules of a `rules:` list. */
bool rules_read(Arena *arena, const DocNode *list, Rules *rules, Error *error) MUST_CHECK;

/* What the rule matches and does, such as "deny prefix git push". It does not change when the rule
 * moves in its file, so grants refer to a rule by it. */
const char *rule_identity(Arena *arena, const Rule *rule);

/* True for `allow` and `sandbox`. NULL is no rule. */
bool rule_permits(const Rule *rule);

/* "rule FILE:LINE (deny prefix git push)" */
const char *rule_citation(Arena *arena, const Rule *rule);
