#include "engine/pipeline/execute/unfinished_git.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/caps/protected_changes.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const GitTarget *target;
    GitRepository repository;
    const char *fetched; /* the commit that the target names now */
    Strings files;       /* that are not as they should be */
    Strings grants;
    Strings steps;
} Repair;

/* Only then has git checked that the files which it wrote held no work of the owner's. */
static bool began_writing(const char *output)
{
    return strstr(output, "unable to unlink") || strstr(output, "unable to create file") ||
           strstr(output, "unable to create symlink") || strstr(output, "cannot create directory");
}

/* git stopped before it moved HEAD, and will not run again over the files that it wrote. */
static void add_cleanup(Repair *repair, bool is_fast_forward)
{
    static const char LIST[] = "git diff -z --name-only --no-renames";
    static const char STAGE[] = "git update-index -z --add --remove --stdin";
    Arena *arena = repair->arena;
    const GitTarget *target = repair->target;
    if (target->move == GIT_MERGE && !is_fast_forward) {
        /* A failed merge puts the tracked files back by itself. */
        strings_pushf(arena, &repair->steps,
                      "%s --diff-filter=A HEAD...%.12s | xargs -0r git --literal-pathspecs clean "
                      "-fq --",
                      LIST, repair->fetched);
    } else if (target->move != GIT_CHECKOUT) {
        strings_pushf(arena, &repair->steps, "%s HEAD %.12s | %s", LIST, repair->fetched, STAGE);
    }
    if (target->move == GIT_REBASE) {
        strings_push(arena, &repair->steps,
                     target->stashes_first ? "git stash" : "git reset --merge");
    }
}

static void add_removal_of_asides(Repair *repair, const char *grant, const Strings *notes)
{
    Arena *arena = repair->arena;
    const char *said = strings_join(arena, notes, "\n");
    const char *parent = path_parent(arena, grant);
    const char *start = str_format(arena, "%s.blocked-", path_name(grant));
    Strings names = {0};
    Error unlisted;
    const bool is_listed = directory_list(arena, parent, &names, &unlisted);
    for (size_t i = 0; is_listed && i < names.count; i++) {
        if (str_starts_with(names.items[i], start) && strstr(said, names.items[i])) {
            strings_pushf(arena, &repair->steps, "rm -r %s",
                          escape_shell_word(arena, path_join(arena, parent, names.items[i])));
        }
    }
}

/* git moved HEAD all the same. False when the file is as HEAD has it. */
static bool add_file_step(Repair *repair, const GitChange *change, const GitChanges *uncommitted)
{
    Arena *arena = repair->arena;
    const char *path = path_join(arena, repair->target->repository.root, change->path);
    if (change->new_id ? !git_changes_find(uncommitted, change->path) : !file_exists(path)) {
        return false;
    }
    strings_pushf(arena, &repair->steps,
                  change->new_id ? "git --literal-pathspecs checkout HEAD -- %s" : "rm -- %s",
                  escape_shell_word(arena, change->path));
    return true;
}

static const char *worded(Repair *repair, const Host *host)
{
    Arena *arena = repair->arena;
    const char *root = repair->target->repository.root;
    Text line = text_new(arena);
    text_addf(&line,
              "git fetched a change to the protected file %s%s, and could not make it; "
              "finish with: bailiff run",
              escape_shell_word(arena, repair->files.items[0]),
              repair->files.count > 1 ? " and others" : "");
    for (size_t i = 0; i < repair->grants.count; i++) {
        text_addf(&line, " --write %s", escape_shell_word(arena, repair->grants.items[i]));
    }
    const char *steps = strings_join(arena, &repair->steps, " && ");
    if (!str_equal(host->cwd, root)) {
        steps = str_format(arena, "cd %s && %s", escape_shell_word(arena, root), steps);
    }
    text_addf(&line, " -c %s", escape_shell_word(arena, steps));
    return text_string(&line);
}

static const char *note_for(Repair *repair, const Plan *plan, const char *output,
                            const Strings *notes)
{
    Arena *arena = repair->arena;
    GitRepository *repository = &repair->repository;
    const ProtectedFiles *files =
        protected_files_new(arena, plan->places, repository->workspace.root);
    const char *head = git_resolve(repository, "HEAD");
    GitChanges fetched = {0};
    GitChanges uncommitted = {0};
    GitDivergence divergence;
    if (!git_changes_between(repository, repair->target->id, repair->fetched, &files->files,
                             &fetched) ||
        !fetched.count || !git_divergence(repository, head, repair->fetched, &divergence)) {
        return NULL;
    }
    const bool has_arrived = strings_contain(&divergence.bases, repair->fetched);
    if (has_arrived ? !git_changes_uncommitted(repository, &files->files, &files->directories,
                                               false, &uncommitted)
                    : !began_writing(output)) {
        return NULL;
    }
    for (size_t i = 0; i < fetched.count; i++) {
        const GitChange *change = &fetched.items[i];
        const char *grant = protected_files_grant(arena, files, change->path);
        if (grant && !capset_has(&plan->capabilities.access, CAP_WRITE, grant) &&
            (!has_arrived || add_file_step(repair, change, &uncommitted))) {
            strings_push(arena, &repair->files, change->path);
            strings_push_unique(arena, &repair->grants, grant);
        }
    }
    for (size_t i = 0; i < repair->grants.count; i++) {
        add_removal_of_asides(repair, repair->grants.items[i], notes);
    }
    if (!has_arrived) {
        add_cleanup(repair, !divergence.ours.count);
        strings_push(arena, &repair->steps, escape_shell_words(arena, &repair->target->command));
    }
    return repair->files.count ? worded(repair, plan->places->host) : NULL;
}

const char *unfinished_git_note(Arena *arena, const Plan *plan, const char *output,
                                const Strings *notes)
{
    size_t spent = 0;
    for (size_t i = 0; i < plan->analysis.git_targets.count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        const GitTarget *target = &plan->analysis.git_targets.items[i];
        Repair repair = {.arena = scratch,
                         .target = target,
                         .repository = git_repository_open(scratch, plan->places->host,
                                                           &target->repository, &spent)};
        repair.repository.head = target->branch;
        repair.fetched = git_resolve(&repair.repository, target->revision);
        repair.repository.head = NULL;
        const char *note = repair.fetched && !str_equal(repair.fetched, target->id)
                               ? note_for(&repair, plan, output, notes)
                               : NULL;
        if (note) {
            return str_copy(arena, note);
        }
    }
    return NULL;
}
