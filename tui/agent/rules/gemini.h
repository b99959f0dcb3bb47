/* What the two readers of Gemini CLI's rules share: gemini.c for its settings and its command line,
 * and gemini_policy.c for its policy files. Private to this folder. */
#pragma once

#include "tui/agent/rules/reading.h"

/* The rule of the highest priority wins. Each tier lies above all priorities of the one before. */
enum { TIER_EXTENSION = 2000, TIER_WORKSPACE = 3000, TIER_USER = 4000, TIER_ADMIN = 5000 };

typedef struct {
    Reading *reading;
    const char *mode; /* at its start, as policy files spell it */
    bool interactive; /* then the owner can change the mode */
} Gemini;

bool gemini_is_shell_tool(const char *name);

/* Adds the rule for the commands that start so, or with a NULL prefix for all. */
void gemini_add_prefix(const Gemini *gemini, Rule rule, const char *prefix);

/* `path` is a policy file, or a directory of them. */
bool gemini_add_policies(const Gemini *gemini, const char *path, int64_t tier) MUST_CHECK;
