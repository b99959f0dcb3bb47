#include "tui/cli/run/prompt.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "tui/format.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

enum { LONGEST_ANSWER = 4096 };

static void add_line(Text *question, const char *label, const char *text)
{
    text_addf(question, "  %-9s %s\n", label, escape_unpadded(question->arena, text));
}

static Text compose_question(Arena *arena, const char *home, const Record *record)
{
    Text question = text_new(arena);
    add_line(&question, RISK_NAMES[record->risk], record->command);
    for (size_t i = 0; i < record->diff.count; i++) {
        const Capability *added = &record->diff.items[i];
        add_line(&question, str_format(arena, "+ %s", CAP_KIND_NAMES[added->kind]),
                 format_capability(arena, home, added));
    }
    for (size_t i = 0; i < record->gaps.count; i++) {
        add_line(&question, "gap", record->gaps.items[i]);
    }
    for (size_t i = 0; i < record->offers.count; i++) {
        add_line(&question, "remembers", format_terms(arena, home, &record->offers.items[i]));
    }
    text_addf(&question, "[o]nce, %s[d]eny? ",
              record->offers.count ? "[s]ession, [p]ermanent, " : "");
    return question;
}

int prompt_open(Arena *arena, const char *home, const Record *record)
{
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY);
    const Text question = compose_question(arena, home, record);
    /* What was typed before the question is not an answer to it. */
    if (terminal < 0 || tcgetpgrp(terminal) != getpgrp() || tcflush(terminal, TCIFLUSH) != 0 ||
        !fd_write_all(terminal, question.bytes, question.length)) {
        return -1;
    }
    return fd_take(&terminal);
}

bool prompt_read(int terminal, const Record *record, Answer *answer)
{
    char line[LONGEST_ANSWER + 1];
    const ssize_t length = read(terminal, line, LONGEST_ANSWER);
    if (length <= 0) {
        return false;
    }
    line[length] = '\0';
    const size_t typed = strcspn(line, " \r\n");
    const Scope widest = record->offers.count ? SCOPE_PERMANENT : SCOPE_ONCE;
    for (Scope scope = SCOPE_ONCE; typed && scope <= widest; scope++) {
        if (strncasecmp(line, SCOPE_NAMES[scope], typed) == 0) {
            answer->approved = true;
            answer->scope = scope;
        }
    }
    return true;
}
