/* Where a session's and a workspace's private files are kept. Nothing here creates them. */
#pragma once

#include "engine/config/host.h"

/* A session's private /tmp, and a workspace's private caches. */
const char *session_tmp_directory(Arena *arena, const Host *host, const char *session);
const char *workspace_cache_directory(Arena *arena, const Host *host, const char *workspace);

/* Few, because a Unix socket's whole path must fit 108 bytes. */
enum { SESSION_NAME_DIGITS = 12 };

/* Where an agent's session keeps what no command may touch, until it ends: by the session, or by
 * a word that starts with the name of its /tmp directory. */
const char *session_agent_directory(Arena *arena, const Host *host, const char *session);
const char *session_agent_directory_of(Arena *arena, const Host *host, const char *word);

/* Holds a socket PORT.PID for each port on which the session's runs listen, PID being that of the
 * run's supervisor. It goes when the session ends. */
const char *session_ports_directory(Arena *arena, const Host *host, const char *session);

/* Starts the names of an ended session's directories, until they are removed. */
#define SESSION_ENDED_PREFIX "ended-"
