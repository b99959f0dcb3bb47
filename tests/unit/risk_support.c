#include "tests/unit/risk_support.h"

#include "engine/risk/examples.h"

Analyser risk_analyser(Fixture *fixture)
{
    Catalogue *catalogue = catalogue_open(fixture->arena, &fixture->host, &fixture->error);
    assert_ok(fixture, catalogue != NULL);
    return (Analyser){catalogue, fixture_places(fixture), fixture_config(fixture)};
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
