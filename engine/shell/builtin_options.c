/* The builtins that change how the shell behaves: set, shift, shopt and trap. */
#include "engine/shell/resolver.h"

#include <string.h>

static const char CHANGES_MEANING[] = "sets a shell option that changes what the text means";

static void set_parameters(Resolver *resolver, const Values *words, size_t first)
{
    Values *parameters = ARENA_NEW(resolver->arena, Values);
    *parameters = (Values){words->items + first, words->count - first, words->count - first};
    resolver->flow.parameters = parameters;
}

static void set_option(Resolver *resolver, const char *name, bool on)
{
    static const char *const HARMLESS[] = {
        "errexit", "nounset", "pipefail", "xtrace",    "verbose", "errtrace", "functrace",
        "hashall", "monitor", "notify",   "noclobber", "noexec",  "",         NULL};
    if (str_equal(name, "allexport")) {
        resolver->flow.exports_all |= on;
    } else if (str_equal(name, "noglob")) {
        resolver->flow.globs_differ |= on;
    } else if (!name ||
               (str_equal(name, "braceexpand") ? !on : on && str_index(HARMLESS, name) < 0)) {
        resolver_give_up(resolver, CHANGES_MEANING);
    }
}

static const char *option_for_letter(char letter)
{
    if (strchr("euxvEThmbCn", letter)) {
        return "";
    }
    return letter == 'a'   ? "allexport"
           : letter == 'f' ? "noglob"
           : letter == 'B' ? "braceexpand"
                           : "?";
}

void builtin_set(Resolver *resolver, const Values *words)
{
    for (size_t at = 1; at < words->count; at++) {
        const char *text = value_text(&words->items[at]);
        if (!text) {
            resolver_give_up(resolver, CHANGES_MEANING);
            return;
        }
        if (str_equal(text, "--") || (text[0] != '-' && text[0] != '+')) {
            set_parameters(resolver, words, at + str_equal(text, "--"));
            return;
        }
        if (!text[1]) {
            resolver->flow.parameters = NULL;
            return;
        }
        for (const char *letter = text + 1; *letter; letter++) {
            const bool named = *letter == 'o';
            const char *name = !named                ? option_for_letter(*letter)
                               : ++at < words->count ? value_text(&words->items[at])
                                                     : "";
            set_option(resolver, name, text[0] == '-');
        }
    }
}

void builtin_shift(Resolver *resolver, const Values *words)
{
    const Values *parameters = resolver->flow.parameters;
    if (words->count == 1 && parameters && parameters->count &&
        !parameters->items[0].word.may_split) {
        set_parameters(resolver, parameters, 1);
    } else {
        resolver->flow.parameters = NULL;
    }
}

void builtin_shopt(Resolver *resolver, const Values *words)
{
    static const char *const OF_GLOBS[] = {"nullglob",        "dotglob",      "globstar",
                                           "failglob",        "nocaseglob",   "extglob",
                                           "globasciiranges", "globskipdots", NULL};
    static const char *const HARMLESS[] = {"-s",           "-u",          "-q",
                                           "-p",           "nocasematch", "inherit_errexit",
                                           "checkwinsize", "histappend",  NULL};
    for (size_t at = 1; at < words->count; at++) {
        const char *text = value_text(&words->items[at]);
        if (text && str_index(OF_GLOBS, text) >= 0) {
            resolver->flow.globs_differ = true;
        } else if (!text || str_index(HARMLESS, text) < 0) {
            resolver_give_up(resolver, CHANGES_MEANING);
        }
    }
}

/* A handler for anything but the shell's exit can run between any two commands. */
void builtin_trap(Resolver *resolver, const Values *words)
{
    const char *action = words->count > 1 ? value_text(&words->items[1]) : "";
    if (str_equal(action, "") || str_equal(action, "-")) {
        return;
    }
    resolver->hidden_calls = true;
    for (size_t at = 2; at < words->count; at++) {
        const char *signal = value_text(&words->items[at]);
        if (!str_equal(signal, "EXIT") && !str_equal(signal, "0")) {
            resolver_give_up(resolver, "sets a trap that could run between its commands");
        }
    }
}
