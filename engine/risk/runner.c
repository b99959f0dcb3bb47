/* Wipes that a runner may start. Runners differ in their flags and in what comes before the
 * command, so each of the first words is tried as the command's name. Only a wipe counts: a script
 * that is called "reboot" is not that program. */
#include "engine/risk/call.h"

#include <string.h>

enum { MOST_WORDS_TRIED = 32, MOST_RUNNERS_NESTED = 3 };

/* Without its directory or version: prisma for node_modules/.bin/prisma and npm:prisma@5. */
static const char *tool_name(Arena *arena, const char *word)
{
    const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;
    name += str_starts_with(name, "npm:") ? strlen("npm:") : 0;
    return str_copy_n(arena, name, strcspn(name, "@="));
}

/* It is judged in a job of its own, since it may not run at all, or not on this machine. */
static const char *find_wipe(Call *call, const char *name, Words arguments)
{
    Job *job = call->job;
    ShellWords words = {0};
    VECTOR_PRESIZE(job->arena, &words, arguments.count + 1);
    VECTOR_PUSH(job->arena, &words, shell_literal(job->arena, name));
    size_t cost = strlen(name);
    for (size_t i = 0; i < arguments.count; i++) {
        cost += strlen(arguments.items[i].text) + 1;
        if (i > 0 || !word_is(arguments.items, "--")) {
            VECTOR_PUSH(job->arena, &words, arguments.items[i]);
        }
    }
    if (cost > job->runner_budget) {
        job->runner_budget = 0;
        return NULL;
    }
    Job trial = {.arena = job->arena,
                 .analyser = job->analyser,
                 .places = job->places,
                 .nested_budget = cost * MOST_RUNNERS_NESTED,
                 .guess_budget = job->guess_budget,
                 .runner_budget = job->runner_budget - cost,
                 .runner_depth = job->runner_depth + 1};
    Scope scope = call->scope;
    scope.depth++;
    scope.assignments = (ShellAssignments){0};
    Call inner = call_new(&trial, &scope);
    judge_program(&inner, (Words){words.items, words.count});
    call_finish(&inner);
    job->guess_budget = trial.guess_budget;
    job->runner_budget = trial.runner_budget;
    return trial.wipe;
}

void judge_runner(Call *call, Words words)
{
    Job *job = call->job;
    for (size_t i = 0; i < words.count && i < MOST_WORDS_TRIED && job->runner_budget &&
                       job->runner_depth < MOST_RUNNERS_NESTED && call->part.level < RISK_DANGEROUS;
         i++) {
        const char *spelling = tool_name(job->arena, words.items[i].text);
        const char *name = NULL;
        const bool is_judged = i == 0 && !strpbrk(words.items[0].text, "@=:");
        if (is_judged || !*spelling || *spelling == '-' ||
            !catalogue_find(job->analyser->catalogue, spelling, &name)) {
            continue;
        }
        const char *wipe = find_wipe(call, spelling, words_from(words, i + 1));
        if (wipe) {
            call_wipes(call, wipe);
            call->part.reason = str_format(job->arena, "runs %s, which %s", name, wipe);
        }
    }
}
