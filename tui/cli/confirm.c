#include "tui/cli/confirm.h"

#include "engine/base/text.h"

#include <stdio.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

enum { LONGEST_ANSWER = 64 };

bool confirm_on_terminal(Arena *arena, const char *question)
{
    /* What was typed before the question is not an answer to it. */
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || tcflush(STDIN_FILENO, TCIFLUSH) != 0) {
        return false;
    }
    char line[LONGEST_ANSWER];
    if (printf("%s [y/N] ", question) < 0 || fflush(stdout) != 0 ||
        !fgets(line, sizeof line, stdin)) {
        return false;
    }
    const char *answer = str_trim(arena, line);
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}
