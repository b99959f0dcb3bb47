/* Where a container engine listens. Whoever reaches it can act outside any sandbox. An endpoint is
 * written as its clients write it, such as unix:///run/docker.sock. Results live in the arena. */
#pragma once

#include "engine/caps/capability.h"
#include "engine/config/host.h"

typedef enum { CLIENT_NONE, CLIENT_DOCKER, CLIENT_PODMAN } ContainerClient;

/* How each explanation of such a request ends. */
#define CONTAINERS_UNCONFINED "containers are not confined, and can do whatever their engine can"

/* By the catalogue's name for a program. Accepts NULL. */
ContainerClient containers_client(const char *program);

/* The variable that tells the client its endpoint. */
const char *containers_variable(ContainerClient client);

/* The directory of Docker's client settings. */
const char *containers_settings(Arena *arena, const Host *host);

/* The endpoint that the client would use without flags. NULL when its context is missing. */
const char *containers_endpoint(Arena *arena, const Host *host, ContainerClient client);

/* The same for a named Docker context. NULL when there is no such context. */
const char *containers_context_endpoint(Arena *arena, const Host *host, const char *context);

/* The resolved path of a unix:// endpoint. NULL for another kind. */
const char *containers_socket(Arena *arena, const Host *host, const char *endpoint);

/* Whether it opens an engine's socket, known by its name or from the owner's settings. */
bool containers_reached_by(Arena *arena, const Host *host, const Capability *capability);
