/* What the backend and its helper program agree on. The helper alone speaks HTTP, so that libcurl
 * is never loaded into Bailiff. It is run as `bailiff-e2b VERB [SLOT [DIRECTORY]]`:
 *
 *   check                  judges the key and the addresses, and contacts nothing
 *   open SLOT DIRECTORY    finds or makes the slot's sandbox, and puts the workspace in it
 *   run SLOT DIRECTORY     runs the command with the helper's own streams, and ends as it did
 *   fetch SLOT DIRECTORY   kills what is left of the command, and downloads the workspace
 *   close SLOT DIRECTORY   kills what is left, and leaves the sandbox idle or destroys it
 *   destroy SLOT           destroys the sandbox
 *   abandon SLOT           destroys it if it was left busy
 *   rescue SLOT            waits for the slot's lock, and then abandons
 *
 * A failure is a line on stderr, or for `run` in FAILURE_FILE. Other verbs print notes on stdout.
 * The key comes in the environment, and the sandbox's token is in the slot's record. */
#pragma once

#define E2B_HELPER "bailiff-e2b"
#define E2B_KEY_VARIABLE "E2B_API_KEY"

/* In DIRECTORY. The job is an object of `template`, `hosts` (granted destinations), `idle_s` (0 for
 * no reuse), `timeout_ms`, `mark`, `outgoing`, `incoming`, and the scripts `unpack` and `pack`. The
 * command is a script of its own, because JSON carries only UTF-8. */
#define JOB_FILE "job.json"
#define COMMAND_FILE "command.sh"
#define FAILURE_FILE "failure"

/* In the sandbox. */
#define REMOTE_ROOT "/home/user/workspace"
#define REMOTE_OWN "/home/user/.bailiff"
#define REMOTE_ARCHIVE REMOTE_OWN "/workspace.tar"
