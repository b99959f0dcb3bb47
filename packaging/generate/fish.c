/* The fish template's list of topics, and its `complete` lines. */
#include "packaging/generate/generate.h"

static const char *quoted(Arena *arena, const char *string)
{
    return str_format(arena, "'%s'", with_backslashes(arena, string, "\\'"));
}

static void start_line(Text *out, const char *condition, const Topic *topic)
{
    text_addf(out, "complete -c bailiff -n '%s %s'", condition, topic->name);
}

static void write_value(Text *out, Value value)
{
    static const char *const FLAGS[] = {[VALUE_TEXT] = " -f",
                                        [VALUE_FILE] = " -F",
                                        [VALUE_DIRECTORY] = " -fa '(__fish_complete_directories)'",
                                        [VALUE_PROGRAM] = " -fa '(__bailiff_program)'"};
    if (value.kind == VALUE_CHOICE) {
        text_addf(out, " -fa '%s'", value.choices);
    } else {
        text_add(out, FLAGS[value.kind]);
    }
}

static void write_option(Text *out, const Topic *topic, const Option *option)
{
    const bool is_long = str_starts_with(option->name, "--");
    start_line(out, "__bailiff_in", topic);
    text_addf(out, " %s %s", is_long ? "-l" : "-s", option->name + (is_long ? 2 : 1));
    if (option->value) {
        text_add(out, " -r");
        write_value(out, value_of_option(out->arena, option));
    }
    text_addf(out, " -d %s\n", quoted(out->arena, option->help));
}

static void write_operand(Text *out, const Topic *topic)
{
    if (topic->operand.kind == VALUE_CHOICE) {
        start_line(out, "__bailiff_in", topic);
        text_add(out, " -f\n");
        text_addf(
            out, "complete -c bailiff -n '__bailiff_in %s; and not __fish_seen_subcommand_from %s'",
            topic->name, topic->operand.choices);
    } else {
        start_line(out, "__bailiff_in", topic);
    }
    write_value(out, topic->operand);
    text_add_char(out, '\n');
}

static void write_topic(Text *out, const Topic *topic)
{
    text_add_char(out, '\n');
    if (*topic->name) {
        text_addf(out, "set -a __bailiff_topics '%s'\n", topic->name);
    }
    for (size_t i = 0; i < topic->children.count; i++) {
        const Topic *child = topic->children.items[i];
        start_line(out, "__bailiff_right_after", topic);
        text_addf(out, " -a %s -d %s\n", child->word, quoted(out->arena, child->summary));
    }
    for (size_t i = 0; i < topic->options.count; i++) {
        write_option(out, topic, topic->options.items[i]);
    }
    write_operand(out, topic);
}

void write_fish(Text *out)
{
    const Topics topics = topics_list(out->arena);
    for (size_t i = 0; i < topics.count; i++) {
        write_topic(out, topics.items[i]);
    }
}
