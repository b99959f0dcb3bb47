#include "tui/cli/help.h"

#include "tui/cli/commands.h"
#include "tui/cli/output.h"

enum { NAME_COLUMNS = 26 };

static void print_blank(Arena *arena)
{
    print_line(arena, "%s", "");
}

static void print_entry(Arena *arena, const char *name, const char *rest, const char *help)
{
    const char *label = rest && *rest ? str_format(arena, "%s %s", name, rest) : name;
    print_line(arena, "  %-*s %s", NAME_COLUMNS, label, help);
}

static void print_commands(Arena *arena, const char *prefix)
{
    bool first = true;
    for (const Command *const *entry = COMMANDS; *entry; entry++) {
        const Command *command = *entry;
        if (!str_starts_with(command->name, prefix)) {
            continue;
        }
        if (first) {
            print_blank(arena);
            print_line(arena, "Commands:");
        }
        first = false;
        print_entry(arena, command->name, command->takes_argv ? NULL : command->operands,
                    command->summary);
    }
}

static void print_examples(Arena *arena, const Strings *examples)
{
    print_blank(arena);
    print_line(arena, "Examples:");
    for (size_t i = 0; i < examples->count; i++) {
        print_line(arena, "  %s", examples->items[i]);
    }
}

const char *help_synopsis(Arena *arena, const Command *command)
{
    return str_format(arena, "bailiff %s%s%s%s", command->name,
                      command->options ? " [OPTIONS]" : "", command->operands ? " " : "",
                      command->operands ? command->operands : "");
}

Strings help_examples(Arena *arena, const Command *command)
{
    return strings_split(arena, command->examples ? command->examples : "", '\n');
}

bool help_group(Arena *arena, const char *word)
{
    const char *prefix = str_format(arena, "%s ", word);
    Strings examples = {0};
    for (const Command *const *command = COMMANDS; *command; command++) {
        if (str_starts_with((*command)->name, prefix)) {
            const Strings own = help_examples(arena, *command);
            strings_extend(arena, &examples, &own);
        }
    }
    if (examples.count == 0) {
        return false;
    }
    print_line(arena, "usage: bailiff %s COMMAND [OPTIONS]", word);
    print_commands(arena, prefix);
    print_examples(arena, &examples);
    return true;
}

void help_overview(Arena *arena)
{
    print_line(arena, "usage: bailiff [COMMAND] [OPTIONS]");
    print_blank(arena);
    print_line(arena, "The approval console and sandbox between an AI agent and your machine.");
    print_commands(arena, "");
    const Strings examples =
        STRINGS(arena, "bailiff demo", "bailiff setup claude", "bailiff run -c 'make test'");
    print_examples(arena, &examples);
    print_blank(arena);
    print_line(arena, "'bailiff COMMAND --help' has a command's options and examples.");
    print_line(arena, "'bailiff --version' prints the version.");
}

void help_command(Arena *arena, const Command *command)
{
    print_line(arena, "usage: %s", help_synopsis(arena, command));
    print_blank(arena);
    print_line(arena, "%s", command->summary);
    print_commands(arena, str_format(arena, "%s ", command->name));
    if (command->options) {
        print_blank(arena);
        print_line(arena, "Options:");
    }
    for (const Option *option = command->options; option && option->name; option++) {
        print_entry(arena, option->name, option->value, option->help);
    }
    const Strings examples = help_examples(arena, command);
    print_examples(arena, &examples);
}
