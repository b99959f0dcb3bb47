/* Wording that the command line and the console share. Results live in the arena, unescaped. */
#pragma once

#include "engine/store/record.h"

/* For whoever has tried in vain to kill a process. */
extern const char KILL_ADVICE[];

/* "4 ms", "12 s", "3 min 20 s", "2 h 5 min" */
const char *format_duration(Arena *arena, int64_t milliseconds);

/* "2026-03-01 14:05:09", in local time. */
const char *format_time(Arena *arena, int64_t time_ms);

/* A capability's value for people: paths under `home` start with ~, and limits have their unit. */
const char *format_capability(Arena *arena, const char *home, const Capability *capability);

/* "read ~/a, net example.test", or "" for none. */
const char *format_capset(Arena *arena, const char *home, const CapSet *set);

/* Words under `home` start with ~, unless quoting makes it unclear what a word is. */
const char *format_pattern(Arena *arena, const char *home, const char *pattern);

/* "cp *  up to caution, with read ~/a, write in the workspace" */
const char *format_terms(Arena *arena, const char *home, const GrantTerms *terms);

/* "10 min", or "until the session ends" */
const char *format_time_limit(Arena *arena, const Capabilities *capabilities);

/* "10 min, 512 MB, restricted environment" */
const char *format_limits(Arena *arena, const Capabilities *capabilities);

/* "allow prefix make, priority 5, with read ~/data" */
const char *format_rule(Arena *arena, const char *home, const Rule *rule);

/* "example.test:443  allowed 3 times, sent 512 B, received 1.2 MB" */
const char *format_connection(Arena *arena, const Connection *connection);

/* For a row of a list: the command, after the host if it is a question during a run. */
const char *format_subject(Arena *arena, const Record *record);
