#include "backends/e2b/helper/scripts.h"

#include <inttypes.h>

#define REMOTE_MARKED REMOTE_OWN "/marked"
#define REMOTE_LEFTOVERS REMOTE_OWN "/leftovers"

/* The command's file goes first, so that a start that is still on its way runs nothing. */
#define KILL_ALL "rm -f " REMOTE_COMMAND "\nsweep || { echo a process survives >&2; exit 1; }\n"

static const char *with_functions(Arena *arena, int64_t mark, const char *body)
{
    return str_format(
        arena,
        "mark=%" PRId64 "\n"
        "marked() {\n"
        "  for file in $(grep -ls \"^Max cpu time .* $mark  *seconds\" /proc/[0-9]*/limits); do\n"
        "    entry=${file%%/limits}\n"
        "    if grep -qs '^State:.[^ZX]' $entry/task/*/status; then echo ${entry#/proc/}; fi\n"
        "  done\n"
        "}\n"
        "sweep() {\n"
        "  round=0\n"
        "  while pids=$(marked); [ -n \"$pids\" ]; do\n"
        "    [ $((round += 1)) -le 50 ] || return 1\n"
        "    kill -s KILL $pids 2>/dev/null\n"
        "    [ $round -lt 5 ] || sleep 0.05\n"
        "  done\n"
        "}\n"
        "%s",
        mark, body);
}

/* The outer shell's stderr is closed, or it would announce a death by signal. The inner one is a
 * login shell, as in E2B's own SDK, so that the template's PATH applies. */
const char *script_run(Arena *arena, int64_t mark)
{
    return with_functions(arena, mark,
                          "exec 3>&2 2>/dev/null\n"
                          "trap : HUP INT QUIT TERM\n"
                          "(exec 2>&3 3>&-; ulimit -t $mark || exit 125\n"
                          " : >" REMOTE_MARKED "; exec /bin/bash -l " REMOTE_COMMAND ")\n"
                          "status=$?\n"
                          "set -- $(marked)\n"
                          "[ $# = 0 ] || { echo $# >" REMOTE_LEFTOVERS "; sweep; }\n"
                          "exit $status\n");
}

/* A signal can arrive before the command has its mark, and then waits for that. */
const char *script_signal(Arena *arena, int64_t mark, const char *name)
{
    return with_functions(arena, mark,
                          str_format(arena,
                                     "round=0\n"
                                     "while [ -e " REMOTE_COMMAND " ] && [ ! -e " REMOTE_MARKED
                                     " ] && [ $((round += 1)) -le 200 ]; do sleep 0.05; done\n"
                                     "kill -s %s $(marked); exit 0\n",
                                     name));
}

const char *script_kill(Arena *arena, int64_t mark)
{
    return with_functions(arena, mark, KILL_ALL);
}

const char *script_tidy(Arena *arena, int64_t mark)
{
    return with_functions(arena, mark,
                          KILL_ALL "cat " REMOTE_LEFTOVERS " 2>/dev/null\nrm -rf " REMOTE_OWN "\n");
}
