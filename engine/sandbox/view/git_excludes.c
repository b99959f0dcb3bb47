#include "engine/sandbox/view/git_excludes.h"

#include "engine/base/path.h"
#include "engine/sandbox/view/git_overrides.h"
#include "engine/workspace/git_ignore.h"

#include <string.h>

static void add_pattern(Text *patterns, const char *relative)
{
    text_add(patterns, "\n/");
    for (; *relative; relative++) {
        if (*relative == '\n' || *relative == '\r') {
            text_add_char(patterns, '?');
        } else {
            text_add(patterns, strchr("*?[\\ ", *relative) ? "\\" : "");
            text_add_char(patterns, *relative);
        }
    }
}

static bool has_sweep(const Strings *words)
{
    bool in_git = false;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (in_git && (str_equal(word, "stash") || str_equal(word, "clean"))) {
            return true;
        }
        const bool is_option = in_git && (word[0] == '-' || str_equal(words->items[i - 1], "-C") ||
                                          str_equal(words->items[i - 1], "-c"));
        in_git = is_option || str_equal(path_name(word), "git");
    }
    return false;
}

bool git_sweeps_untracked(Arena *arena, const Strings *argv)
{
    Strings words = {0};
    for (size_t i = 0; i < argv->count; i++) {
        for (const char *rest = argv->items[i]; *rest;) {
            const size_t length = strcspn(rest, " \t\n;&|()");
            if (length) {
                strings_push(arena, &words, str_copy_n(arena, rest, length));
            }
            rest += length ? length : 1;
        }
    }
    return has_sweep(&words);
}

Text git_excludes_for(Arena *arena, const Places *places, const FsView *view)
{
    const char *root = places->workspace.root;
    Text patterns = text_new(arena);
    for (size_t i = 0; i < view->entries.count; i++) {
        const ViewEntry *entry = &view->entries.items[i];
        if ((entry->access == VIEW_HIDDEN || entry->cause >= CAUSE_SPARED) &&
            path_within(root, entry->path)) {
            add_pattern(&patterns, path_below(root, entry->path));
        }
    }
    if (!patterns.length) {
        return patterns;
    }
    const char *own = git_owner_excludes(arena, places->host, &places->workspace);
    Text content = text_new(arena);
    text_addf(&content, "%s%s\n", git_override_read(arena, view, own), text_string(&patterns));
    return content;
}

void git_excludes_announce(Arena *arena, const char *path, Strings *environment)
{
    git_override_set(arena, environment, "core.excludesFile", path);
}
