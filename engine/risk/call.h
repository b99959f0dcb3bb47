/* One command while it is being judged, and what the analyser's files share. Private to
 * engine/risk. A Job is one line; each command in it is a Call, which ends as a Part. */
#pragma once

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/risk/catalogue/catalogue.h"
#include "engine/workspace/git_config.h"

enum { RESOLVED_SLOTS = 64 };

typedef struct {
    const char *written;
    const char *resolved;
} ResolvedPath;

/* Where some text may have come from. */
typedef struct {
    bool download;
    bool secret;
} Taint;

typedef struct {
    const char *path;
    Taint taint;
} TaintedFile;

/* A git command of the line, in one of the directories that it may run in. */
typedef struct {
    Strings command;
    Strings given;
    const char *directory;
    bool directory_unknown;
} GitUse;

/* The last switch of branches in the line. See GitRepository. */
typedef struct {
    const char *root;
    const char *head;
    const char *previous;
} GitSwitch;

typedef struct {
    Arena *arena;
    const Analyser *analyser;
    const Places *places;
    Analysis analysis;
    size_t nested_budget;        /* for nested text and words, so that the work stays linear */
    size_t guess_budget;         /* the same for guesses, which stop when it runs out */
    size_t runner_budget;        /* and for the commands that a runner may start */
    size_t runner_depth;         /* how many runners lie around this job's line */
    const char *wipe;            /* the reason of the first wipe in it, or NULL */
    size_t names_budget;         /* directory entries that globs may still be compared with */
    VECTOR(TaintedFile) tainted; /* what the line has written so far */
    bool holds_connection;       /* the shell keeps /dev/tcp open for later commands */
    bool has_changed_files;      /* so a directory may hold other names than it does now */
    bool has_written;            /* the same, by more than removing */
    VECTOR(GitUse) git_uses;     /* this and the next three are for credentials.h */
    Strings remotes;
    CapSet settings;
    const char *objection;
    bool reads_git_copy; /* a part reads git's settings, expecting them without their tokens */
    GitSwitch git_switch;
    size_t git_work; /* see git_objects.h */
    ResolvedPath resolved[RESOLVED_SLOTS];
} Job;

/* What a command inherits from the line and from its wrappers. */
typedef struct {
    Strings directories;
    bool directory_unknown;
    ShellAssignments assignments;
    ShellAssignments unexported; /* for eval */
    bool variables_unknown;
    Strings wrappers;
    Invocations invocations;
    Strings circumstances;
    const ShellWord *input_text; /* a here-document on stdin, or NULL */
    const ShellCommand *feeder;  /* the one command that pipes into it, or NULL */
    Taint input;
    Taint substituted;
    bool exact_only; /* no wildcard grant may stand for it */
    bool altered;
    Span span;
    size_t depth;
} Scope;

/* Words that belong to someone else. */
typedef struct {
    const ShellWord *items;
    size_t count;
} Words;

/* A command or shell text that the call starts. */
typedef struct {
    const char *text; /* NULL for a command */
    Words words;      /* the command, or the text's $0, $1, ... */
} Nested;

typedef struct {
    const char *path;
    bool removed; /* with all that it holds; otherwise only written */
} Target;

typedef struct {
    const char *name; /* in full, as the entry has it */
    const ShellWord *value;
} FlagValue;

typedef struct {
    Role role;
    ShellWord word;
} ServerWord;

typedef struct {
    Job *job;
    Scope scope;
    Part part;
    Strings command;                 /* the program's name and its subcommands */
    Strings given;                   /* flags by their full names, and operands */
    VECTOR(FlagValue) flag_values;   /* also of the flags before a subcommand */
    Words operands;                  /* those after its subcommands */
    const ImpliedNeeds *bundle;      /* or NULL */
    const Server *server;            /* of a client, or NULL */
    VECTOR(ServerWord) server_words; /* those that say where that is */
    const char *loopback;            /* the last host, if it is that and still lacks its port */
    VECTOR(Target) targets;
    VECTOR(Nested) nested;
    /* What it may start, as far as can be told. A guess counts only when it is Dangerous. */
    VECTOR(Nested) guesses;
    Strings fetched_names; /* the last components of its URLs */
    Strings git_writes;
    const char *git_remote;          /* the URL or path that a clone takes its name from */
    Strings git_urls;                /* of the remotes that it reaches over the network */
    const GitSettings *git_settings; /* NULL until they are needed */
    bool creates_repository;
    const ShellWord *destination; /* of a copy or a move */
    const char *placeholder;      /* what xargs replaces */
    bool reads_secret;
    bool reads_download;
    bool has_code;     /* it was given its code, so stdin is data */
    bool stands_alone; /* it stays a part beside what it starts */
    bool is_builtin;
    bool runs_module;
    bool is_runner;    /* its words may hold another command */
    bool only_informs; /* --help and its like */
    bool writes_outside;
    bool removes;
} Call;

/* ---- call.c ---- */

Call call_new(Job *job, const Scope *scope);

/* Lifts the level. The first reason at the highest level stands. */
void call_raise(Call *call, RiskLevel level, const char *reason);
void call_runs_code(Call *call, RiskLevel level, const char *reason);
void call_wipes(Call *call, const char *reason);
void call_block(Call *call, const char *reason);

/* Appends to the part's `canonical`. */
void call_add_word(Call *call, const ShellWord *word);
void call_need(Call *call, CapKind kind, const char *value);

/* Adds the call's part, and those of whatever it starts. Returns what its output may hold. */
Taint call_finish(Call *call);

/* ---- assignments.c ---- */

void judge_assignments(Call *call);

/* ---- taint.c ---- */

/* Notes that the call reads a resolved path, which the line may have filled. */
void taint_read(Call *call, Role role, const char *path);

/* The same for a whole tree, which may hold sensitive files. */
void taint_read_tree(Call *call, const char *path);

/* Remembers that the files which the call names as written may hold this. */
void taint_targets(const Call *call, Taint taint);

/* Remembers what the call writes, and returns what its output may hold. */
Taint taint_spread(Call *call);

/* ---- guess.c ---- */

/* What the call probably gets on stdin, from a here-document, an echo or a printf. Or NULL. */
const char *guess_input(Call *call);

/* The same with a here-document of any length, for a search that takes linear time. */
const char *guess_whole_input(Call *call);
void guess_text(Call *call, const char *text);

/* The command in NAME=COMMAND or NAME=!COMMAND, or else the whole word. */
void guess_setting(Call *call, const ShellWord *word);

/* For a command whose name is computed. */
void guess_program(Call *call, Words words);

/* What env makes of the string of -S, followed by the words after it. */
void guess_split_string(Call *call, const ShellWord *string, Words rest);

/* The command that xargs builds from its likely input. */
void guess_xargs(Call *call, Words command);

/* ---- runner.c ---- */

/* `words` are all of the call's, from its program on. */
void judge_runner(Call *call, Words words);

/* ---- word.c ---- */

Words words_from(Words words, size_t first);
bool word_is(const ShellWord *word, const char *text);

/* True when it is not literal, and could start with a dash or split into a word that does. */
bool word_could_be_flag(const ShellWord *word);

/* What follows the first `offset` bytes, which must be certain. */
const ShellWord *word_after(Arena *arena, const ShellWord *word, size_t offset);

/* `prefix`, then text that is known only at run time. `shown` stands for the whole. */
ShellWord word_computed(Arena *arena, const char *prefix, const char *shown);

/* ---- analysis.c ---- */

/* Adds the parts of shell text. `parameters` are its $0, $1, ... */
Taint judge_text(Job *job, const Scope *scope, const char *text, Words parameters);

/* True when the host has the variable, and a command gets it only by asking. */
bool job_withholds(const Job *job, const char *name);

/* ---- program.c ---- */

/* Judges a program and its arguments, of which there is at least the first. */
void judge_program(Call *call, Words words);

/* ---- roles.c ---- */

/* `rest` starts at the word. Only roles from ROLE_MODULE on look further. */
void judge_role(Call *call, Role role, Words rest);
void judge_word(Call *call, Role role, const ShellWord *word);

/* A file that it runs. */
void judge_code_file(Call *call, const ShellWord *word);

/* For code, or a program's name, that is not literal. `reason` applies unless it was downloaded. */
void judge_computed_code(Call *call, const char *reason);
void judge_input(Call *call, Input input);
void judge_redirect(Call *call, const ShellRedirect *redirect);

/* ---- paths.c ---- */

/* path_resolve, remembered for the line. */
const char *job_resolve(Job *job, const char *absolute);

/* In all of these, `role` is one of those for local files. */
bool role_writes(Role role);
const char *role_reason(Role role);
void judge_path(Call *call, Role role, const ShellWord *word);
void judge_resolved_path(Call *call, Role role, const char *path);
/* For the secret files that an absolute glob matches, or that its removal takes along. */
void judge_secret_files(Call *call, Role role, const char *glob);
void judge_whole_removal(Call *call, const char *path);
void judge_sensitive(Call *call, Role role, const char *path);
void judge_destination(Call *call, Words sources);
void judge_directory_change(Call *call, const ShellWord *word);

/* A program that works on its directory needs it, when that is outside the workspace. */
void judge_working_directory(Call *call);

/* ---- protected_files.c ---- */

/* For a removal or move of what an absolute glob matches. */
void judge_protected_files(Call *call, const char *glob);

/* ---- patterns.c ---- */

/* A glob, or a word with a computed piece, that starts in the directory `base`. */
void judge_pattern(Call *call, Role role, const ShellWord *word, const char *base);

/* A word that starts with a computed piece. */
void judge_unknown_path(Call *call, Role role, const ShellWord *word);

/* Appends the paths that a glob names from `base`, as far as the budget for names goes. */
void glob_list(Job *job, const char *base, const char *pattern, Strings *paths);

/* False when no name that the glob can match starts with a dash. */
bool glob_could_be_flag(Call *call, const ShellWord *word);

/* ---- removals.c ---- */

void removals_note(Call *call, const ShellWord *word);

/* For a call whose words are all judged. */
void removals_finish(Call *call);

/* ---- glob_targets.c ---- */

/* Appends the guarded paths that `glob`, relative to the resolved `directory`, could name. */
void glob_targets(const Call *call, const char *directory, const char *glob, Role role,
                  Strings *reached);

/* ---- hosts.c ---- */

void judge_host_name(Call *call, const char *host);
void judge_url(Call *call, const ShellWord *word, const char *default_scheme);
void judge_port(Call *call, const ShellWord *word);

/* The usual port of a URL's scheme, or NULL. */
const char *scheme_port(const char *scheme);

/* True for scheme://... and [user@]host:path. */
bool word_is_remote(const ShellWord *word);

/* ---- server.c ---- */

/* For a client whose words are all judged. */
void judge_server(Call *call);

/* The port that its words have given so far, or else `usual`. */
const char *server_port(const Call *call, const char *usual);

/* ---- programs with a language inside ---- */

void judge_find(Call *call, Words arguments);
void judge_sed(Call *call, const char *script);
void judge_sql(Call *call, const char *text);
void judge_awk(Call *call, const char *program);
void judge_xargs(Call *call, Words command);

/* ---- git.c ---- */

void judge_git_word(Call *call, Role role, const ShellWord *word);
void judge_git_repository(Call *call);

/* The repository that git would find. Without one, its git fields are NULL. */
Workspace git_repository_at(Job *job, const char *directory);
Workspace git_repository_of(const Call *call);

/* Notes that the call runs this git command, whose hooks matter if the line gets credentials. */
void git_note_use(Call *call, Strings command);

/* ---- git_history.c ---- */

void judge_git_history(Call *call);

/* ---- git_commits.c ---- */

/* Needs the protected paths that the call would change. False when it may change any. */
bool judge_git_commits(Call *call, const Workspace *found, const char *directory);

/* ---- git_files.c ---- */

void judge_git_add(Call *call, const char *directory);
void judge_git_files(Call *call, const Workspace *found, const char *directory);

/* ---- blocked.c ---- */

void judge_blocked(Call *call);
