/* The parts of `bailiff demo`: its story (demo_story.c) and the agent that acts it out
 * (demo_agent.c). */
#pragma once

#include "engine/base/vector.h"

#include <sys/types.h>

/* Paths are below the scratch home. */
#define DEMO_PROJECT "shop"
#define DEMO_STATE ".local/state/bailiff"

typedef struct {
    const char *path;
    const char *content;
    bool executable;
} DemoFile;

/* Every command is harmless if approved, even unconfined: it touches only the scratch home, and
 * contacts no host. */
typedef struct {
    const char *command;
    const char *reason;
    const char *advice; /* for the owner, while it waits; NULL for one that is never asked */
    int pause_ms;       /* before it is sent */
    bool in_turn;       /* it is sent only once all before it have ended */
} DemoStep;

/* Each ends with a zeroed one. */
extern const DemoFile DEMO_FILES[];
extern const DemoStep DEMO_STEPS[];

/* Starts the agent, which sends each step through this program's own `run`, in `project` and with
 * `environment`. Returns its process, or -1. */
pid_t demo_agent_start(Arena *arena, const char *project, const Strings *environment, Error *error)
    MUST_CHECK;

/* True once every step has ended. */
bool demo_agent_has_finished(pid_t agent);

/* Ends the agent and its requests, and waits until they have gone. */
void demo_agent_stop(pid_t agent);
