/* What each path means for one workspace. The analyser, the policy and the sandbox all ask here,
 * so that they cannot disagree. The lists come from data/paths.yaml and the config. */
#pragma once

#include "engine/caps/capability.h"
#include "engine/config/config.h"
#include "engine/workspace/git_tokens.h"
#include "engine/workspace/name_index.h"
#include "engine/workspace/name_patterns.h"
#include "engine/workspace/secret_search.h"
#include "engine/workspace/workspace.h"

typedef enum {
    PLACE_AMBIENT,   /* always there: the system and toolchains to read, /dev/null and its like */
    PLACE_PRIVATE,   /* the sandbox has its own: /tmp, caches */
    PLACE_WORKSPACE, /* also its git directories, for reading */
    PLACE_GIT,       /* writing inside the workspace's git directories */
    PLACE_OUTSIDE,
    PLACE_PROTECTED, /* writing a protected name; this and the next open only when named exactly */
    PLACE_SENSITIVE,
    PLACE_DENIED, /* by paths.deny or a rule; this and the next never open */
    PLACE_OWN,    /* Bailiff's files */
} Place;

typedef struct ProtectedPaths ProtectedPaths;
typedef struct WorkspaceScan WorkspaceScan;

typedef struct {
    const Host *host;
    const Config *config;
    const Config *workspace_config; /* or NULL */
    Workspace workspace;
    Strings system;          /* readable trees, as listed: they may be links, or be missing */
    Strings toolchains;      /* the same, for the owner's toolchains and git identity */
    Strings readable;        /* both of those, resolved */
    Strings devices;         /* usable by every command */
    Strings caches;          /* under the home directory; private, and lasting for the workspace */
    Strings allowed;         /* globs: paths.allow */
    Strings denied;          /* globs: paths.deny, and those of rules that deny a path */
    Strings unwritable;      /* globs: those of rules that deny only writing */
    Rules path_rules;        /* the rules about files, with their globs expanded */
    Strings sensitive;       /* globs */
    Strings libc_readable;   /* sensitive, but left readable inside a sandbox */
    Strings startup;         /* globs: sensitive for writing */
    Strings unsearched;      /* globs: left out of the name index */
    Strings own;             /* Bailiff's directories */
    Strings protected_names; /* protected in any directory, such as ".claude" */
    Strings protected_settings;        /* the same, as globs such as ".vscode" or ".github/hooks" */
    const NamePatterns *setting_names; /* their last components */
    const NamePatterns *dependency_folders;
    Strings protected_git; /* protected in any git directory, such as "hooks" */
    Strings shared_tmp;    /* files of the host's /tmp that the private one has a copy of */
    WorkspaceScan *scan;   /* what has been found in the workspace; copies share it */
    bool private_tmp;      /* false under a backend that has no private /tmp */
    bool remote;           /* the backend works on a copy of the workspace */
    bool plain_workspace;  /* no glob of `sensitive` or `startup` reaches into it */
    /* The owner's and the repository's: see places_git.h. */
    GitTokenFiles git_tokens;
} Places;

/* `workspace_config` may be NULL. The result borrows the host and both configs. */
Places *places_new(Arena *arena, const Host *host, const Workspace *workspace, const Config *config,
                   const Config *workspace_config) NEVER_NULL;

/* Takes in those of the rules that are about files. */
void places_add_rules(Arena *arena, Places *places, const Rules *rules);

/* The first rule with that action about this use of a resolved path, or NULL. */
const Rule *places_find_rule(const Places *places, const char *path, bool writing,
                             RuleAction action);

/* Those of the agent's linked worktree of this workspace that holds `path`, or NULL. */
Places *places_of_agent_worktree(Arena *arena, const Places *places, const char *path);

/* Expands a leading ~, ${WORKSPACE} or ${PROJECT_ROOT}, takes a relative path from the workspace,
 * and resolves links. places_expand_glob does the same for the part before the first wildcard. */
const char *places_expand(Arena *arena, const Places *places, const char *written);
const char *places_expand_glob(Arena *arena, const Places *places, const char *written);

/* The workspace's names, opened on the first call and then lent to every caller. */
const NameIndex *places_name_index(const Places *places, Error *error) MUST_CHECK;

/* The workspace's secret files, in the same way. */
const SecretFiles *places_secret_files(const Places *places, Error *error) MUST_CHECK;
SecretKinds *places_secret_kinds(const Places *places) NEVER_NULL;

/* The same for what protected.h finds. Without an index, it has only what git's settings name. */
const ProtectedPaths *places_protected(const Places *places) NEVER_NULL;

/* Makes the next call look at the workspace again, as is needed after a wait or a run. */
void places_rescan(const Places *places);

/* The same, unless it has only just looked. */
void places_rescan_if_old(const Places *places);

/* True when a relative path has a protected name in it, git's aside. It looks at no file. */
bool places_has_protected_name(const Places *places, const char *relative);

/* What a resolved path is, for reading or for writing. */
Place places_classify(const Places *places, const char *path, bool writing);

/* True for a resolved path that is a secret file, or would be one if it were made. It is one of the
 * reasons for PLACE_SENSITIVE. */
bool places_is_secret_file(const Places *places, const char *path);

/* True for .env or a/terraform.tfstate, not for .env.example, whatever is there. */
bool places_has_secret_name(const Places *places, const char *path);

/* True when the path is PLACE_SENSITIVE only because it is a git config that holds tokens. */
bool places_is_git_token_file(const Places *places, const char *path);

/* True when `held` covers the need. A protected or sensitive path is covered only by one that is
 * itself protected or sensitive, never by an ordinary tree around it. */
bool places_cover(const Places *places, const CapSet *held, const Capability *need);
