#include "engine/expression/expression.h"
#include "tui/cli/commands.h"

#include <stdio.h>

/* JavaScript has one kind of number, so none is too large to be read. */
static json_t *read_context(Cli *cli)
{
    const char *text = cli_has(cli, "--context") ? cli_value(cli, "--context") : "{}";
    json_error_t problem;
    json_t *context =
        json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
    if (!context) {
        error_set(&cli->error, "--context is not JSON: %s", problem.text);
    } else if (!json_is_object(context)) {
        json_decref(context);
        cli_reject(cli, "--context", "a JSON object", text);
        return NULL;
    }
    return context;
}

static int evaluate(Cli *cli)
{
    json_auto_t *context = read_context(cli);
    if (!context) {
        return cli_fail_usage(cli);
    }
    const char *result =
        expression_evaluate_text(cli->arena, cli->operands.items[0], context, &cli->error);
    if (!result) {
        return cli_fail(cli);
    }
    (void)puts(result); /* main() checks stdout at the end */
    return STATUS_OK;
}

static const Option OPTIONS[] = {
    {"--context", "JSON", "an object whose fields become variables", false},
    {0},
};

const Command EVAL_COMMAND = {
    .name = "eval",
    .operands = "EXPR",
    .summary = "Evaluate JavaScript with no files or network, and print JSON",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = 1,
    .examples =
        "bailiff eval '6 * 7'\n"
        "bailiff eval 'argv.includes(\"main\")' --context '{\"argv\": [\"git\", \"push\"]}'",
    .run = evaluate,
};
