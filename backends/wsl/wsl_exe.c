#include "backends/wsl/wsl_exe.h"

#include "backends/wsl/message.h"
#include "backends/wsl/scripts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/scratch.h"

bool wsl_open(Arena *arena, const Host *host, Wsl *wsl, Error *error)
{
    const char *name = setting_text(host, WSL_NAME, "program", "wsl.exe");
    *wsl = (Wsl){.arena = arena, .host = host, .program = client_find(arena, host, name)};
    return wsl->program != NULL ||
           error_set(error,
                     "%s was not found: install WSL 2 on Windows and run Bailiff in one of its "
                     "distros, or set backends.wsl.program",
                     name);
}

Strings wsl_environment(const Wsl *wsl)
{
    /* A variable reaches a Windows program, and the distro behind it, only if WSLENV names it. */
    return STRINGS(wsl->arena, "WSL_UTF8=1", "WSLENV=WSL_UTF8");
}

Strings wsl_shell_arguments(const Wsl *wsl, const char *first, const char *second)
{
    return STRINGS(wsl->arena, "--distribution", wsl->distro, "--user", "root", "--cd", "/",
                   "--exec", "/bin/sh", first, second);
}

Strings wsl_argv(const Wsl *wsl, const Strings *arguments)
{
    Strings argv = STRINGS(wsl->arena, wsl->program);
    strings_extend(wsl->arena, &argv, arguments);
    return argv;
}

/* wsl.exe's own errors go to its stdout, and those of a script to stderr. */
static bool explain(const Wsl *wsl, const ClientReply *reply, Error *error)
{
    Strings said = wsl_message_lines(wsl->arena, &reply->err);
    const Strings printed = wsl_message_lines(wsl->arena, &reply->out);
    strings_extend(wsl->arena, &said, &printed);
    return said.count > 0 ? error_set(error, "%s", strings_join(wsl->arena, &said, " "))
                          : error_set(error, "wsl.exe exited with %d", reply->exit_code);
}

bool wsl_call(const Wsl *wsl, ClientCall call, ClientReply *reply, Error *error)
{
    call.argv = wsl_argv(wsl, &call.argv);
    call.environment = wsl_environment(wsl);
    return client_call(wsl->arena, wsl->host, &call, reply, error) &&
           (reply->exit_code == 0 || explain(wsl, reply, error));
}

bool wsl_run_script(const Wsl *wsl, const char *script, ClientReply *reply, Error *error)
{
    Arena *arena = wsl->arena;
    Scratch scratch = {.lock = -1};
    *reply = (ClientReply){0};
    if (!scratch_open(arena, wsl->host, &scratch, error)) {
        return false;
    }
    /* In braces, so that none of it runs unless all of it arrived. */
    Text content = text_new(arena);
    text_addf(&content, "{\n%s%s\n} </dev/null\n", WSL_PRELUDE, script);
    const ClientCall call = {.argv = wsl_shell_arguments(wsl, "-s", NULL),
                             .input = path_join(arena, scratch.path, "script")};
    const bool done =
        file_replace(arena, call.input, &content, error) && wsl_call(wsl, call, reply, error);
    scratch_close(arena, &scratch, false, &(Strings){0}); /* the next sweep takes what stays */
    return done;
}

bool wsl_is_registered(const Wsl *wsl, bool *registered, Error *error)
{
    ClientReply reply = {0};
    const ClientCall call = {.argv = STRINGS(wsl->arena, "--list", "--all", "--quiet")};
    if (!wsl_call(wsl, call, &reply, error)) {
        return error_prefix(error, "cannot list WSL's distros");
    }
    const Strings names = wsl_message_lines(wsl->arena, &reply.out);
    *registered = strings_contain(&names, wsl->distro);
    return true;
}
