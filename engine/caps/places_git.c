#include "engine/caps/places_git.h"

#include "engine/base/path.h"
#include "engine/workspace/git_index.h"

GitTokenFiles places_git_token_files(Arena *arena, const Places *places)
{
    GitTokenFiles files = {0};
    for (size_t i = 0; i < places->git_tokens.count; i++) {
        VECTOR_PUSH(arena, &files, places->git_tokens.items[i]);
    }
    Error unlisted; /* such a workspace runs no command */
    const NameIndex *index = places_name_index(places, &unlisted);
    const Strings globs = STRINGS(arena, "*.git");
    const Strings nested = index ? name_index_find(arena, index, &globs) : (Strings){0};
    for (size_t i = 0; i < nested.count; i++) {
        if (!str_equal(nested.items[i], places->workspace.git_common)) {
            git_tokens_of_repository(arena, places->host, nested.items[i], &files);
        }
    }
    return files;
}

bool places_may_copy_git_file(Arena *arena, const Places *places, const GitTokenFile *file)
{
    const Workspace *workspace = &places->workspace;
    return !workspace->git_directory || !path_within(workspace->root, file->path) ||
           !git_index_tracks(arena, workspace->git_directory,
                             path_below(workspace->root, file->path));
}
