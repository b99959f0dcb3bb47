#include "tui/cli/cli.h"

#include "engine/base/quantity.h"
#include "tui/cli/output.h"

#include <string.h>
#include <strings.h>

const Option JSON_ONLY_OPTIONS[] = {{"--json", NULL, "print JSON, one object a line", false}, {0}};
const Option HELP_OPTION = {"--help", NULL, "show this help", true};

static const Option *find_option(const Command *command, const char *name)
{
    for (const Option *option = command->options; option && option->name; option++) {
        if (str_equal(option->name, name)) {
            return option;
        }
    }
    return str_equal(name, "--help") || str_equal(name, "-h") ? &HELP_OPTION : NULL;
}

static bool fail_unknown_option(Cli *cli, const char *name)
{
    Strings names = {0};
    for (const Option *option = cli->command->options; option && option->name; option++) {
        strings_push(cli->arena, &names, option->name);
    }
    const char *nearest =
        str_nearest((const char *const *)strings_to_array(cli->arena, &names), name);
    if (nearest && strlen(name) > 2) {
        return error_set(&cli->error, "unknown option %s; did you mean %s?", name, nearest);
    }
    return error_set(&cli->error, "unknown option %s; see 'bailiff %s --help'", name,
                     cli->command->name);
}

/* Takes the option at `*index`, and moves past its value if that is the next argument. */
static bool take_option(Cli *cli, const Strings *arguments, size_t *index)
{
    const char *argument = arguments->items[*index];
    const char *equals = str_starts_with(argument, "--") ? strchr(argument, '=') : NULL;
    const char *name =
        equals ? str_copy_n(cli->arena, argument, (size_t)(equals - argument)) : argument;
    const char *value = equals ? equals + 1 : NULL;
    const Option *option = find_option(cli->command, name);

    if (!option) {
        return fail_unknown_option(cli, name);
    }
    if (value && !option->value) {
        return error_set(&cli->error, "%s takes no value", name);
    }
    if (!value && option->value) {
        if (++*index == arguments->count) {
            return error_set(&cli->error, "%s needs a value: %s", name, option->value);
        }
        value = arguments->items[*index];
    }
    if (option->value && !option->repeats && cli_has(cli, name)) {
        return error_set(&cli->error, "%s is given twice", name);
    }
    VECTOR_PUSH(cli->arena, &cli->options, (GivenOption){option, value});
    return true;
}

static bool check_operands(Cli *cli)
{
    const Command *command = cli->command;
    if (cli->operands.count < command->least_operands) {
        return error_set(&cli->error, "missing %s; see 'bailiff %s --help'", command->operands,
                         command->name);
    }
    if (cli->operands.count > command->most_operands) {
        return error_set(&cli->error, "unexpected '%s'; see 'bailiff %s --help'",
                         cli->operands.items[command->most_operands], command->name);
    }
    return true;
}

bool cli_parse(Cli *cli, const Strings *arguments)
{
    bool options_ended = false;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (options_ended || argument[0] != '-' || argument[1] == '\0') {
            strings_push(cli->arena, &cli->operands, argument);
            options_ended = options_ended || cli->command->takes_argv;
        } else if (str_equal(argument, "--")) {
            options_ended = true;
        } else if (!take_option(cli, arguments, &i)) {
            return false;
        }
    }
    return cli_has(cli, HELP_OPTION.name) || check_operands(cli);
}

static const GivenOption *find_given(const Cli *cli, const char *option)
{
    for (size_t i = 0; i < cli->options.count; i++) {
        if (str_equal(cli->options.items[i].option->name, option)) {
            return &cli->options.items[i];
        }
    }
    return NULL;
}

bool cli_has(const Cli *cli, const char *option)
{
    return find_given(cli, option) != NULL;
}

const char *cli_value(const Cli *cli, const char *option)
{
    const GivenOption *given = find_given(cli, option);
    return given ? given->value : NULL;
}

Strings cli_values(const Cli *cli, const char *option)
{
    Strings values = {0};
    for (size_t i = 0; i < cli->options.count; i++) {
        if (str_equal(cli->options.items[i].option->name, option)) {
            strings_push(cli->arena, &values, cli->options.items[i].value);
        }
    }
    return values;
}

bool cli_reject(Cli *cli, const char *option, const char *expected, const char *found)
{
    return error_set(&cli->error, "%s: expected %s, found '%s'", option, expected, found);
}

bool cli_number(Cli *cli, const char *option, int64_t *number)
{
    const char *value = cli_value(cli, option);
    return !value || str_to_number(value, number) ||
           cli_reject(cli, option, "a whole number", value);
}

bool cli_duration_ms(Cli *cli, const char *option, int64_t *milliseconds)
{
    const char *value = cli_value(cli, option);
    return !value || quantity_duration_ms(value, milliseconds) ||
           cli_reject(cli, option, "seconds, or a time such as 5m", value);
}

bool cli_choice(Cli *cli, const char *option, const char *const *choices, int *index)
{
    const char *value = cli_value(cli, option);
    Strings named = {0};
    for (int i = 0; value && choices[i]; i++) {
        if (!*choices[i]) {
            continue;
        }
        if (strcasecmp(choices[i], value) == 0) {
            *index = i;
            return true;
        }
        strings_push(cli->arena, &named, choices[i]);
    }
    return !value ||
           cli_reject(cli, option,
                      str_format(cli->arena, "one of %s", strings_join(cli->arena, &named, ", ")),
                      value);
}

bool cli_id(Cli *cli, int64_t *id)
{
    const char *text = cli->operands.count ? cli->operands.items[0] : "";
    return str_to_number(text + (*text == '#'), id) || cli_reject(cli, "ID", "a number", text);
}

int cli_fail(Cli *cli)
{
    print_notice(cli->arena, "%s", cli->error.message);
    return cli->command && cli->command->runs_child ? STATUS_RUN_FAILED : STATUS_FAILED;
}

int cli_fail_usage(Cli *cli)
{
    const int status = cli_fail(cli);
    return status == STATUS_FAILED ? STATUS_USAGE : status;
}
