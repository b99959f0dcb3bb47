/* See gitignore(5). */
#include "engine/workspace/git_ignore.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/git_config.h"
#include "engine/workspace/git_tracking.h"

#include <fnmatch.h>
#include <string.h>

enum { IGNORE_FILE_LIMIT = 1024 * 1024 };

typedef struct {
    Arena *arena;
    const char *path;
    bool is_directory;
    bool is_ignored; /* the last pattern that matches decides */
} Question;

static const char *owner_file(Arena *arena, const Host *host, const Workspace *workspace,
                              const char *key, const char *usual)
{
    const GitSettings settings = git_config_read_effective(arena, host, workspace);
    const char *chosen = git_settings_get(&settings, key);
    if (chosen) {
        return path_join(arena, workspace->root, path_expand_home(arena, host->home, chosen));
    }
    const char *base = environment_get(&host->environment, "XDG_CONFIG_HOME");
    base = base && base[0] == '/' ? base : path_join(arena, host->home, ".config");
    return path_join(arena, base, usual);
}

const char *git_owner_excludes(Arena *arena, const Host *host, const Workspace *workspace)
{
    return owner_file(arena, host, workspace, "core.excludesfile", "git/ignore");
}

const char *git_owner_attributes(Arena *arena, const Host *host, const Workspace *workspace)
{
    return owner_file(arena, host, workspace, "core.attributesfile", "git/attributes");
}

static bool matches(const Question *question, const char *directory, char *pattern)
{
    Arena *arena = question->arena;
    if (str_ends_with(pattern, "/")) {
        pattern[strlen(pattern) - 1] = '\0';
        if (!question->is_directory) {
            return false;
        }
    }
    if (!strchr(pattern, '/')) {
        return fnmatch(pattern, path_name(question->path), 0) == 0;
    }
    const char *glob =
        path_join(arena, path_escape_glob(arena, directory), pattern + strspn(pattern, "/"));
    /* That also finds what lies below a match, which only a last ** means here. */
    const bool is_below = path_within_glob(glob, path_parent(arena, question->path));
    return str_ends_with(glob, "/**") ? is_below
                                      : !is_below && path_within_glob(glob, question->path);
}

static void apply_file(Question *question, const char *directory, const char *file)
{
    Text content = text_new(question->arena);
    Error missing; /* then it ignores nothing */
    if (!file_read_text(file, IGNORE_FILE_LIMIT, &content, &missing)) {
        return;
    }
    const Strings lines = strings_split(question->arena, text_string(&content), '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        size_t length = strlen(line);
        while (length && strchr(" \r", line[length - 1])) {
            length--;
        }
        const bool negates = line[0] == '!';
        char *pattern = str_copy_n(question->arena, line + negates, length - negates);
        if (line[0] != '#' && matches(question, directory, pattern)) {
            question->is_ignored = !negates;
        }
    }
}

/* The nearer file has the last word. */
static void apply_files(Question *question, const char *top, const char *directory,
                        const char *name)
{
    if (!str_equal(top, directory)) {
        apply_files(question, top, path_parent(question->arena, directory), name);
    }
    apply_file(question, directory, path_join(question->arena, directory, name));
}

static bool ignores_entry(Arena *arena, const Host *host, const char *root, const char *path)
{
    Question question = {arena, path, file_is_directory(path), false};
    const char *directory = path_parent(arena, path);
    Strings tops = {0};
    git_tops_above(arena, root, path, &tops);
    Workspace nearest;
    Error gone; /* then it ignores nothing */
    if (tops.count && workspace_find(arena, host, tops.items[0], &nearest, &gone)) {
        apply_file(&question, nearest.root, git_owner_excludes(arena, host, &nearest));
        if (nearest.git_common) {
            apply_file(&question, nearest.root,
                       path_join(arena, nearest.git_common, "info/exclude"));
        }
        apply_files(&question, nearest.root, directory, ".gitignore");
    }
    apply_files(&question, root, directory, ".ignore");
    apply_files(&question, root, directory, ".rgignore");
    return question.is_ignored;
}

bool git_ignores(Arena *arena, const Host *host, const char *root, const char *tree,
                 const char *path)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *top = path_within(root, tree) ? tree : root;
    for (; path_within(top, path) && !str_equal(top, path); path = path_parent(scratch, path)) {
        if (ignores_entry(scratch, host, root, path)) {
            return true;
        }
    }
    return false;
}
