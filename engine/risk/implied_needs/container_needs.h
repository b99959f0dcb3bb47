/* The catalogue says which commands talk to a container engine. The owner's settings say where. */
#pragma once

#include "engine/risk/analysis.h"

/* Gives each such part the engine's real socket or host, and the client's settings. */
void container_needs_resolve(Arena *arena, const Host *host, Analysis *analysis);

/* Points the client at that engine, since the settings that name it stay closed. */
void container_needs_export(Arena *arena, const Host *host, const Analysis *analysis,
                            const Capabilities *capabilities, Strings *environment);
