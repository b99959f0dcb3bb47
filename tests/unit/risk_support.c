#include "tests/unit/risk_support.h"

#include "engine/base/path.h"

#include <string.h>

Analyser risk_analyser(Fixture *fixture)
{
    Catalogue *catalogue = catalogue_open(fixture->arena, &fixture->host, &fixture->error);
    assert_ok(fixture, catalogue != NULL);
    return (Analyser){catalogue, fixture_places(fixture), fixture_config(fixture)};
}

/* Everything that an expectation can ask about, in its own spelling. */
static Strings list_facts(Arena *arena, const Analysis *analysis)
{
    Strings facts = STRINGS(arena, RISK_NAMES[analysis->level]);
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        strings_push(arena, &facts,
                     str_format(arena, "stem:%s", strings_join(arena, &part->stem, ",")));
        if (part->blocked) {
            strings_push(arena, &facts, "blocked");
        }
        for (size_t k = 0; k < part->needs.count; k++) {
            const Capability *need = &part->needs.items[k];
            strings_push(arena, &facts,
                         str_format(arena, "%s:%s", CAP_KIND_NAMES[need->kind], need->value));
        }
    }
    return facts;
}

static const char *with_absolute_path(Fixture *fixture, const char *fact)
{
    if (!str_starts_with(fact, "read:") && !str_starts_with(fact, "write:")) {
        return fact;
    }
    const int length = (int)strcspn(fact, ":") + 1;
    return str_format(fixture->arena, "%.*s%s", length, fact,
                      path_normalise(fixture->arena, fixture_path(fixture, fact + length)));
}

bool risk_meets(Fixture *fixture, const Analyser *analyser, const char *line, const char *expected)
{
    Arena *arena = fixture->arena;
    const Analysis analysis = analyse_line(arena, analyser, line);
    const Strings facts = list_facts(arena, &analysis);
    Strings wanted = strings_split(arena, expected, ' ');
    bool met = wanted.count && str_index(RISK_NAMES, wanted.items[0]) >= 0;
    if (!strings_contain(&wanted, "blocked")) {
        strings_push(arena, &wanted, "!blocked");
    }
    for (size_t i = 0; i < wanted.count; i++) {
        const bool absent = wanted.items[i][0] == '!';
        const char *fact = with_absolute_path(fixture, wanted.items[i] + (absent ? 1 : 0));
        met = met && strings_contain(&facts, fact) != absent;
    }
    if (!met) {
        print_error("%s\n  expected: %s\n  found:    %s\n", line, expected,
                    strings_join(arena, &facts, " "));
    }
    return met;
}

bool risk_meets_now(Fixture *fixture, const char *line, const char *expected)
{
    const Analyser analyser = risk_analyser(fixture);
    return risk_meets(fixture, &analyser, line, expected);
}
