#include "backends/docker/launcher.h"

#include "engine/base/escape.h"

#define CARRIER "BAILIFF_ENVIRONMENT"

/* Both clients pass the owner's proxies on by themselves, passwords included. */
static const char *const PROXIES[] = {"http_proxy", "https_proxy", "ftp_proxy",   "all_proxy",
                                      "no_proxy",   "HTTP_PROXY",  "HTTPS_PROXY", "FTP_PROXY",
                                      "ALL_PROXY",  "NO_PROXY",    NULL};

/* For `bash --norc -c -- LINE ...`. Bailiff's own wrappers around a line say `builtin`. */
#define CHOOSE_SHELL                                                                               \
    "shift; if command -v bash >/dev/null; then set -- bash \"$@\"; else __bailiff_sh=$4;"         \
    " shift 4; set -- /bin/sh -c \"builtin() { command \\\"\\$@\\\"; }; $__bailiff_sh\" \"$@\";"   \
    " fi; "

/* The command is a child, because process 1 ignores the signals that it does not handle. The
 * shell's own "Killed" is no part of the command's output. */
#define START                                                                                      \
    "trap : INT QUIT; exec 3>&2 2>/dev/null;"                                                      \
    " (exec 2>&3 3>&-; eval \"unset " CARRIER "; $" CARRIER "\"; exec \"$@\"); status=$?;"         \
    " case $status in 2|127) [ -z \"$__bailiff_sh\" ] ||"                                          \
    " echo 'bailiff: the image has no bash, so sh ran this line' >&3;; esac; exit $status"

bool launcher_is_line(Arena *arena, const Strings *argv)
{
    const Strings by_path = STRINGS(arena, "/bin/bash", "--norc", "-c", "--");
    const Strings by_name = STRINGS(arena, "bash", "--norc", "-c", "--");
    return argv->count > by_path.count &&
           (strings_start_with(argv, &by_path) || strings_start_with(argv, &by_name));
}

void launcher_add_arguments(Arena *arena, const char *image, const Strings *argv,
                            Strings *arguments)
{
    for (const char *const *name = PROXIES; *name; name++) {
        strings_pushf(arena, arguments, "--env=%s=", *name);
    }
    const char *script = launcher_is_line(arena, argv) ? (CHOOSE_SHELL START) : (START);
    const Strings last =
        STRINGS(arena, "--env", CARRIER, "--entrypoint=/bin/sh", "--", image, "-c", script, "sh");
    strings_extend(arena, arguments, &last);
    strings_extend(arena, arguments, argv);
}

const char *launcher_variable(Arena *arena, const Strings *environment)
{
    const Strings proxies = strings_from_array(arena, PROXIES);
    Text script = text_new(arena);
    text_addf(&script, CARRIER "=unset %s", strings_join(arena, &proxies, " "));
    for (size_t i = 0; i < environment->count; i++) {
        /* With `command`, a read-only name does not end the shell. */
        text_addf(&script, "; command export %s", escape_shell_word(arena, environment->items[i]));
    }
    return text_string(&script);
}
