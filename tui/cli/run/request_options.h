/* The options that describe a request, which `run` and `check` share. */
#pragma once

#include "engine/pipeline/request.h"
#include "tui/cli/cli.h"

/* clang-format off */
#define REQUEST_OPTIONS                                                                            \
    {"-c", "LINE", "a line for bash", false},                                                      \
    ACCESS_OPTIONS

#define ACCESS_OPTIONS                                                                             \
    {"--mode", "MODE", "read-only, workspace-write or danger-full-access", false},                 \
    {"--read", "PATH", "also read this file or tree", true},                                       \
    {"--write", "PATH", "also write this file or tree", true},                                     \
    {"--net", "HOST[:PORT]|all", "use the network", true},                                         \
    {"--listen", "PORT", "serve on this port of the host", true},                                  \
    {"--socket", "PATH", "connect to this Unix socket", true},                                     \
    {"--env", "NAME", "pass this variable", true},                                                 \
    {"--timeout", "SECONDS", "end it after this long", false},                                     \
    {"--memory", "MB", "end it above this much memory", false},                                    \
    {"--backend", "NAME", "use this backend", false},                                              \
    PLACE_OPTIONS

#define PLACE_OPTIONS                                                                              \
    {"--workspace", "DIR", "the project; by default the nearest directory with .git", false},      \
    {"--session", "ID", "by default BAILIFF_SESSION, else the terminal's", false}

#define REACH_OPTIONS                                                                              \
    {"--session", "ID", "only this session's commands", false},                                    \
    {"--as-agent", NULL, "only the current session's; the hook writes this", false}
/* clang-format on */

/* Reads REACH_OPTIONS: the only session whose runs are in reach, or NULL for all. */
bool request_read_reach(Cli *cli, const char **session) MUST_CHECK;

/* Reads all but the command. Failures are in cli->error. */
bool request_read_options(Cli *cli, Request *request) MUST_CHECK;

/* Reads `-c LINE` or the operands: exactly one must be there. */
bool request_read_command(Cli *cli, CommandText *command) MUST_CHECK;
