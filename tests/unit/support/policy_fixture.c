#include "tests/unit/support/policy_fixture.h"

PolicyFixture policy_fixture_new(Fixture *fixture, const char *config)
{
    Arena *arena = fixture->arena;
    Config *workspace_config = ARENA_NEW(arena, Config);
    fixture_configure(fixture, config);
    assert_ok(fixture,
              config_load_workspace(arena, fixture->workspace, workspace_config, &fixture->error));
    const Config *loaded = fixture_config(fixture);
    const Workspace *workspace = &fixture_places(fixture)->workspace;
    return (PolicyFixture){
        .fixture = fixture,
        .question = {.places =
                         places_new(arena, &fixture->host, workspace, loaded, workspace_config),
                     .config = loaded,
                     .workspace_config = workspace_config,
                     .enforcement = {"whole", true, true, true, true},
                     .salt = "salt"},
    };
}

Verdict policy_fixture_decide(PolicyFixture *policy, const char *line)
{
    Fixture *fixture = policy->fixture;
    const Analyser analyser = {catalogue_open(fixture->arena, &fixture->host, &fixture->error),
                               policy->question.places, policy->question.config, NULL};
    assert_ok(fixture, analyser.catalogue != NULL);
    const Analysis analysis = analyse_line(fixture->arena, &analyser, line);
    PolicyQuestion question = policy->question;
    question.analysis = &analysis;
    return policy_decide(fixture->arena, &question);
}

const char *policy_fixture_grant(PolicyFixture *policy, const char *line)
{
    Arena *arena = policy->fixture->arena;
    Grants *grants = &policy->question.grants;
    const Verdict verdict = policy_fixture_decide(policy, line);
    Strings patterns = {0};
    for (size_t i = 0; i < verdict.offers.count; i++) {
        const Grant grant = {.id = (int64_t)grants->count + 1, .terms = verdict.offers.items[i]};
        VECTOR_PUSH(arena, grants, grant);
        strings_push(arena, &patterns, grant.terms.pattern);
    }
    return strings_join(arena, &patterns, " | ");
}

void check_verdict(PolicyFixture *policy, const char *line, const char *expected, const char *file,
                   int number)
{
    Arena *arena = policy->fixture->arena;
    const Verdict verdict = policy_fixture_decide(policy, line);
    Strings words = STRINGS(arena, DECISION_NAMES[verdict.decision]);
    strings_extend(arena, &words, &verdict.reasons);
    const char *found = strings_join(arena, &words, " ");
    if (!str_equal(found, expected)) {
        print_error("%s: expected \"%s\", found \"%s\" (%s)\n", line, expected, found,
                    verdict.explanation ? verdict.explanation : "");
        _fail(file, number);
    }
}
