/* What may never run: the rows of data/blocked.yaml, and secrets on their way to the network. */
#include "engine/risk/call.h"

#include <fnmatch.h>

static bool has_word(const Call *call, const Strings *globs)
{
    for (size_t i = 0; i < call->given.count; i++) {
        if (globs_match(globs, call->given.items[i])) {
            return true;
        }
    }
    return false;
}

static bool has_target(const Call *call, const Strings *listed, bool removed)
{
    const char *home = call->job->places->host->home;
    for (size_t k = 0; call->targets.count && k < listed->count; k++) {
        const char *path = str_equal(listed->items[k], "~") ? home : listed->items[k];
        for (size_t i = 0; i < call->targets.count; i++) {
            const Target *target = &call->targets.items[i];
            if (target->removed == removed &&
                (removed ? path_within(target->path, path) : fnmatch(path, target->path, 0) == 0)) {
                return true;
            }
        }
    }
    return false;
}

static bool pattern_matches(const Call *call, const BlockedPattern *pattern, const char *command)
{
    return (!pattern->commands.count || globs_match(&pattern->commands, command)) &&
           (!pattern->words.count || has_word(call, &pattern->words)) &&
           (!pattern->removes.count || has_target(call, &pattern->removes, true)) &&
           (!pattern->writes.count || has_target(call, &pattern->writes, false));
}

void judge_blocked(Call *call)
{
    const Catalogue *catalogue = call->job->analyser->catalogue;
    const char *command =
        call->only_informs ? "" : strings_join(call->job->arena, &call->command, " ");
    for (size_t i = 0; i < catalogue->blocked.count; i++) {
        if (pattern_matches(call, &catalogue->blocked.items[i], command)) {
            call_block(call, catalogue->blocked.items[i].reason);
        }
    }
    const bool holds_secret =
        call->reads_secret || call->scope.input.secret || call->scope.substituted.secret;
    if (holds_secret &&
        (call->job->holds_connection || capset_has_kind(&call->part.needs, CAP_NET))) {
        call_block(call, "sends a sensitive file to the network");
    }
}
