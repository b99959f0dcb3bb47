#include "engine/policy/binding_rules.h"

#include "engine/base/path.h"
#include "engine/policy/rules.h"

#include <string.h>

static const Conditions NO_CONDITIONS;

static const Rule *stricter(const Rule *found, const Rule *other)
{
    return other && !rule_permits(other) && (!found || other->action > found->action) ? other
                                                                                      : found;
}

const Rule *binding_rule_for_text(Arena *arena, const Rules *rules, const char *text)
{
    const Strings words = strings_split(arena, text, ' ');
    const Part part = {.program = "", .words = words, .canonical = words};
    return rules_match(arena, rules, &part, &NO_CONDITIONS).winner;
}

static const Rule *match_paths(const Places *places, const CapSet *needs)
{
    const Rule *found = NULL;
    for (size_t i = 0; !found && i < needs->count; i++) {
        const Capability *need = &needs->items[i];
        if (need->kind == CAP_READ || need->kind == CAP_WRITE) {
            found = places_find_rule(places, need->value, need->kind == CAP_WRITE, ACTION_ASK);
        }
    }
    return found;
}

/* People deny `python` so that the agent uses `uv run python`, and agents do not look inside. */
static bool is_project_runner(const char *program)
{
    static const char *const RUNNERS[] = {"uv",    "uvx",    "poetry", "pipenv", "pipx",   "pdm",
                                          "hatch", "pixi",   "conda",  "python", "npm",    "npx",
                                          "pnpm",  "yarn",   "bun",    "bunx",   "bundle", "direnv",
                                          "mise",  "devbox", NULL};
    return str_index(RUNNERS, program) >= 0;
}

/* The part as an agent's rule means it: under the name that it was written with, and up to the
 * first project runner. An agent's exceptions go by the words alone, whatever alters the command.
 */
static Part as_agent_sees(Arena *arena, const Part *part)
{
    Part seen = {.program = "",
                 .words = part->words,
                 .certain_words = part->certain_words,
                 .invocations = part->invocations};
    for (size_t i = 0; i < part->invocations.count; i++) {
        const Strings *invocation = &part->invocations.items[i];
        if (invocation->count && is_project_runner(invocation->items[0])) {
            seen.words = seen.canonical = *invocation;
            seen.certain_words = invocation->count;
            seen.invocations.count = i;
            return seen;
        }
    }
    strings_extend(arena, &seen.canonical, &part->canonical);
    if (seen.canonical.count) {
        seen.canonical.items[0] = path_name(part->words.items[0]);
    }
    return seen;
}

static const Rule *match_words(Arena *arena, const Rules *rules, const Part *seen)
{
    const RuleMatch match = rules_match(arena, rules, seen, &NO_CONDITIONS);
    if (!match.possible) {
        return match.winner;
    }
    Rule *doubt = ARENA_NEW(arena, Rule);
    *doubt = *match.possible;
    doubt->action = ACTION_ASK;
    doubt->message = "a word that is known only when it runs could meet this rule";
    return stricter(stricter(NULL, match.winner), doubt);
}

/* Where the first word that starts with the program's name is, or else the start of the text. */
static const char *find_program(const char *text, const char *program)
{
    for (const char *at = text; *at; at += strcspn(at, " \t"), at += strspn(at, " \t")) {
        if (str_starts_with(at, program)) {
            return at;
        }
    }
    return text;
}

/* Agents match the text, so a rule of theirs may hold quotes, variables and redirections. It is
 * tried from the start, from each wrapper on, and from the program on. */
static const Rule *match_text(Arena *arena, const PolicyQuestion *question, Span span,
                              const Part *seen)
{
    if (!question->text || span.start >= span.end || strnlen(question->text, span.end) < span.end) {
        return NULL;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *text =
        str_trim(scratch, str_copy_n(scratch, question->text + span.start, span.end - span.start));
    const Rule *found =
        stricter(NULL, binding_rule_for_text(scratch, &question->agent_rules, text));
    for (size_t i = 0; seen && i <= seen->invocations.count; i++) {
        const Strings *words =
            i < seen->invocations.count ? &seen->invocations.items[i] : &seen->words;
        const char *rest = words->count ? find_program(text, words->items[0]) : text;
        const Rule *rule =
            rest == text ? NULL : binding_rule_for_text(scratch, &question->agent_rules, rest);
        /* A rule about every command has had its say on the text as a whole. */
        if (rule && !str_equal(rule->glob, "*")) {
            found = stricter(found, rule);
        }
    }
    return found;
}

const Rule *binding_rule_find(Arena *arena, const PolicyQuestion *question, const Part *part)
{
    const Rule *found = match_paths(question->places, &part->needs);
    if (question->agent_rules.count && part->words.count) {
        const Part seen = as_agent_sees(arena, part);
        found = stricter(found, match_words(arena, &question->agent_rules, &seen));
        found = stricter(found, match_text(arena, question, part->span, &seen));
    }
    return found;
}

const Rule *binding_rule_add_line(Arena *arena, const PolicyQuestion *question, const Rule *found)
{
    found = stricter(found, match_paths(question->places, &question->requested));
    return question->agent_rules.count && question->text
               ? stricter(found,
                          match_text(arena, question, (Span){0, strlen(question->text)}, NULL))
               : found;
}
