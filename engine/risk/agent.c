#include "engine/risk/agent.h"

#include <string.h>

static bool only_informs(const Part *part)
{
    static const char *const FIRST[] = {"--version", "--help", "-h", "help", NULL};
    const Strings *words = &part->words;
    if (words->count < 2 || part->certain_words < part->canonical.count) {
        return false;
    }
    return str_index(FIRST, words->items[1]) >= 0 ||
           (words->count == 3 && str_equal(words->items[2], "--help"));
}

static bool has_own_assignment(const Strings *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (str_starts_with(words->items[i], "BAILIFF_") && strchr(words->items[i], '=')) {
            return true;
        }
    }
    return false;
}

static bool sets_own_variable(const Part *part)
{
    static const char *const SETTERS[] = {"export", "declare", "typeset", "readonly", "env", NULL};
    return has_own_assignment(&part->circumstances) ||
           (part->program && str_index(SETTERS, part->program) >= 0 &&
            has_own_assignment(&part->words));
}

void analysis_restrict_to_agent(Analysis *analysis)
{
    for (size_t i = 0; i < analysis->parts.count; i++) {
        Part *part = &analysis->parts.items[i];
        if (part->blocked) {
            continue;
        }
        if (sets_own_variable(part)) {
            part->blocked = "sets a BAILIFF_ variable, which an agent cannot do";
        } else if (str_equal(part->program, "bailiff") && !only_informs(part)) {
            part->blocked = "cannot run inside an agent's command, which goes through Bailiff "
                            "already. Write the command itself. For more access, a shell tool "
                            "takes one unwrapped bailiff run --net HOST --read PATH -c 'LINE'; "
                            "bailiff check, ps and stop work as a whole command of plain words; "
                            "code, file and declared tools are tools of Bailiff's MCP "
                            "server; the rest is the owner's";
        }
    }
}
