#include "engine/base/file.h"
#include "engine/pipeline/pipeline.h"
#include "engine/risk/catalogue/examples.h"
#include "tui/cli/admin/backend_report.h"
#include "tui/cli/admin/doctor_agents.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <strings.h>

typedef struct {
    const char *config;
    const char *state;
    const Backend *chosen;
    VECTOR(BackendReport) backends;
    AgentLinks agents;
    Strings problems; /* what would stop a run, or misjudge one */
} Report;

static void note_problem(Cli *cli, Report *report)
{
    strings_push(cli->arena, &report->problems, str_copy(cli->arena, cli->error.message));
}

static void check_rules_backends(Cli *cli, Report *report)
{
    const Rules *rules = &cli->engine->config.rules;
    for (size_t i = 0; i < rules->count; i++) {
        const Rule *rule = &rules->items[i];
        for (size_t j = 0; rule->backend && j < report->backends.count; j++) {
            const BackendReport *named = &report->backends.items[j];
            if (named->unavailable && strcasecmp(named->backend->name, rule->backend) == 0) {
                doc_fail(rule->origin, &cli->error, "this rule's backend, %s, is unavailable",
                         rule->backend);
                note_problem(cli, report);
            }
        }
    }
}

/* False when a file of the owner's is broken, so that nothing else can be examined. */
static bool examine(Cli *cli, Report *report)
{
    static const Request PLAIN_REQUEST = {0};
    Engine *engine = cli->engine;
    Location here;
    if (!engine || !pipeline_locate(engine, cli->arena, &PLAIN_REQUEST, &here, &cli->error)) {
        note_problem(cli, report);
        return false;
    }
    report->config = engine->config.path;
    report->state = engine->host.state_directory;
    const Examples examples = examples_of_owner(cli->arena, here.analyser->catalogue);
    report->problems = examples_run(cli->arena, here.analyser, &examples);
    if (!engine_store(engine, &cli->error)) {
        note_problem(cli, report);
    }
    report->chosen = engine_backend(engine, &cli->error);
    if (!report->chosen) {
        error_prefix(&cli->error, "'fallback: %s' applies",
                     FALLBACK_NAMES[engine->config.fallback]);
        note_problem(cli, report);
    }
    for (size_t i = 0; i < engine->registry->count; i++) {
        VECTOR_PUSH(
            cli->arena, &report->backends,
            backend_examine(cli->arena, here.analyser->places, engine->registry->backends[i]));
    }
    check_rules_backends(cli, report);
    report->agents = agent_links_examine(cli->arena, here.analyser->places, &report->problems);
    return true;
}

static void print_as_json(Arena *arena, const Report *report)
{
    json_t *backends = json_new_array(arena);
    for (size_t i = 0; i < report->backends.count; i++) {
        json_push(arena, backends, backend_report_to_json(arena, &report->backends.items[i]));
    }
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "version", BAILIFF_VERSION);
    json_put_string(arena, object, "config", report->config);
    json_put_string(arena, object, "state", report->state);
    json_put_string(arena, object, "backend", report->chosen ? report->chosen->name : NULL);
    json_put(arena, object, "backends", backends);
    json_put(arena, object, "agents", agent_links_to_json(arena, &report->agents));
    json_put_strings(arena, object, "problems", &report->problems);
    print_json(arena, object);
}

static void print_for_people(Arena *arena, const Report *report)
{
    print_line(arena, "bailiff %s", BAILIFF_VERSION);
    if (report->config) {
        print_line(arena, "config  %s%s", report->config,
                   file_exists(report->config) ? "" : " (not there, so the defaults apply)");
        print_line(arena, "state   %s", report->state);
    }
    for (size_t i = 0; i < report->backends.count; i++) {
        const BackendReport *backend = &report->backends.items[i];
        print_line(arena, "%s", "");
        backend_report_print(arena, backend, backend->backend == report->chosen);
    }
    agent_links_print(arena, &report->agents);
    print_line(arena, "%s", "");
    for (size_t i = 0; i < report->problems.count; i++) {
        print_line(arena, "Problem: %s", report->problems.items[i]);
    }
    if (report->problems.count == 0) {
        print_line(arena, "No problems found.");
    }
}

static int doctor(Cli *cli)
{
    Report report = {0};
    const bool configured = examine(cli, &report);
    if (cli_has(cli, "--json")) {
        print_as_json(cli->arena, &report);
    } else if (configured) {
        print_for_people(cli->arena, &report);
    }
    if (!configured) {
        return cli_fail_usage(cli);
    }
    return report.problems.count ? STATUS_FAILED : STATUS_OK;
}

const Command DOCTOR_COMMAND = {
    .name = "doctor",
    .summary = "Check the set-up, and show what is enforced and which agents are connected",
    .options = JSON_ONLY_OPTIONS,
    .tolerates_bad_config = true,
    .examples = "bailiff doctor",
    .run = doctor,
};
