/* How risky a command is, and what access it needs. Analysis may look at file names and links, and
 * never runs anything. Results live in the arena passed to analyse_*. */
#pragma once

#include "engine/caps/places.h"
#include "engine/shell/shell.h"

/* In rising order: a line takes its highest part. */
typedef enum { RISK_SAFE, RISK_CAUTION, RISK_UNKNOWN, RISK_DANGEROUS } RiskLevel;

extern const char *const RISK_NAMES[];

typedef VECTOR(Strings) Invocations;

/* One command of the line, with its wrappers seen through. */
typedef struct {
    /* The catalogue's name for it ("python" for .venv/bin/python3), else the word as written. NULL
     * when the name is computed or the line does not parse; "" for a bare redirection. */
    const char *program;
    Strings words; /* from the program's word on, resolved where possible */
    /* `program`, then the arguments without the options that precede a subcommand: `git -C x push`
     * gives git, push. Rules match this as well as `words`. */
    Strings canonical;
    /* How many leading words of `canonical` are certainly what they read: not computed, not a
     * glob, and not supplied by xargs or find. */
    size_t certain_words;
    /* The start of `canonical` that a wildcard grant keeps: git, commit. Empty when no wildcard
     * may stand for this part. */
    Strings stem;
    Strings wrappers; /* the programs seen through, outermost first */
    /* The `canonical` of each wrapper, outermost first: uv, run, pytest, -q. A program that runs
     * a module counts as one: python, -m, pip, install, x. */
    Invocations invocations;
    /* All else that changes what it does, for a grant of the exact words: its directory,
     * assignments, redirections, and any code that it is given on stdin. */
    Strings circumstances;
    Span span; /* in the line as given */

    RiskLevel level;
    const char *reason;  /* plain words that follow the program's name: "only reads" */
    const char *blocked; /* why it may never run, or NULL */
    /* Every path (resolved), host and withheld variable that it names or implies. A git command
     * that writes needs CAP_WRITE on the git directories, and on each protected name. */
    CapSet needs;
    CapSet credentials; /* those of its needs that sign in to a remote */
    /* When the line gets credentials, the remotes that they are for. A grant is tied to them. */
    Strings remotes;
    bool reads_computed_path;
    bool writes_workspace; /* it may write files there that it does not name */
    bool runs_code;        /* it runs supplied or project code, or is unknown */
    bool uses_packages;    /* it is a package manager */
    /* An assignment, git -c or the like changes what runs: its name does not say what it does. */
    bool altered;
} Part;

/* A word that names something to remove. */
typedef struct {
    const char *path;  /* absolute, but neither normalised nor resolved */
    const char *glob;  /* absolute, or NULL. `path` stands only when nothing matches */
    bool after_writes; /* an earlier command of the line may write to it */
} Removal;

typedef enum { GIT_CHECKOUT, GIT_MERGE, GIT_REBASE } GitMove;

/* A commit that a git command brings in, by a name that a fetch may move. */
typedef struct {
    Workspace repository;
    Strings command;
    GitMove move;
    bool stashes_first;
    const char *branch; /* that the line switches to before, or NULL */
    const char *revision;
    const char *id; /* that it was judged by; HEAD's if it was never fetched */
} GitTarget;

typedef struct {
    bool parsed;
    const char *refusal; /* why it is too large or too deep to judge, or NULL */
    bool plain;          /* no redirection, substitution, assignment or wrapper */
    RiskLevel level;
    VECTOR(Part) parts; /* at least one, unless the line holds no command */
    CapSet credentials; /* of all its parts */
    CapSet settings;    /* those of them that lie among secrets without being one: known_hosts */
    const char *notice; /* for the requester: why the line gets no credentials. Or NULL */
    VECTOR(Removal) removals;
    bool removes_unknown; /* it also removes files whose names are computed */
    VECTOR(GitTarget) git_targets;
} Analysis;

/* The built-in catalogue and the owner's additions. It caches, so it is not for two threads. */
typedef struct Catalogue Catalogue;

/* Lives in `arena`. Fails when the owner's catalogue.yaml is broken. */
Catalogue *catalogue_open(Arena *arena, const Host *host, Error *error) MUST_CHECK;

typedef struct {
    Catalogue *catalogue;
    const Places *places; /* its host gives the directory and the environment */
    const Config *config;
    const char *workspace_cache; /* where its runs keep what they download, or NULL */
} Analyser;

Analysis analyse_line(Arena *arena, const Analyser *analyser, const char *line);

/* An argv that no shell will read. Spans refer to escape_shell_words() of it. */
Analysis analyse_argv(Arena *arena, const Analyser *analyser, const Strings *argv);

/* The same where the caller has bounded the words, which quoting may take past 1 MiB. */
Analysis analyse_long_argv(Arena *arena, const Analyser *analyser, const Strings *argv,
                           size_t most_bytes);

/* A line with its positional parameters, from $0 on. */
Analysis analyse_script(Arena *arena, const Analyser *analyser, const char *script,
                        const Strings *parameters);
