/* Runs a command in a container, through the docker or podman client. */
#pragma once

#include "engine/sandbox/backend.h"

extern const Backend DOCKER_BACKEND;
