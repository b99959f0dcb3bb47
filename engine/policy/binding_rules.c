#include "engine/policy/binding_rules.h"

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

static const Rule *match_words(Arena *arena, const Rules *rules, const Part *part)
{
    /* An agent's exceptions go by the words alone, whatever else alters the command. */
    Part plain = *part;
    plain.program = "";
    plain.altered = false;
    const RuleMatch match = rules_match(arena, rules, &plain, &NO_CONDITIONS);
    if (!match.possible) {
        return match.winner;
    }
    Rule *doubt = ARENA_NEW(arena, Rule);
    *doubt = *match.possible;
    doubt->action = ACTION_ASK;
    doubt->message = "a word that is known only when it runs could meet this rule";
    return stricter(stricter(NULL, match.winner), doubt);
}

/* Agents match the text, so a rule of theirs may hold quotes, variables and redirections. */
static const Rule *match_text(Arena *arena, const PolicyQuestion *question, Span span)
{
    const size_t length = span.end - span.start;
    if (!question->text || span.start >= span.end || strnlen(question->text, span.end) < span.end) {
        return NULL;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *text = str_copy_n(scratch, question->text + span.start, length);
    return binding_rule_for_text(scratch, &question->agent_rules, str_trim(scratch, text));
}

const Rule *binding_rule_find(Arena *arena, const PolicyQuestion *question, const Part *part)
{
    const Rule *found = match_paths(question->places, &part->needs);
    if (question->agent_rules.count && part->words.count) {
        found = stricter(found, match_words(arena, &question->agent_rules, part));
        found = stricter(found, match_text(arena, question, part->span));
    }
    return found;
}

const Rule *binding_rule_add_line(Arena *arena, const PolicyQuestion *question, const Rule *found)
{
    found = stricter(found, match_paths(question->places, &question->requested));
    return question->agent_rules.count && question->text
               ? stricter(found, match_text(arena, question, (Span){0, strlen(question->text)}))
               : found;
}
