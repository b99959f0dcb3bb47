/* A shell line through the parser, the analyser and the policy. */
#include "engine/base/path.h"
#include "engine/policy/policy.h"
#include "tests/fuzz/harness.h"

#include <string.h>

static const char CONFIG[] = "paths: {deny: ['**/vault']}\n"
                             "network: {allow: [example.test]}\n"
                             "never_sandbox: [make]\n"
                             "rules:\n"
                             "  - {prefix: [make], action: allow}\n"
                             "  - {glob: 'npm install*', action: sandbox, net: [a.test]}\n"
                             "  - {regex: '^git (push|tag)', action: deny}\n";

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    const Host *host = &scratch->host;
    Text text = text_new(arena);
    text_add(&text, CONFIG);
    fuzz_write(arena, path_join(arena, host->config_directory, "config.yaml"), &text);

    Error error;
    Config *config = ARENA_NEW(arena, Config);
    REQUIRE(config_load(arena, host, config, &error));
    Analyser *analyser = ARENA_NEW(arena, Analyser);
    analyser->config = config;
    analyser->places = places_new(arena, host, &scratch->workspace, config, NULL);
    analyser->catalogue = catalogue_open(arena, host, &error);
    REQUIRE(analyser->catalogue);
    return analyser;
}

static void check_span(Span span, size_t length)
{
    REQUIRE(span.start <= span.end);
    REQUIRE(span.end <= length);
}

static void check_word(const ShellWord *word, size_t length)
{
    check_span(word->span, length);
    REQUIRE(word->pattern);
    REQUIRE(word->known_length <= strlen(word->text));
}

static void check_indexes(const ShellIndexes *indexes, size_t count)
{
    for (size_t i = 0; i < indexes->count; i++) {
        REQUIRE(indexes->items[i] < count);
    }
}

static void check_script(const ShellScript *script, size_t length)
{
    REQUIRE((script->status == SHELL_OK) == !script->problem);
    for (size_t i = 0; i < script->commands.count; i++) {
        const ShellCommand *command = &script->commands.items[i];
        check_span(command->span, length);
        check_indexes(&command->input_from, script->commands.count);
        check_indexes(&command->words_from, script->commands.count);
        REQUIRE(command->directories.count || command->directory_unknown);
        for (size_t n = 0; n < command->words.count; n++) {
            check_word(&command->words.items[n], length);
        }
        for (size_t n = 0; n < command->redirects.count; n++) {
            check_word(&command->redirects.items[n].target, length);
        }
    }
}

static void check_part(const Part *part, const Verdict *verdict, size_t length)
{
    check_span(part->span, length);
    REQUIRE(part->reason);
    REQUIRE(!part->blocked || verdict->decision == DECISION_DENY);
    REQUIRE(part->level != RISK_SAFE || !part->writes_workspace);
    for (size_t i = 0; i < part->needs.count; i++) {
        const Capability *need = &part->needs.items[i];
        REQUIRE(need->kind > CAP_WRITE || need->value[0] == '/');
        REQUIRE(need->kind != CAP_WRITE || part->level != RISK_SAFE);
    }
}

static Verdict decide(Arena *arena, const Analyser *analyser, const Analysis *analysis)
{
    static const Config NO_WORKSPACE_CONFIG = {.autonomy = AUTONOMY_CONTAINED};
    const PolicyQuestion question = {
        .analysis = analysis,
        .places = analyser->places,
        .config = analyser->config,
        .workspace_config = &NO_WORKSPACE_CONFIG,
        .enforcement = {"linux", true, true, true, true},
        .salt = "salt",
    };
    return policy_decide(arena, &question);
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const Analyser *analyser = prepared;
    const Host *host = analyser->places->host;
    const char *line = text_string(input);
    const size_t length = strlen(line);

    const ShellContext context = {.directories = STRINGS(arena, host->cwd), .home = host->home};
    const ShellScript script = shell_read(arena, line, &context);
    check_script(&script, length);

    const Analysis analysis = analyse_line(arena, analyser, line);
    const Verdict verdict = decide(arena, analyser, &analysis);
    REQUIRE(analysis.parsed || analysis.level >= RISK_UNKNOWN);
    REQUIRE(!analysis.refusal || verdict.decision == DECISION_DENY);
    REQUIRE(verdict.decision == DECISION_ALLOW || verdict.reasons.count);
    REQUIRE(verdict.decision != DECISION_ALLOW || analysis.level != RISK_DANGEROUS);
    for (size_t i = 0; i < analysis.parts.count; i++) {
        REQUIRE(analysis.parts.items[i].level <= analysis.level);
        check_part(&analysis.parts.items[i], &verdict, length);
    }
}
