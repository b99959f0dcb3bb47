/* git commands that print stored files. The sandbox keeps a secret file out of diffs and searches
 * (git_attributes.h). These are the ways to it that an attribute does not close. */
#include "engine/base/file.h"
#include "engine/formats/bundle.h"
#include "engine/risk/call.h"

#include <string.h>

/* The content of a file that has gone cannot tell whether it was a secret. */
static bool may_have_been_secret(Job *job, const char *path)
{
    const Strings names =
        bundle_strings(job->arena, doc_get(bundle_find("data/secret_files.yaml"), "in_history"));
    return globs_match(&names, path_name(path)) && !file_exists(path) &&
           !secret_is_template(places_secret_kinds(job->places), path);
}

/* It is as secret as the file in the tree, and asks for the same grant, which also unmasks it. */
static void judge_stored_path(Call *call, const char *base, const char *relative)
{
    Job *job = call->job;
    const char *named = path_normalise(job->arena, path_join(job->arena, base, relative));
    const Place place = places_classify(job->places, named, false);
    if (place >= PLACE_SENSITIVE || may_have_been_secret(job, named)) {
        judge_sensitive(call, ROLE_READ, named);
        call_need(call, CAP_READ, job_resolve(job, named));
    }
}

static void judge_from_directory(Call *call, const char *relative)
{
    for (size_t i = 0; i < call->scope.directories.count; i++) {
        judge_stored_path(call, call->scope.directories.items[i], relative);
    }
}

/* REVISION:PATH. */
static void judge_object(Call *call, const ShellWord *word)
{
    const char *colon = strrchr(word->text, ':');
    const bool is_pathspec = word->text[0] == ':' && strspn(word->text + 1, "!^(") > 0;
    if (!colon || !colon[1] || is_pathspec) {
        return;
    }
    if (str_starts_with(colon + 1, "./") || str_starts_with(colon + 1, "../")) {
        judge_from_directory(call, colon + 1);
    } else {
        judge_stored_path(call, git_repository_of(call).root, colon + 1);
    }
}

static bool is_one_of(const Call *call, const char *subcommands)
{
    const Strings names = strings_split(call->job->arena, subcommands, ' ');
    return strings_contain(&names, call->command.items[1]);
}

static bool is_given(const Call *call, const char *flags)
{
    const Strings names = strings_split(call->job->arena, flags, ' ');
    for (size_t i = 0; i < names.count; i++) {
        if (strings_contain(&call->given, names.items[i])) {
            return true;
        }
    }
    return false;
}

/* Without grep's pattern. */
static Words revisions_and_paths(const Call *call)
{
    const bool has_pattern = is_one_of(call, "grep") && !is_given(call, "-e -f");
    return words_from(call->operands, has_pattern && call->operands.count ? 1 : 0);
}

static void judge_named_files(Call *call)
{
    const Words operands = revisions_and_paths(call);
    for (size_t i = 0; i < operands.count; i++) {
        if (is_one_of(call, "blame annotate")) {
            judge_from_directory(call, operands.items[i].text);
        } else if (is_one_of(call, "show cat-file diff diff-tree log whatchanged grep archive")) {
            judge_object(call, &operands.items[i]);
        }
    }
    for (size_t i = 0; i < call->flag_values.count; i++) {
        const FlagValue *flag = &call->flag_values.items[i];
        const char *colon = strrchr(flag->value->text, ':');
        if (str_equal(flag->name, "--blob")) {
            judge_object(call, flag->value);
        } else if (str_equal(flag->name, "-L") && colon && !is_one_of(call, "blame annotate")) {
            judge_from_directory(call, colon + 1);
        }
    }
}

/* `git diff` and `git grep` keep to the work tree and the index unless they are told otherwise. */
static bool reads_commits(const Call *call)
{
    const Words operands = revisions_and_paths(call);
    const Strings *directories = &call->scope.directories;
    for (size_t i = 0; i < operands.count; i++) {
        const char *word = operands.items[i].text;
        if (!directories->count || str_equal(word, "HEAD") ||
            !(strchr(word, '*') ||
              file_exists(path_join(call->job->arena, directories->items[0], word)))) {
            return true;
        }
    }
    return !is_one_of(call, "diff grep") || is_given(call, "--cached --staged");
}

/* An object's id says nothing of the file that it was. */
static bool names_object_by_id(const Call *call)
{
    for (size_t i = 0; i < call->operands.count; i++) {
        const ShellWord *word = &call->operands.items[i];
        const bool is_id = !word->text[strspn(word->text, "0123456789abcdefABCDEF")];
        if (word->kind != WORD_LITERAL || is_id || str_ends_with(word->text, "^{blob}")) {
            return !is_given(call, "-t -s -e commit tree tag");
        }
    }
    return false;
}

static bool ignores_attributes(const Call *call)
{
    if (is_one_of(call, "cat-file")) {
        return is_given(call, "--batch --batch-command") || names_object_by_id(call);
    }
    if (is_one_of(call, "format-patch")) {
        return !is_given(call, "--no-binary"); /* it encodes them, so that the patch applies */
    }
    return is_one_of(call, "archive") ||
           (is_one_of(call, "log show diff whatchanged rev-list diff-tree diff-index range-diff "
                            "reflog stash grep") &&
            is_given(call, "-a --text --binary") && reads_commits(call));
}

void judge_git_history(Call *call)
{
    if (call->command.count < 2 || call->only_informs) {
        return;
    }
    judge_named_files(call);
    if (ignores_attributes(call)) {
        call_raise(call, RISK_CAUTION, "can show a secret file that was once committed");
    }
}
