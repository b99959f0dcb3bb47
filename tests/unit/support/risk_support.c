#include "tests/unit/support/risk_support.h"

#include "engine/risk/catalogue/examples.h"

Analyser risk_analyser(Fixture *fixture)
{
    Catalogue *catalogue = catalogue_open(fixture->arena, &fixture->host, &fixture->error);
    assert_ok(fixture, catalogue != NULL);
    return (Analyser){catalogue, fixture_places(fixture), fixture_config(fixture), NULL};
}

bool risk_meets(Fixture *fixture, const Analyser *analyser, const char *line, const char *expected)
{
    const char *failure = example_failure(fixture->arena, analyser, line, expected);
    if (failure) {
        print_error("%s\n", failure);
    }
    return !failure;
}

bool risk_meets_now(Fixture *fixture, const char *line, const char *expected)
{
    const Analyser analyser = risk_analyser(fixture);
    return risk_meets(fixture, &analyser, line, expected);
}

size_t risk_count_failures(Fixture *fixture, const char *const *lines, size_t count,
                           const char *expected)
{
    const Analyser analyser = risk_analyser(fixture);
    size_t failed = 0;
    for (size_t i = 0; i < count; i++) {
        failed += risk_meets(fixture, &analyser, lines[i], expected) ? 0 : 1;
    }
    return failed;
}
