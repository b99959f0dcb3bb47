/* The part of `bailiff doctor` that says which agents are connected. */
#pragma once

#include "engine/caps/places.h"
#include "tui/agent/setup/settings.h"

typedef struct {
    const Agent *agent;
    Strings files;  /* the user's and the workspace's settings, where they hold a working hook */
    Strings faults; /* why a hook that is there cannot work */
    Strings notes;
} AgentLink;

typedef VECTOR(AgentLink) AgentLinks;

/* One for each agent. The faults are added to `problems` too. */
AgentLinks agent_links_examine(Arena *arena, const Places *places, Strings *problems);

json_t *agent_links_to_json(Arena *arena, const AgentLinks *links);
void agent_links_print(Arena *arena, const AgentLinks *links);
