/* The command line's half of a request: the waiting notice, the prompt, refusals, the result as
 * JSON and the exit status. */
#pragma once

#include "engine/pipeline/pipeline.h"
#include "tui/cli/cli.h"

/* clang-format off */
#define ASKING_OPTIONS \
    {"--wait", "SECONDS", "how long to wait for the owner (120; 0 never waits)", false}, \
    {"--reason", "TEXT", "tell the owner what it is for", false}

#define RUNNER_OPTIONS \
    ASKING_OPTIONS, \
    {"--json", NULL, "print the result and the output as JSON", false}
/* clang-format on */

/* Runs a watched request with all of its output on stderr, and reports any failure. `seen` is left
 * alone unless it ran and was watched. */
void runner_observe(Cli *cli, const Request *request, Record *record, Observation *seen);

/* Reads ASKING_OPTIONS into the request. */
bool runner_read_options(Cli *cli, Request *request) MUST_CHECK;

/* Takes the request through the pipeline on this process's streams. Returns the exit status.
 * With --background, it returns once the command is under way. */
int runner_run(Cli *cli, const Request *request);

/* The same for a ticket's request. Where the line ended goes to `directory_fd`, unless it is -1. */
int runner_redeem(Cli *cli, const char *ticket, const CommandText *command, int directory_fd);

/* Once all is said: dies of the Ctrl-C that the command died of, if it did. */
void runner_pass_on_ctrl_c(CtrlC how);
