/* `bailiff backend`: looking at the backends, and looking after what they keep. */
#include "engine/admin/profile.h"
#include "engine/base/escape.h"
#include "engine/pipeline/pipeline.h"
#include "tui/cli/admin/backend_report.h"
#include "tui/cli/commands.h"
#include "tui/cli/confirm.h"
#include "tui/cli/output.h"
#include "tui/cli/run/request_options.h"

#include <stdio.h>
#include <string.h>

static const Backend *named_backend(Cli *cli)
{
    const Backend *backend = NULL;
    if (backend_find(cli->arena, cli->engine->registry, cli->operands.items[0], &backend,
                     &cli->error) &&
        !backend) {
        error_set(&cli->error, "name one backend; 'bailiff backend list' shows them");
    }
    return backend;
}

/* NULL, with an error, when a file of the owner's is broken. */
static const Places *find_places(Cli *cli)
{
    static const Request PLAIN_REQUEST = {0};
    Location here;
    return pipeline_locate(cli->engine, cli->arena, &PLAIN_REQUEST, &here, &cli->error)
               ? here.analyser->places
               : NULL;
}

static int list(Cli *cli)
{
    Arena *arena = cli->arena;
    const Places *places = find_places(cli);
    if (!places) {
        return cli_fail_usage(cli);
    }
    const Registry *registry = cli->engine->registry;
    const Backend *in_use = engine_backend(cli->engine, &cli->error);
    for (size_t i = 0; i < registry->count; i++) {
        const Backend *backend = registry->backends[i];
        const BackendReport report = backend_examine(arena, places, backend);
        if (cli_has(cli, "--json")) {
            json_t *object = backend_report_to_json(arena, &report);
            json_put_bool(arena, object, "in_use", backend == in_use);
            print_json(arena, object);
            continue;
        }
        const char *state = report.unavailable ? "unavailable" : "available";
        print_line(arena, "%-11s %-12s %s", backend->name, backend == in_use ? "in use" : state,
                   backend->summary);
    }
    return STATUS_OK;
}

static int do_chore(Cli *cli, const Backend *backend, BackendChore *chore, size_t *printed)
{
    Strings lines = {0};
    const bool done = chore(cli->arena, &cli->engine->host, &lines, &cli->error);
    for (size_t i = 0; i < lines.count; i++) {
        print_line(cli->arena, "%s", lines.items[i]);
    }
    *printed += lines.count;
    if (!done) {
        error_prefix(&cli->error, "%s", backend->name);
        return cli_fail(cli);
    }
    return STATUS_OK;
}

static int status(Cli *cli)
{
    const Backend *backend = named_backend(cli);
    const Places *places = backend ? find_places(cli) : NULL;
    if (!places) {
        return cli_fail_usage(cli);
    }
    const BackendReport report = backend_examine(cli->arena, places, backend);
    backend_report_print(cli->arena, &report, backend == engine_backend(cli->engine, &cli->error));
    if (backend->status && do_chore(cli, backend, backend->status, &(size_t){0}) != STATUS_OK) {
        return STATUS_FAILED;
    }
    return report.unavailable ? STATUS_FAILED : STATUS_OK;
}

static int set_up(Cli *cli)
{
    const Backend *backend = named_backend(cli);
    if (!backend) {
        return cli_fail_usage(cli);
    }
    if (backend->setup) {
        return do_chore(cli, backend, backend->setup, &(size_t){0});
    }
    if (!backend->available(cli->arena, &cli->engine->host, &cli->error)) {
        error_prefix(&cli->error, "Bailiff cannot set up %s for you", backend->name);
        return cli_fail(cli);
    }
    print_line(cli->arena, "%s is ready, and needs no setting up.", backend->name);
    return STATUS_OK;
}

static int reset(Cli *cli)
{
    const Backend *backend = named_backend(cli);
    if (!backend) {
        return cli_fail_usage(cli);
    }
    if (!backend->reset) {
        error_set(&cli->error, "%s keeps nothing to reset", backend->name);
        return cli_fail(cli);
    }
    const char *question =
        str_format(cli->arena, "Destroy all that is installed or kept in %s?", backend->name);
    if (!cli_has(cli, "--confirm") && !confirm_on_terminal(cli->arena, question)) {
        error_set(&cli->error, "nothing was reset; --confirm destroys all that %s keeps",
                  backend->name);
        return cli_fail(cli);
    }
    return do_chore(cli, backend, backend->reset, &(size_t){0});
}

/* One that was not named is passed over where it cannot work, and so has left nothing in reach. */
static bool is_to_prune(Cli *cli, const Backend *backend, const Backend *named)
{
    return backend->prune &&
           (named ? backend == named
                  : backend->available(cli->arena, &cli->engine->host, &cli->error));
}

static int prune(Cli *cli)
{
    const Backend *named = cli->operands.count ? named_backend(cli) : NULL;
    if (cli->operands.count && !named) {
        return cli_fail_usage(cli);
    }
    const Registry *registry = cli->engine->registry;
    int result = STATUS_OK;
    size_t printed = 0;
    for (size_t i = 0; i < registry->count; i++) {
        const Backend *backend = registry->backends[i];
        if (is_to_prune(cli, backend, named) &&
            do_chore(cli, backend, backend->prune, &printed) != STATUS_OK) {
            result = STATUS_FAILED;
        }
    }
    if (result == STATUS_OK && printed == 0) {
        print_line(cli->arena, "Nothing to prune.");
    }
    return result;
}

/* Without a command, it is the profile of one that needs nothing but what the options give. */
static bool read_profiled(Cli *cli, Request *request)
{
    cli->operands = (Strings){cli->operands.items + 1, cli->operands.count - 1, 0};
    if (!cli->operands.count && !cli_has(cli, "-c")) {
        cli->operands = STRINGS(cli->arena, "true");
    }
    if (cli_has(cli, "--backend")) {
        return error_set(&cli->error, "name the backend once, without --backend");
    }
    return request_read_command(cli, &request->subject.command) &&
           request_read_options(cli, request);
}

/* Its backslashes are the profile's own syntax, so they are not doubled. */
static void print_profile(Arena *arena, const char *text)
{
    Text shown = text_new(arena);
    for (const char *end = text + strlen(text); text < end;) {
        if (*text == '\\' || *text == '\n') {
            text_add_bytes(&shown, text++, 1);
        } else {
            text += escape_character(&shown, text, (size_t)(end - text), false);
        }
    }
    printf("%s", text_string(&shown));
}

static int profile(Cli *cli)
{
    const Backend *backend = named_backend(cli);
    Request request = {0};
    if (!backend || !read_profiled(cli, &request)) {
        return cli_fail_usage(cli);
    }
    if (!backend->profile) {
        error_set(&cli->error, "%s has no profile; 'bailiff check' shows what a command would get",
                  backend->name);
        return cli_fail(cli);
    }
    const char *text = profile_request(cli->engine, cli->arena, backend, &request, &cli->error);
    if (!text) {
        return cli_fail(cli);
    }
    print_profile(cli->arena, text);
    return STATUS_OK;
}

const Command BACKEND_LIST_COMMAND = {
    .name = "backend list",
    .summary = "List the backends, and which of them work here",
    .options = JSON_ONLY_OPTIONS,
    .examples = "bailiff backend list",
    .run = list,
};

const Command BACKEND_STATUS_COMMAND = {
    .name = "backend status",
    .operands = "NAME",
    .summary = "Show what a backend enforces and keeps, or why it is unavailable",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff backend status docker",
    .run = status,
};

const Command BACKEND_SETUP_COMMAND = {
    .name = "backend setup",
    .operands = "NAME",
    .summary = "Make what a backend needs, such as its distro",
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff backend setup wsl",
    .run = set_up,
};

static const Option RESET_OPTIONS[] = {
    {"--confirm", NULL, "do not ask first", false},
    {0},
};

const Command BACKEND_RESET_COMMAND = {
    .name = "backend reset",
    .operands = "NAME",
    .summary = "Destroy what a backend keeps, and set it up anew",
    .options = RESET_OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples = "bailiff backend reset wsl --confirm",
    .run = reset,
};

const Command BACKEND_PRUNE_COMMAND = {
    .name = "backend prune",
    .operands = "[NAME]",
    .summary = "Remove the containers and sandboxes that ended runs left",
    .most_operands = 1,
    .examples = "bailiff backend prune\n"
                "bailiff backend prune docker",
    .run = prune,
};

static const Option PROFILE_OPTIONS[] = {
    REQUEST_OPTIONS,
    {0},
};

const Command BACKEND_PROFILE_COMMAND = {
    .name = "backend profile",
    .operands = "NAME [-- PROGRAM...]",
    .summary = "Print what would confine a run, on any machine",
    .options = PROFILE_OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .examples = "bailiff backend profile seatbelt --mode workspace-write --net example.test\n"
                "bailiff backend profile seatbelt -c 'make test'",
    .run = profile,
};
