/* The owner's credentials, which a bundle may request. A line runs in one sandbox, so they become
 * needs only once all of it is known to run no other code. Private to engine/risk. */
#pragma once

#include "engine/foreign/ssh_config.h"
#include "engine/risk/implied_needs/implied_needs.h"
#include "engine/workspace/git_config.h"

/* ---- credentials.c ---- */

/* Each requests it only if the host has it, and returns whether it does. */
bool credentials_need_file(Call *call, const char *path);
bool credentials_need_socket(Call *call, const char *path);
bool credentials_need_variable(Call *call, const char *name);

/* A file that lies among secrets without being one, such as known_hosts. */
void credentials_need_settings(Call *call, const char *path);

/* Names a remote that the credentials are for. A grant holds for the same remotes only. */
void credentials_bind(Call *call, const char *remote);

/* Keeps them from the whole line. `why` follows "because". */
void credentials_refuse(Job *job, const char *why);

/* Turns them into needs, or says why not. For the end of the analysis. */
void credentials_settle(Job *job);

/* ---- credential_sharing.c ---- */

/* Why the part may not share a sandbox with these credentials, or NULL. */
const char *sharing_objection(Job *job, const Part *part, const CapSet *credentials);

/* ---- git_code.c ---- */

/* The project's hook that this git command would run, or NULL. */
const char *git_project_hook(Job *job, const GitUse *use);

/* Why else it could run project code, or NULL. */
const char *git_objection(Job *job, const GitUse *use);

/* ---- git_remotes.c ---- */

/* The settings that hold for the call's repository. */
const GitSettings *git_settings_of(Call *call);

/* Requests the hosts or paths behind a remote's name or address. "@" is git's own choice. */
void judge_git_remote(Call *call, const ShellWord *word);
void judge_git_submodules(Call *call);

typedef struct {
    const char *scheme; /* "ssh" for host:path */
    const char *host;   /* as written */
    const char *port;   /* or NULL */
} GitAddress;

/* False for a local path. */
bool git_address_read(Arena *arena, const char *url, GitAddress *address);
SshRoute git_ssh_route(Call *call, const GitAddress *address);

/* ---- git_tokens.c ---- */

/* Requests the files of git's settings whose tokens sign in to this host. */
void git_tokens_need(Call *call, const char *host);
void git_tokens_need_for_mail(Call *call);

/* True when the call will see a copy of this sensitive path without its tokens, and so needs
 * nothing.
 */
bool git_tokens_read_copy(Call *call, const char *path);

/* Why the line could get at the tokens if it saw the real settings, or NULL. */
const char *git_tokens_objection(Job *job);

/* Raises a line that would see them because it changes the settings. For the end of the analysis.
 */
void git_tokens_settle(Job *job);

/* ---- gh.c ---- */

/* gh's token for a host: a variable, or else its hosts file. */
void gh_need_token(Call *call, const char *host);
