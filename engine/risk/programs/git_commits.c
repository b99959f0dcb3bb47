/* Which protected files a git command would change by bringing in a commit or by discarding work.
 * It is a forecast: the sandbox still refuses whatever it misses. */
#include "engine/base/file.h"
#include "engine/caps/protected_changes.h"
#include "engine/risk/call.h"

#include <string.h>
#include <strings.h>

enum { PATHSPEC_WORK = 1024 };

/* Each function below that takes one is false when it cannot tell. */
typedef struct {
    Call *call;
    Arena *arena; /* for this command only */
    const char *directory;
    GitRepository repository;
    const ProtectedFiles *protected_files;
    const char *head;
    GitChanges changes;
    Words pathspecs; /* if any, nothing else changes */
} Forecast;

/* The catalogue lists only the flags that bear on the level, so the words count too. */
static bool has_flag(const Forecast *forecast, const char *flags)
{
    const Strings names = strings_split(forecast->arena, flags, ' ');
    for (size_t i = 0; i < names.count; i++) {
        if (strings_contain(&forecast->call->given, names.items[i]) ||
            strings_contain(&forecast->call->part.canonical, names.items[i])) {
            return true;
        }
    }
    return false;
}

/* NULL when it is computed. */
static const char *literal(const ShellWord *word)
{
    return word->kind == WORD_LITERAL ? word->text : NULL;
}

static const char *operand(const Forecast *forecast, size_t index, const char *usual)
{
    const Words operands = forecast->call->operands;
    return index < operands.count ? literal(&operands.items[index]) : usual;
}

static const char *flag_value(const Forecast *forecast, const char *flags, const char *usual)
{
    const Strings names = strings_split(forecast->arena, flags, ' ');
    for (size_t i = 0; i < forecast->call->flag_values.count; i++) {
        const FlagValue *flag = &forecast->call->flag_values.items[i];
        usual = strings_contain(&names, flag->name) ? literal(flag->value) : usual;
    }
    return usual;
}

static bool is_on(const char *value)
{
    return value && strcasecmp(value, "false") != 0 && strcasecmp(value, "no") != 0 &&
           strcasecmp(value, "off") != 0 && !str_equal(value, "0");
}

static const char *setting(const Forecast *forecast, const char *key)
{
    return git_settings_get(&forecast->repository.settings, key);
}

static const char *resolve(Forecast *forecast, const char *revision)
{
    return git_resolve(&forecast->repository, revision);
}

static bool add_between(Forecast *forecast, const char *older, const char *newer)
{
    return git_changes_between(&forecast->repository, older, newer,
                               &forecast->protected_files->files, &forecast->changes);
}

static bool add_checkout(Forecast *forecast, const char *commit)
{
    return commit && add_between(forecast, forecast->head, commit);
}

static bool add_uncommitted(Forecast *forecast, bool is_forced)
{
    /* An earlier switch of the line has not happened yet. */
    GitRepository stored = forecast->repository;
    stored.head = NULL;
    return git_changes_uncommitted(&stored, &forecast->protected_files->files,
                                   &forecast->protected_files->directories, is_forced,
                                   &forecast->changes);
}

/* What one commit changed. */
static bool add_commit(Forecast *forecast, const char *id)
{
    const GitCommit commit = git_commit_read(&forecast->repository, id);
    bool is_known = commit.tree && (commit.parents.count || add_between(forecast, NULL, id));
    for (size_t i = 0; is_known && i < commit.parents.count; i++) {
        is_known = add_between(forecast, commit.parents.items[i], id);
    }
    return is_known;
}

static bool add_commits(Forecast *forecast, const Strings *ids)
{
    bool is_known = true;
    for (size_t i = 0; is_known && i < ids->count; i++) {
        is_known = add_commit(forecast, ids->items[i]);
    }
    return is_known;
}

static bool stashes_first(const Forecast *forecast, const char *key)
{
    return has_flag(forecast, "--autostash") ||
           (is_on(setting(forecast, key)) && !has_flag(forecast, "--no-autostash"));
}

static bool is_fetched(Forecast *forecast, const char *revision)
{
    return str_starts_with(revision, "refs/remotes/") || strstr(revision, "@{u") ||
           str_equal(revision, "FETCH_HEAD") ||
           resolve(forecast, str_format(forecast->arena, "refs/remotes/%s", revision));
}

/* Resolves a revision. If a fetch may yet move it, it is noted for after the run. */
static const char *resolve_target(Forecast *forecast, const char *revision, GitMove move)
{
    Job *job = forecast->call->job;
    const char *id = resolve(forecast, revision);
    const char *branch = forecast->repository.head;
    if (revision && forecast->head && is_fetched(forecast, revision)) {
        VECTOR_PUSH(job->arena, &job->analysis.git_targets,
                    (GitTarget){forecast->repository.workspace, forecast->call->part.canonical,
                                move,
                                stashes_first(forecast, move == GIT_REBASE ? "rebase.autostash"
                                                                           : "merge.autostash"),
                                branch ? str_copy(job->arena, branch) : NULL,
                                str_copy(job->arena, revision),
                                str_copy(job->arena, id ? id : forecast->head)});
    }
    return id;
}

/* A merge takes what the other side has changed, unless HEAD has the same already. */
static bool add_merge(Forecast *forecast, const char *revision)
{
    const char *theirs = resolve_target(forecast, revision, GIT_MERGE);
    const GitFilter *files = &forecast->protected_files->files;
    GitChanges different = {0};
    if (!theirs ||
        !git_changes_between(&forecast->repository, forecast->head, theirs, files, &different)) {
        return false;
    }
    GitDivergence divergence = {0};
    GitChanges incoming = {0};
    bool has_base = different.count &&
                    git_divergence(&forecast->repository, forecast->head, theirs, &divergence) &&
                    divergence.bases.count;
    for (size_t i = 0; has_base && i < divergence.bases.count; i++) {
        has_base = git_changes_between(&forecast->repository, divergence.bases.items[i], theirs,
                                       files, &incoming);
    }
    for (size_t i = 0; i < different.count; i++) {
        if (!has_base || git_changes_find(&incoming, different.items[i].path)) {
            VECTOR_PUSH(forecast->arena, &forecast->changes, different.items[i]);
        }
    }
    return !stashes_first(forecast, "merge.autostash") || add_uncommitted(forecast, false);
}

static bool is_linear(Forecast *forecast, const Strings *ids)
{
    for (size_t i = 0; i < ids->count; i++) {
        if (git_commit_read(&forecast->repository, ids->items[i]).parents.count > 1) {
            return false;
        }
    }
    return true;
}

/* A rebase checks out the new base, and makes each of the branch's own commits again. `may_rest`
 * says that it does nothing when the branch stands on that base already. */
static bool add_rebase(Forecast *forecast, const char *revision, const char *branch, bool may_rest)
{
    const char *upstream = resolve_target(forecast, revision, GIT_REBASE);
    const char *onto = resolve(forecast, flag_value(forecast, "--onto", revision));
    const char *tip = resolve(forecast, branch);
    GitDivergence divergence;
    if (!git_divergence(&forecast->repository, tip, upstream, &divergence) ||
        (stashes_first(forecast, "rebase.autostash") && !add_uncommitted(forecast, false))) {
        return false;
    }
    if (may_rest && str_equal(onto, upstream) && strings_contain(&divergence.bases, upstream) &&
        is_linear(forecast, &divergence.ours)) {
        return add_checkout(forecast, tip);
    }
    return add_checkout(forecast, onto) && add_commits(forecast, &divergence.ours);
}

/* The commits that a stopped rebase, cherry-pick or revert has yet to make. */
static bool add_todo(Forecast *forecast, const char *todo)
{
    static const char *const IDLE[] = {"exec", "x",     "break", "b", "drop",       "d",
                                       "noop", "label", "l",     "u", "update-ref", NULL};
    const Strings lines = strings_split(forecast->arena, todo, '\n');
    bool is_known = true;
    for (size_t i = 0; is_known && i < lines.count; i++) {
        const Strings words = strings_split(forecast->arena, lines.items[i], ' ');
        is_known = words.count < 2 || words.items[0][0] == '#' ||
                   str_index(IDLE, words.items[0]) >= 0 ||
                   (!str_equal(words.items[0], "reset") && !str_equal(words.items[0], "t") &&
                    add_commit(forecast, resolve(forecast, words.items[1])));
    }
    return is_known;
}

static bool is_resumed(const Forecast *forecast)
{
    return has_flag(forecast, "--abort --continue --skip");
}

/* The two files say where it started and what is left. A single step keeps neither. */
static bool add_resumed(Forecast *forecast, const char *start_file, const char *todo_file)
{
    GitRepository *repository = &forecast->repository;
    const char *start = git_state_file(repository, start_file);
    const char *todo = git_state_file(repository, todo_file);
    if (!has_flag(forecast, "--continue") &&
        !add_uncommitted(forecast, strings_contain(&forecast->call->command, "rebase"))) {
        return false;
    }
    if (has_flag(forecast, "--abort")) {
        return !start ||
               add_checkout(forecast, git_id_parse(forecast->arena, &repository->objects, start));
    }
    return !todo || add_todo(forecast, todo);
}

static bool forecast_merge(Forecast *forecast)
{
    if (is_resumed(forecast)) {
        return has_flag(forecast, "--continue") || add_uncommitted(forecast, false);
    }
    bool is_known = add_merge(forecast, operand(forecast, 0, "@{u}"));
    for (size_t i = 1; is_known && i < forecast->call->operands.count; i++) {
        is_known = add_merge(forecast, operand(forecast, i, NULL));
    }
    return is_known;
}

static bool forecast_rebase(Forecast *forecast)
{
    GitRepository *repository = &forecast->repository;
    if (is_resumed(forecast)) {
        const char *stash = git_id_parse(forecast->arena, &repository->objects,
                                         git_state_file(repository, "rebase-merge/autostash"));
        return !git_state_file(repository, "rebase-apply/next") &&
               add_resumed(forecast, "rebase-merge/orig-head", "rebase-merge/git-rebase-todo") &&
               (!stash || add_commit(forecast, stash));
    }
    /* Most of its flags make it do the work even so. */
    const bool is_plain = forecast->call->part.canonical.count ==
                          2 + forecast->call->operands.count + has_flag(forecast, "-q --quiet");
    return !has_flag(forecast, "--root") && add_rebase(forecast, operand(forecast, 0, "@{u}"),
                                                       operand(forecast, 1, "HEAD"), is_plain);
}

static bool pull_rebases(Forecast *forecast)
{
    const char *branch = git_head_branch(&forecast->repository);
    const char *choice =
        branch ? setting(forecast, str_format(forecast->arena, "branch.%s.rebase", branch)) : NULL;
    choice = choice ? choice : setting(forecast, "pull.rebase");
    const Strings *words = &forecast->call->part.words;
    for (size_t i = 0; i < words->count; i++) {
        if (str_starts_with(words->items[i], "--rebase=") ||
            str_starts_with(words->items[i], "pull.rebase=")) {
            choice = strchr(words->items[i], '=') + 1;
        }
    }
    return !has_flag(forecast, "--no-rebase --ff-only") &&
           (has_flag(forecast, "-r --rebase") || is_on(choice));
}

/* It goes by what was last fetched. A rebase is expected to find something new. */
static bool forecast_pull(Forecast *forecast)
{
    const char *revision = "@{u}";
    const size_t count = forecast->call->operands.count;
    if (count > 1) {
        const char *remote = operand(forecast, 0, NULL);
        const char *branch = operand(forecast, 1, NULL);
        if (count > 2 || !remote || !branch) {
            return false;
        }
        revision = str_equal(remote, ".")
                       ? branch
                       : str_format(forecast->arena, "refs/remotes/%s/%s", remote, branch);
    }
    return pull_rebases(forecast) ? add_rebase(forecast, revision, "HEAD", false)
                                  : add_merge(forecast, revision);
}

/* One commit, or FROM..TO. */
static bool add_picked(Forecast *forecast, const char *word)
{
    const char *dots = word ? strstr(word, "..") : NULL;
    if (!dots) {
        return add_commit(forecast, resolve(forecast, word));
    }
    const char *from = str_copy_n(forecast->arena, word, (size_t)(dots - word));
    GitDivergence divergence;
    return git_divergence(&forecast->repository, resolve(forecast, dots[2] ? dots + 2 : "HEAD"),
                          resolve(forecast, *from ? from : "HEAD"), &divergence) &&
           add_commits(forecast, &divergence.ours);
}

static bool forecast_pick(Forecast *forecast)
{
    if (is_resumed(forecast)) {
        return add_resumed(forecast, "sequencer/head", "sequencer/todo");
    }
    bool is_known = forecast->call->operands.count > 0;
    for (size_t i = 0; is_known && i < forecast->call->operands.count; i++) {
        is_known = add_picked(forecast, operand(forecast, i, NULL));
    }
    return is_known;
}

static bool forecast_reset(Forecast *forecast)
{
    return !has_flag(forecast, "--hard --merge --keep") ||
           (add_checkout(forecast,
                         resolve_target(forecast, operand(forecast, 0, "HEAD"), GIT_CHECKOUT)) &&
            (has_flag(forecast, "--keep") ||
             add_uncommitted(forecast, has_flag(forecast, "--hard"))));
}

/* A name that only a remote has stands for that remote's branch. */
static const char *branch_revision(Forecast *forecast, const char *name)
{
    if (!name || resolve(forecast, name)) {
        return name;
    }
    const Strings remotes =
        git_settings_subsections(forecast->arena, &forecast->repository.settings, "remote", "url");
    for (size_t i = 0; i < remotes.count; i++) {
        const char *ref = str_format(forecast->arena, "refs/remotes/%s/%s", remotes.items[i], name);
        if (resolve(forecast, ref)) {
            return ref;
        }
    }
    return NULL;
}

/* Later commands of the line start from there, as in `git switch main && git pull`. */
static void note_switch(Forecast *forecast, const char *name, const char *id)
{
    Job *job = forecast->call->job;
    const char *from = git_head_branch(&forecast->repository);
    from = from ? from : forecast->head;
    name = str_equal(name, "-") ? git_previous_branch(&forecast->repository) : name;
    const bool is_branch =
        name && resolve(forecast, str_format(forecast->arena, "refs/heads/%s", name));
    job->git_switch = (GitSwitch){forecast->repository.workspace.root,
                                  str_copy(job->arena, is_branch ? name : id),
                                  from ? str_copy(job->arena, from) : NULL};
}

static bool forecast_switch(Forecast *forecast)
{
    if (has_flag(forecast, "--orphan") && strings_contain(&forecast->call->command, "switch")) {
        return forecast->head && add_between(forecast, forecast->head, NULL);
    }
    if (has_flag(forecast, "-f --force --discard-changes") && !add_uncommitted(forecast, true)) {
        return false;
    }
    if (!forecast->call->operands.count) {
        return true;
    }
    const char *name = operand(forecast, 0, NULL);
    const char *id = resolve_target(forecast, branch_revision(forecast, name), GIT_CHECKOUT);
    if (id) {
        note_switch(forecast, name, id);
    }
    return add_checkout(forecast, id);
}

static bool add_restored(Forecast *forecast, const char *source, Words pathspecs)
{
    forecast->pathspecs = pathspecs;
    return add_checkout(forecast, resolve(forecast, source)) && add_uncommitted(forecast, true);
}

static bool forecast_checkout(Forecast *forecast)
{
    const Words operands = forecast->call->operands;
    const Strings *words = &forecast->call->part.words;
    const char *first = operand(forecast, 0, NULL);
    const bool only_paths = operands.count && words->count > operands.count &&
                            str_equal(words->items[words->count - operands.count - 1], "--");
    if (only_paths || (first && !branch_revision(forecast, first) &&
                       file_exists(path_join(forecast->arena, forecast->directory, first)))) {
        /* Where the repository cannot be read, restoring a file is no reason to ask. */
        return add_restored(forecast, "HEAD", operands) || !forecast->changes.count;
    }
    return operands.count > 1 ? add_restored(forecast, first, words_from(operands, 1))
                              : forecast_switch(forecast);
}

static bool forecast_restore(Forecast *forecast)
{
    const char *source = flag_value(forecast, "-s --source", "HEAD");
    return add_restored(forecast, source, forecast->call->operands) ||
           (str_equal(source, "HEAD") && !forecast->changes.count);
}

/* A stash's parents are its base, the index, and perhaps the untracked files. */
static bool forecast_stash(Forecast *forecast)
{
    const Strings *command = &forecast->call->command;
    const char *action = command->count > 2 ? command->items[2] : "push";
    const bool branches = str_equal(action, "branch");
    if (str_equal(action, "push") || str_equal(action, "save")) {
        forecast->pathspecs = str_equal(action, "push") ? forecast->call->operands : (Words){0};
        return add_uncommitted(forecast, false) || !forecast->changes.count;
    }
    if (!branches && !str_equal(action, "pop") && !str_equal(action, "apply")) {
        return true;
    }
    const char *name = operand(forecast, branches ? 1 : 0, "refs/stash");
    int64_t number = 0;
    if (name && str_to_number(name, &number)) {
        name = str_format(forecast->arena, "stash@{%s}", name);
    }
    const char *id = resolve(forecast, name);
    const Strings parents = git_commit_read(&forecast->repository, id).parents;
    if (!parents.count) { /* the line may be about to make it, and has asked for that */
        return str_equal(name, "refs/stash");
    }
    return add_between(forecast, parents.items[0], id) &&
           (parents.count < 3 || add_between(forecast, NULL, parents.items[2])) &&
           (!branches || add_checkout(forecast, parents.items[0]));
}

/* A pattern is taken to match everything. */
static bool is_in_pathspecs(const Forecast *forecast, const char *file)
{
    AUTO_ARENA Arena *arena = arena_child(forecast->arena);
    const char *path = path_join(arena, forecast->repository.workspace.root, file);
    for (size_t i = 0; i < forecast->pathspecs.count; i++) {
        const char *text = literal(&forecast->pathspecs.items[i]);
        if (!text || *text == ':' || path_has_glob(text) ||
            !git_objects_spend(&forecast->repository.objects, PATHSPEC_WORK) ||
            path_within(path_resolve_entry(arena, path_join(arena, forecast->directory, text)),
                        path)) {
            return true;
        }
    }
    return !forecast->pathspecs.count;
}

static bool run_forecast(Call *call, const Workspace *found, const char *directory,
                         bool (*make)(Forecast *forecast))
{
    Job *job = call->job;
    AUTO_ARENA Arena *arena = arena_child(job->arena);
    Forecast forecast = {.call = call,
                         .arena = arena,
                         .directory = directory,
                         .repository =
                             git_repository_open(arena, job->places->host, found, &job->git_work),
                         .protected_files = protected_files_new(arena, job->places, found->root)};
    if (str_equal(job->git_switch.root, found->root)) {
        forecast.repository.head = job->git_switch.head;
        forecast.repository.previous = job->git_switch.previous;
    }
    forecast.head = resolve(&forecast, "HEAD");
    const bool is_known =
        has_flag(&forecast, "--quit --edit-todo --show-current-patch") || make(&forecast);
    for (size_t i = 0; i < forecast.changes.count; i++) {
        const char *file = forecast.changes.items[i].path;
        const char *grant = is_in_pathspecs(&forecast, file)
                                ? protected_files_grant(arena, forecast.protected_files, file)
                                : NULL;
        if (grant) {
            call_need(call, CAP_WRITE, str_copy(job->arena, grant));
        }
    }
    return is_known;
}

bool judge_git_commits(Call *call, const Workspace *found, const char *directory)
{
    static const struct {
        const char *name;
        bool (*make)(Forecast *forecast);
    } SUBCOMMANDS[] = {
        {"switch", forecast_switch},    {"checkout", forecast_checkout},
        {"restore", forecast_restore},  {"reset", forecast_reset},
        {"merge", forecast_merge},      {"pull", forecast_pull},
        {"rebase", forecast_rebase},    {"revert", forecast_pick},
        {"cherry-pick", forecast_pick}, {"stash", forecast_stash},
    };
    for (size_t i = 0; call->command.count > 1 && i < COUNT_OF(SUBCOMMANDS); i++) {
        if (str_equal(call->command.items[1], SUBCOMMANDS[i].name)) {
            return run_forecast(call, found, directory, SUBCOMMANDS[i].make);
        }
    }
    return true;
}
