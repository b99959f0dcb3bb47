/* Variables that change what a program runs, as data/assignments.yaml lists them. */
#include "engine/formats/bundle.h"
#include "engine/risk/call.h"

#include <fnmatch.h>
#include <string.h>

static bool list_matches(const DocNode *globs, const char *text)
{
    for (size_t i = 0; i < doc_count(globs); i++) {
        if (fnmatch(doc_text(doc_at(globs, i)), text, 0) == 0) {
            return true;
        }
    }
    return false;
}

/* Whether the program acts on a variable that changes what some programs run. */
static bool heeds(const Call *call, const DocNode *lists, const char *name)
{
    const Part *part = &call->part;
    if (part->runs_code) {
        return !list_matches(doc_get(lists, "module_paths"), name) ||
               capset_has_kind(&part->needs, CAP_NET);
    }
    const DocNode *rows = doc_get(lists, "self_contained");
    for (size_t i = 0; part->program && !call->git_writes.count && i < doc_count(rows); i++) {
        if (list_matches(doc_get(doc_at(rows, i), "programs"), part->program)) {
            return list_matches(doc_get(doc_at(rows, i), "heed"), name);
        }
    }
    return true;
}

static bool changes_code(const Call *call, const ShellAssignment *assignment, const char *text)
{
    const DocNode *lists = bundle_find("data/assignments.yaml");
    const char *name = assignment->name;
    if (list_matches(doc_get(lists, "every_program"), name)) {
        return true;
    }
    return list_matches(doc_get(lists, "some_programs"), name) && heeds(call, lists, name) &&
           !(assignment->value.kind == WORD_LITERAL &&
             list_matches(doc_get(lists, "harmless"), text));
}

void judge_assignments(Call *call)
{
    Arena *arena = call->job->arena;
    const bool starts_program = !call->is_builtin && !str_equal(call->part.program, "");
    const char *culprit = NULL;
    for (size_t i = 0; starts_program && i < call->scope.assignments.count; i++) {
        const ShellAssignment *assignment = &call->scope.assignments.items[i];
        const char *text = str_format(arena, "%s=%s", assignment->name, assignment->value.text);
        strings_push(arena, &call->part.circumstances, text);
        if (changes_code(call, assignment, text)) {
            culprit = culprit ? culprit : assignment->name;
            if (strchr(assignment->value.text, ' ')) {
                guess_text(call, assignment->value.text);
            }
        }
    }
    if (culprit) {
        call_runs_code(call, RISK_CAUTION,
                       str_format(arena, "runs with %s set, which changes what runs", culprit));
        call->scope.exact_only = true;
        call->scope.altered = true;
    }
}
