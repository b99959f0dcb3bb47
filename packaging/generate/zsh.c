/* The arms of the zsh template's `case`: each topic's commands, and its specs for _arguments. */
#include "packaging/generate/generate.h"

static void write_item(Text *out, const char *item)
{
    text_add(out, "\n            '");
    for (; *item; item++) {
        if (*item == '\'') {
            text_add(out, "'\\''");
            continue;
        }
        text_add_char(out, *item);
    }
    text_add_char(out, '\'');
}

static const char *action_of(Arena *arena, Value value)
{
    static const char *const ACTIONS[] = {[VALUE_TEXT] = " ",
                                          [VALUE_FILE] = "_files",
                                          [VALUE_DIRECTORY] = "_files -/",
                                          [VALUE_PROGRAM] = "_normal"};
    return value.kind == VALUE_CHOICE ? str_format(arena, "(%s)", value.choices)
                                      : ACTIONS[value.kind];
}

static const char *option_spec(Arena *arena, const Option *option)
{
    const char *help = with_backslashes(arena, option->help, "\\[]:");
    if (!option->value) {
        return str_format(arena, "%s[%s]", option->name, help);
    }
    return str_format(arena, "%s%s%s[%s]:%s:%s", option->repeats ? "*" : "", option->name,
                      str_starts_with(option->name, "--") ? "=" : "", help,
                      with_backslashes(arena, option->value, "\\:"),
                      action_of(arena, value_of_option(arena, option)));
}

static void write_operands(Text *out, const Topic *topic)
{
    const char *action = action_of(out->arena, topic->operand);
    if (topic->children.count) {
        write_item(out, "1:command:{_describe command subcommands}");
    } else if (topic->operand.kind == VALUE_PROGRAM) {
        write_item(out, "(-)1:program:_command_names -e");
        write_item(out, str_format(out->arena, "*::argument:%s", action));
    } else if (topic->takes_argv) {
        write_item(out, str_format(out->arena, "(-)1:operand:%s", action));
        write_item(out, "*:argument:_files");
    } else {
        write_item(out, str_format(out->arena, "1:operand:%s", action));
        write_item(out, "*:operand: ");
    }
}

static void write_topic(Text *out, const Topic *topic)
{
    text_addf(out, "    '%s')\n        subcommands=(", topic->name);
    for (size_t i = 0; i < topic->children.count; i++) {
        const Topic *child = topic->children.items[i];
        write_item(out, str_format(out->arena, "%s:%s", child->word, child->summary));
    }
    text_add(out, ")\n        specs=(");
    for (size_t i = 0; i < topic->options.count; i++) {
        write_item(out, option_spec(out->arena, topic->options.items[i]));
    }
    write_operands(out, topic);
    text_add(out, ")\n        ;;\n");
}

void write_zsh(Text *out)
{
    const Topics topics = topics_list(out->arena);
    for (size_t i = 0; i < topics.count; i++) {
        write_topic(out, topics.items[i]);
    }
}
