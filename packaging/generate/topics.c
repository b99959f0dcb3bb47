/* Arranges the flat command table as the tree that a shell completes along. */
#include "packaging/generate/generate.h"
#include "tui/cli/commands.h"

static const Option VERSION_OPTION = {"--version", NULL, "show the version", false};

static Topic *add_topic(Arena *arena, Topics *topics, const char *name, const char *word)
{
    Topic *topic = ARENA_NEW(arena, Topic);
    *topic = (Topic){.name = name, .word = word, .operand = {VALUE_TEXT, ""}};
    VECTOR_PUSH(arena, &topic->options, &HELP_OPTION);
    VECTOR_PUSH(arena, topics, topic);
    return topic;
}

static Topic *child_of(Arena *arena, Topics *topics, Topic *parent, const char *word)
{
    for (size_t i = 0; i < parent->children.count; i++) {
        if (str_equal(parent->children.items[i]->word, word)) {
            return parent->children.items[i];
        }
    }
    const char *name = *parent->name ? str_format(arena, "%s %s", parent->name, word) : word;
    Topic *child = add_topic(arena, topics, name, word);
    VECTOR_PUSH(arena, &parent->children, child);
    return child;
}

static void describe_command(Arena *arena, Topic *topic, const Command *command)
{
    topic->summary = command->summary;
    topic->operand = value_of_first_operand(arena, command);
    topic->takes_argv = command->takes_argv;
    for (const Option *option = command->options; option && option->name; option++) {
        VECTOR_PUSH(arena, &topic->options, option);
    }
}

static const char *summary_of_group(Arena *arena, const Topic *group)
{
    Strings words = {0};
    for (size_t i = 0; i < group->children.count; i++) {
        strings_push(arena, &words, group->children.items[i]->word);
    }
    return strings_join(arena, &words, ", ");
}

Topics topics_list(Arena *arena)
{
    Topics topics = {0};
    Topic *start = add_topic(arena, &topics, "", "");
    VECTOR_PUSH(arena, &start->options, &VERSION_OPTION);
    for (const Command *const *command = COMMANDS; *command; command++) {
        const Strings words = strings_split(arena, (*command)->name, ' ');
        Topic *topic = start;
        for (size_t i = 0; i < words.count; i++) {
            topic = child_of(arena, &topics, topic, words.items[i]);
        }
        describe_command(arena, topic, *command);
    }
    for (size_t i = 0; i < topics.count; i++) {
        if (!topics.items[i]->summary) {
            topics.items[i]->summary = summary_of_group(arena, topics.items[i]);
        }
    }
    return topics;
}
