/* The arms of the bash template's `case`: what each topic accepts. */
#include "packaging/generate/generate.h"

static const char *value_spec(Value value)
{
    static const char *const KINDS[] = {[VALUE_TEXT] = ":text",
                                        [VALUE_FILE] = ":file",
                                        [VALUE_DIRECTORY] = ":directory",
                                        [VALUE_PROGRAM] = ":command"};
    return value.kind == VALUE_CHOICE ? value.choices : KINDS[value.kind];
}

static void write_topic(Text *out, const Topic *topic)
{
    text_addf(out, "    '%s')\n        commands='", topic->name);
    for (size_t i = 0; i < topic->children.count; i++) {
        text_addf(out, "%s%s", i ? " " : "", topic->children.items[i]->word);
    }
    text_addf(out, "' operand='%s' takes_argv=%d\n        options=(", value_spec(topic->operand),
              topic->takes_argv);
    for (size_t i = 0; i < topic->options.count; i++) {
        const Option *option = topic->options.items[i];
        text_addf(out, "%s[%s]='%s'", i ? " " : "", option->name,
                  option->value ? value_spec(value_of_option(out->arena, option)) : "");
    }
    text_add(out, ")\n        ;;\n");
}

void write_bash(Text *out)
{
    const Topics topics = topics_list(out->arena);
    for (size_t i = 0; i < topics.count; i++) {
        write_topic(out, topics.items[i]);
    }
}
