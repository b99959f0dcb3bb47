/* The manual page's section on commands, in roff. */
#include "packaging/generate/generate.h"
#include "tui/cli/commands.h"
#include "tui/cli/help.h"

#include <string.h>

/* Left alone, roff would turn these into typographic marks that no shell accepts. */
static const char *roff(Arena *arena, const char *string)
{
    static const char SPECIAL[] = "\\-'`\"~^";
    static const char *const ESCAPES[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                          "\\(dq", "\\(ti", "\\(ha"};
    Text text = text_new(arena);
    text_add(&text, *string == '.' ? "\\&" : "");
    for (; *string; string++) {
        const char *special = strchr(SPECIAL, *string);
        if (special) {
            text_add(&text, ESCAPES[special - SPECIAL]);
        } else {
            text_add_char(&text, *string);
        }
    }
    return text_string(&text);
}

static void write_option(Text *out, const Option *option)
{
    text_addf(out, ".TP\n\\fB%s\\fR", roff(out->arena, option->name));
    if (option->value) {
        text_addf(out, " \\fI%s\\fR", roff(out->arena, option->value));
    }
    text_addf(out, "\n%s%s\n", roff(out->arena, option->help),
              option->value && option->repeats ? " (repeatable)" : "");
}

static void write_command(Text *out, const Command *command)
{
    Arena *arena = out->arena;
    text_addf(out, ".SS \"%s\"\n%s.\n", roff(arena, help_synopsis(arena, command)),
              roff(arena, command->summary));
    for (const Option *option = command->options; option && option->name; option++) {
        write_option(out, option);
    }
    const Strings examples = help_examples(arena, command);
    text_add(out, ".PP\n.RS 4\n.EX\n");
    for (size_t i = 0; i < examples.count; i++) {
        text_addf(out, "%s\n", roff(arena, examples.items[i]));
    }
    text_add(out, ".EE\n.RE\n");
}

void write_manual(Text *out)
{
    for (const Command *const *command = COMMANDS; *command; command++) {
        write_command(out, *command);
    }
}
