/* The agents that Bailiff can be a hook for, and where in each the hook belongs. */
#pragma once

#include <stdbool.h>

typedef enum { AGENT_CLAUDE, AGENT_CODEX, AGENT_GEMINI, AGENT_CURSOR, AGENT_COUNT } AgentKind;

typedef struct {
    AgentKind kind;
    const char *name;     /* as typed: "claude" */
    const char *title;    /* for people: "Claude Code" */
    const char *event;    /* the one that can both refuse and rewrite */
    const char *matcher;  /* its shell tool, and every file tool that the hook checks */
    int usual_deadline_s; /* when it gives up on a hook whose settings name no timeout */
    bool keeps_directory; /* its shell stays where the last command ended */
} Agent;

extern const Agent AGENTS[AGENT_COUNT]; /* by AgentKind */

/* NULL for any other name. */
const Agent *agent_find(const char *name);
