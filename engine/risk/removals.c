/* Lists what a line removes, so that it can be kept first. It looks at no file. */
#include "engine/risk/call.h"

#include <string.h>

static void add_removal(Call *call, const char *base, const ShellWord *word)
{
    Job *job = call->job;
    const char *glob =
        word->kind == WORD_GLOB
            ? path_join(job->arena, path_escape_glob(job->arena, base), word->pattern)
            : NULL;
    VECTOR_PUSH(job->arena, &job->analysis.removals,
                (Removal){path_join(job->arena, base, word->text), glob, job->has_written});
}

void removals_note(Call *call, const ShellWord *word)
{
    const bool absolute = word->text[0] == '/';
    const bool known = word->kind == WORD_LITERAL || word->kind == WORD_GLOB;
    call->removes = true;
    call->job->analysis.removes_unknown |= !known || (!absolute && call->scope.directory_unknown);
    for (size_t i = 0; known && i < (absolute ? 1 : call->scope.directories.count); i++) {
        add_removal(call, absolute ? "/" : call->scope.directories.items[i], word);
    }
}

/* Git's wildcards cross directories, so the directory before the first one stands for them. */
static void note_pathspec(Call *call, const ShellWord *word)
{
    Arena *arena = call->job->arena;
    if (word->text[0] == ':') {
        call->job->analysis.removes_unknown = true;
    } else if (word->kind == WORD_LITERAL && path_has_glob(word->text)) {
        size_t length = strcspn(word->text, "*?[");
        while (length && word->text[length - 1] != '/') {
            length--;
        }
        const ShellWord directory =
            shell_literal(arena, length ? str_copy_n(arena, word->text, length) : ".");
        removals_note(call, &directory);
    } else {
        removals_note(call, word);
    }
}

static bool is_git_removal(const Call *call)
{
    return call->command.count == 2 && str_equal(call->command.items[0], "git") &&
           str_equal(call->command.items[1], "rm") && !strings_contain(&call->given, "--cached");
}

void removals_finish(Call *call)
{
    if (is_git_removal(call) && !call->only_informs) {
        call->job->analysis.removes_unknown |= !call->operands.count;
        for (size_t i = 0; i < call->operands.count; i++) {
            note_pathspec(call, &call->operands.items[i]);
        }
    }
    const bool writes = call->nested.count ? call->targets.count > 0 : call->part.level > RISK_SAFE;
    call->job->has_written |= writes && !call->removes;
}
