/* Reads a sed script for the commands that touch files or run programs: r, R, w, W, e, and the
 * w and e flags of s. Whatever it cannot follow is not Safe. */
#include "engine/risk/call.h"

#include <string.h>

/* Past a bracket expression, in which the delimiter is an ordinary character. */
static const char *skip_bracket(const char *at)
{
    at += at[1] == '^' ? 2 : 1;
    at += *at == ']' ? 1 : 0;
    while (*at && *at != ']') {
        if (at[0] == '[' && at[1] && strchr(":.=", at[1])) {
            const char closing[] = {at[1], ']', '\0'};
            const char *end = strstr(at + 2, closing);
            if (!end) {
                return NULL;
            }
            at = end + 1;
        }
        at++;
    }
    return *at ? at + 1 : NULL;
}

/* Past the closing delimiter, or NULL. */
static const char *skip_delimited(const char *at, char delimiter, bool is_regex)
{
    while (at && *at && *at != delimiter) {
        if (is_regex && *at == '[') {
            at = skip_bracket(at);
        } else {
            at += at[0] == '\\' && at[1] ? 2 : 1;
        }
    }
    return at && *at ? at + 1 : NULL;
}

static const char *skip_addresses(const char *at)
{
    while (at) {
        at += strspn(at, "0123456789$,~+! \t");
        if (at[0] != '/' && !(at[0] == '\\' && at[1])) {
            break;
        }
        at += at[0] == '\\' ? 1 : 0;
        at = skip_delimited(at + 1, *at, true);
        at = at ? at + strspn(at, "IM") : NULL;
    }
    return at;
}

static const char *take_file(Call *call, Role role, const char *at)
{
    at += strspn(at, " \t");
    const size_t length = strcspn(at, "\n");
    const char *name = str_copy_n(call->job->arena, at, length);
    const ShellWord file = shell_literal(call->job->arena, str_equal(name, "-") ? "./-" : name);
    judge_path(call, role, &file);
    return at + length;
}

static const char *runs_commands(Call *call, const char *at)
{
    call_runs_code(call, RISK_UNKNOWN, "runs shell commands from its script");
    return at + strcspn(at, "\n");
}

static const char *read_substitution(Call *call, const char *at, bool is_regex)
{
    const char delimiter = *at;
    at = delimiter ? skip_delimited(at + 1, delimiter, is_regex) : NULL;
    at = skip_delimited(at, delimiter, false);
    if (!at) {
        return NULL;
    }
    at += strspn(at, "gpiImM0123456789 \t");
    if (*at == 'e') {
        return runs_commands(call, at);
    }
    return *at == 'w' ? take_file(call, ROLE_WRITE, at + 1) : at;
}

/* Past the command at `at`, or NULL when it is not understood. */
static const char *read_command(Call *call, const char *at)
{
    const char command = *at++;
    if (strchr("{}=dDgGhHlnNpPqQxzF", command)) {
        return at + strspn(at, " \t0123456789") * (strchr("lqQ", command) ? 1 : 0);
    }
    if (strchr(":btTv", command)) {
        at += strspn(at, " \t");
        return at + strcspn(at, "; \t\n}");
    }
    if (strchr("aic", command)) {
        const char *end = skip_delimited(at, '\n', false);
        return end ? end : at + strlen(at);
    }
    if (strchr("rRwW", command)) {
        return take_file(call, strchr("rR", command) ? ROLE_READ : ROLE_WRITE, at);
    }
    if (strchr("sy", command)) {
        return read_substitution(call, at, command == 's');
    }
    if (command == '#') {
        return at + strcspn(at, "\n");
    }
    if (command != 'e') {
        return NULL;
    }
    guess_text(call, str_copy_n(call->job->arena, at, strcspn(at, "\n")));
    return runs_commands(call, at);
}

void judge_sed(Call *call, const char *script)
{
    const char *at = script;
    while (at && *(at += strspn(at, "; \t\n"))) {
        at = skip_addresses(at);
        at = at && *at ? read_command(call, at) : NULL;
    }
    if (!at) {
        call_runs_code(call, RISK_CAUTION, "has a script that Bailiff cannot follow");
    }
}
