/* The parts of `bailiff demo`: its story (story.c) and the agent that acts it out
 * (agent.c). */
#pragma once

#include "engine/base/vector.h"

#include <sys/types.h>

/* Paths are below the scratch home. */
#define DEMO_PROJECT "shop"
#define DEMO_TOOL "by-price"
#define DEMO_STATE ".local/state/bailiff"

typedef struct {
    const char *path;
    const char *content;
    bool executable;
} DemoFile;

typedef enum {
    STEP_SHELL, /* `command` is a line for `bailiff run` */
    STEP_TOOL,  /* it is the words after `bailiff tool` */
    STEP_AWAIT, /* it names a tool, and the agent goes on once that is approved */
} StepKind;

/* Every command is harmless if approved, even unconfined: it touches only the scratch home, and
 * contacts no host. */
typedef struct {
    StepKind kind;
    const char *command;
    const char *reason;
    const char *advice; /* for the owner, while it waits; NULL for one that is never asked */
    int pause_ms;       /* before it is sent */
    bool in_turn;       /* it is sent only once all before it have ended */
} DemoStep;

/* Each ends with a zeroed one. */
extern const DemoFile DEMO_FILES[];
extern const DemoStep DEMO_STEPS[];
extern const DemoStep DEMO_TOOL_STEPS[];

/* Starts an agent, which sends each step through this program's own commands, in `project` and with
 * `environment`. Returns its process, or -1. */
pid_t demo_agent_start(Arena *arena, const DemoStep *steps, const char *project,
                       const Strings *environment, Error *error) MUST_CHECK;

/* True once every step has ended. */
bool demo_agent_has_finished(pid_t agent);

/* Ends the agents that started, and their requests, and waits until they have gone. */
void demo_agents_stop(const pid_t *agents, size_t count);
