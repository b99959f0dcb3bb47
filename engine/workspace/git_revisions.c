#include "engine/workspace/git_revisions.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_FILE = 32 * 1024 * 1024,
    SHA1_SIZE = 20,
    SHA256_SIZE = 32,
    DEEPEST_REFERENCE = 5,
    MOST_PARENTS = 64,
    MOST_COMMITS = 4096,
    DECIMAL = 10,
    SEARCH_DISCOUNT = 16, /* searching text is that much less work than reading it */
};

GitRepository git_repository_open(Arena *arena, const Host *host, const Workspace *workspace,
                                  size_t *spent)
{
    const GitSettings settings = git_config_read_effective(arena, host, workspace);
    const bool is_long =
        str_equal(git_settings_get(&settings, "extensions.objectformat"), "sha256");
    return (GitRepository){.arena = arena,
                           .workspace = *workspace,
                           .settings = settings,
                           .objects = git_objects_open(arena, workspace->git_common,
                                                       is_long ? SHA256_SIZE : SHA1_SIZE, spent)};
}

static const char *read_file(GitRepository *repository, const char *directory, const char *name)
{
    Text text = text_new(repository->arena);
    Error missing;
    const bool is_read = git_objects_spend(&repository->objects, 1) && !strstr(name, "..") &&
                         file_read(str_format(repository->arena, "%s/%s", directory, name),
                                   LARGEST_FILE, &text, &missing);
    return git_objects_spend(&repository->objects, text.length) && is_read ? text_string(&text)
                                                                           : NULL;
}

const char *git_state_file(GitRepository *repository, const char *name)
{
    return read_file(repository, repository->workspace.git_directory, name);
}

static const char *packed_ref(GitRepository *repository, const char *name)
{
    Text *packed = &repository->packed_refs;
    if (!packed->arena) {
        const char *text = read_file(repository, repository->workspace.git_common, "packed-refs");
        *packed = text_new(repository->arena);
        text_add(packed, text ? text : "");
    }
    const size_t digits = 2 * repository->objects.hash_size;
    const char *text = text_string(packed);
    const char *found = git_objects_spend(&repository->objects, packed->length / SEARCH_DISCOUNT)
                            ? strstr(text, str_format(repository->arena, " %s\n", name))
                            : NULL;
    return found && (size_t)(found - text) >= digits ? found - digits : NULL;
}

static const char *read_ref(GitRepository *repository, const char *name)
{
    Arena *arena = repository->arena;
    for (int depth = 0; depth < DEEPEST_REFERENCE; depth++) {
        const char *text = str_starts_with(name, "refs/")
                               ? read_file(repository, repository->workspace.git_common, name)
                               : git_state_file(repository, name);
        if (!text || !str_starts_with(text, "ref:")) {
            return git_id_parse(arena, &repository->objects,
                                text ? text : packed_ref(repository, name));
        }
        name = str_trim(arena, text + strlen("ref:"));
    }
    return NULL;
}

/* The ref that a short name stands for, in the order of gitrevisions(7). */
static const char *full_name(GitRepository *repository, const char *name)
{
    static const char *const FORMS[][2] = {{"", ""},
                                           {"refs/", ""},
                                           {"refs/tags/", ""},
                                           {"refs/heads/", ""},
                                           {"refs/remotes/", ""},
                                           {"refs/remotes/", "/HEAD"}};
    const bool may_be_full = str_starts_with(name, "refs/") || str_ends_with(name, "HEAD");
    for (size_t i = may_be_full ? 0 : 1; i < COUNT_OF(FORMS); i++) {
        const char *full = str_format(repository->arena, "%s%s%s", FORMS[i][0], name, FORMS[i][1]);
        if (read_ref(repository, full)) {
            return full;
        }
    }
    return NULL;
}

const char *git_head_branch(GitRepository *repository)
{
    return repository->head ? repository->head
                            : git_current_branch(repository->arena, &repository->workspace);
}

const char *git_previous_branch(GitRepository *repository)
{
    static const char MOVE[] = "\tcheckout: moving from ";
    if (repository->previous) {
        return repository->previous;
    }
    const char *last = NULL;
    const char *log = git_state_file(repository, "logs/HEAD");
    for (const char *at = log ? strstr(log, MOVE) : NULL; at; at = strstr(last, MOVE)) {
        last = at + strlen(MOVE);
    }
    return last ? str_copy_n(repository->arena, last, strcspn(last, " \n")) : NULL;
}

static const char *read_upstream(GitRepository *repository, const char *branch)
{
    Arena *arena = repository->arena;
    const GitSettings *settings = &repository->settings;
    const char *remote = git_settings_get(settings, str_format(arena, "branch.%s.remote", branch));
    const char *merge = git_settings_get(settings, str_format(arena, "branch.%s.merge", branch));
    if (!remote || !merge || !str_starts_with(merge, "refs/heads/")) {
        return NULL;
    }
    return read_ref(repository, str_equal(remote, ".")
                                    ? merge
                                    : str_format(arena, "refs/remotes/%s/%s", remote,
                                                 merge + strlen("refs/heads/")));
}

/* A line of a reflog starts with the old id and the new one. */
static const char *read_reflog(GitRepository *repository, const char *name, int64_t back)
{
    Arena *arena = repository->arena;
    const char *full = full_name(repository, name);
    const Workspace *workspace = &repository->workspace;
    const char *log =
        full ? read_file(repository,
                         str_equal(full, "HEAD") ? workspace->git_directory : workspace->git_common,
                         str_format(arena, "logs/%s", full))
             : NULL;
    const char *line = log ? log + strlen(log) : NULL;
    for (; line && back >= 0; back--) {
        if (line == log) {
            return NULL;
        }
        for (line--; line > log && line[-1] != '\n'; line--) {
        }
    }
    const char *space = line ? strchr(line, ' ') : NULL;
    return space ? git_id_parse(arena, &repository->objects, space + 1) : NULL;
}

static const char *resolve_name(GitRepository *repository, const char *name)
{
    Arena *arena = repository->arena;
    const char *brace = strstr(name, "@{");
    if (str_equal(name, "-") || str_equal(name, "@{-1}")) {
        name = git_previous_branch(repository);
    } else if (str_equal(name, "@") || str_equal(name, "HEAD")) {
        name = repository->head ? repository->head : "HEAD";
    } else if (brace && str_ends_with(brace, "}")) {
        const char *inside = str_copy_n(arena, brace + 2, strlen(brace + 2) - 1);
        const char *ref = str_copy_n(arena, name, (size_t)(brace - name));
        int64_t back = 0;
        if (str_to_number(inside, &back)) {
            return read_reflog(repository, ref, back);
        }
        ref = *ref && !str_equal(ref, "HEAD") ? ref : git_head_branch(repository);
        return ref && (str_equal(inside, "u") || str_equal(inside, "upstream"))
                   ? read_upstream(repository, ref)
                   : NULL;
    }
    if (!name) {
        return NULL;
    }
    const char *full = full_name(repository, name);
    return full ? read_ref(repository, full) : git_object_find(arena, &repository->objects, name);
}

/* Follows annotated tags. */
static const char *peel(GitRepository *repository, const char *id)
{
    for (int depth = 0; depth < DEEPEST_REFERENCE; depth++) {
        AUTO_ARENA Arena *scratch = arena_child(repository->arena);
        const GitObject object = git_object_read(scratch, &repository->objects, id);
        if (object.type != GIT_TAG || !str_starts_with(object.bytes, "object ")) {
            return object.type == GIT_COMMIT ? id : NULL;
        }
        id =
            git_id_parse(repository->arena, &repository->objects, object.bytes + strlen("object "));
    }
    return NULL;
}

GitCommit git_commit_read(GitRepository *repository, const char *id)
{
    Arena *arena = repository->arena;
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const GitObjects *objects = &repository->objects;
    const GitObject object = git_object_read(scratch, objects, id);
    GitCommit commit = {0};
    if (object.type != GIT_COMMIT || !str_starts_with(object.bytes, "tree ")) {
        return commit;
    }
    commit.tree = git_id_parse(arena, objects, object.bytes + strlen("tree "));
    for (const char *line = strchr(object.bytes, '\n');
         line && str_starts_with(line, "\nparent ") && commit.parents.count < MOST_PARENTS;
         line = strchr(line + 1, '\n')) {
        const char *parent = git_id_parse(arena, objects, line + strlen("\nparent "));
        if (!parent) {
            return (GitCommit){0};
        }
        strings_push(arena, &commit.parents, parent);
    }
    const char *committer = strstr(object.bytes, "\ncommitter ");
    const char *time = committer ? strchr(committer, '>') : NULL;
    commit.time = time ? strtoll(time + 1, NULL, DECIMAL) : 0;
    return commit;
}

static const char *parent_of(GitRepository *repository, const char *id, size_t number)
{
    const GitCommit commit = git_commit_read(repository, id);
    return number <= commit.parents.count ? commit.parents.items[number - 1] : NULL;
}

const char *git_resolve(GitRepository *repository, const char *revision)
{
    if (!revision) {
        return NULL;
    }
    const char *rest = revision + strcspn(revision, "~^");
    const char *name = str_copy_n(repository->arena, revision, (size_t)(rest - revision));
    const char *id = peel(repository, resolve_name(repository, name));
    while (id && (*rest == '~' || *rest == '^')) {
        const bool is_ancestor = *rest++ == '~';
        const size_t digits = strspn(rest, "0123456789");
        size_t number = digits ? strtoul(rest, NULL, DECIMAL) : 1;
        rest += digits;
        for (; id && number; number = is_ancestor ? number - 1 : 0) {
            id = parent_of(repository, id, is_ancestor ? 1 : number);
        }
    }
    return *rest ? NULL : id;
}

enum { OURS = 1, THEIRS = 2, BELOW_BASE = 4 };

typedef struct {
    const char *id;
    GitCommit commit;
    unsigned marks;
    bool waits;
} Visit;

typedef VECTOR(Visit) Visits;

static void mark(GitRepository *repository, Visits *visits, const char *id, unsigned marks)
{
    for (size_t i = 0; i < visits->count; i++) {
        Visit *visit = &visits->items[i];
        if (str_equal(visit->id, id)) {
            visit->waits |= (marks & ~visit->marks) != 0;
            visit->marks |= marks;
            return;
        }
    }
    const GitCommit commit = git_commit_read(repository, id);
    if (commit.tree) { /* a shallow clone's history ends early */
        VECTOR_PUSH(repository->arena, visits, (Visit){id, commit, marks, true});
    }
}

/* The newest that waits, or NULL when only shared history is left. */
static Visit *next_visit(const Visits *visits)
{
    Visit *newest = NULL;
    bool is_open = false;
    for (size_t i = 0; i < visits->count; i++) {
        Visit *visit = &visits->items[i];
        is_open |= visit->waits && !(visit->marks & BELOW_BASE);
        if (visit->waits && (!newest || visit->commit.time > newest->commit.time)) {
            newest = visit;
        }
    }
    return is_open ? newest : NULL;
}

bool git_divergence(GitRepository *repository, const char *ours, const char *theirs,
                    GitDivergence *divergence)
{
    Visits visits = {0};
    *divergence = (GitDivergence){0};
    if (!ours || !theirs) {
        return false;
    }
    mark(repository, &visits, ours, OURS);
    mark(repository, &visits, theirs, THEIRS);
    for (Visit *next = next_visit(&visits); next; next = next_visit(&visits)) {
        const Strings parents = next->commit.parents;
        const unsigned marks = next->marks | (next->marks == (OURS | THEIRS) ? BELOW_BASE : 0);
        next->waits = false;
        if (visits.count > MOST_COMMITS ||
            !git_objects_spend(&repository->objects, visits.count * (parents.count + 1))) {
            return false;
        }
        for (size_t i = 0; i < parents.count; i++) {
            mark(repository, &visits, parents.items[i], marks);
        }
    }
    for (size_t i = 0; i < visits.count; i++) {
        const Visit *visit = &visits.items[i];
        if (visit->marks == OURS || visit->marks == (OURS | THEIRS)) {
            strings_push(repository->arena,
                         visit->marks == OURS ? &divergence->ours : &divergence->bases, visit->id);
        }
    }
    return git_objects_spend(&repository->objects, 0);
}
