#include "backends/wsl/cell.h"

#include "backends/common/transfer/transfer.h"
#include "backends/wsl/message.h"
#include "backends/wsl/scripts.h"
#include "engine/base/escape.h"
#include "engine/base/path.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

static const char STATUS_WORD[] = "status ";

Cell cell_new(const Wsl *wsl)
{
    return (Cell){wsl, str_format(wsl->arena, WSL_RUNS "/%d-%08x%08x", (int)getpid(),
                                  randombytes_random(), randombytes_random())};
}

/* The end of the here-document is random, so the content cannot hold it. */
static void add_file(Text *script, const Cell *cell, const char *name, const char *content)
{
    const char *end =
        str_format(script->arena, "END_%08x%08x", randombytes_random(), randombytes_random());
    text_addf(script, "cat >%s/%s <<'%s'\n%s\n%s\n", cell->directory, name, end, content, end);
}

bool cell_make(const Cell *cell, const CellPlan *plan, Error *error)
{
    Arena *arena = cell->wsl->arena;
    const char *files = path_join(arena, cell->directory, "files");
    Text script = text_new(arena);
    text_addf(&script, "%smkdir %s %s\n", WSL_VERIFY, cell->directory, files);
    add_file(&script, cell, "control",
             str_format(arena, "%srun=%s place=%s access=%s network=%s\n%s", WSL_PRELUDE,
                        cell->directory, escape_shell_word(arena, plan->place),
                        plan->writable ? "rw" : "ro", plan->networked ? "yes" : "no", WSL_CONTROL));
    add_file(&script, cell, "command",
             str_format(arena, "%s%s", WSL_COMMAND_PRELUDE, plan->command));
    add_file(&script, cell, "unpack", transfer_unpack_script(arena, files, NULL));
    add_file(&script, cell, "pack", transfer_pack_script(arena, files, NULL));
    ClientReply reply;
    return wsl_run_script(cell->wsl, text_string(&script), &reply, error);
}

Strings cell_step(const Cell *cell, const char *step)
{
    return wsl_shell_arguments(cell->wsl, path_join(cell->wsl->arena, cell->directory, "control"),
                               step);
}

bool cell_finish(const Cell *cell, int *status, const char **trouble, Error *error)
{
    ClientReply reply = {0};
    if (!wsl_call(cell->wsl, (ClientCall){.argv = cell_step(cell, "finish")}, &reply, error)) {
        return false;
    }
    const Strings lines = wsl_message_lines(cell->wsl->arena, &reply.out);
    const char *said = strings_join(cell->wsl->arena, &lines, " ");
    int64_t number = 0;
    const bool ended = str_starts_with(said, STATUS_WORD) &&
                       str_to_number(said + strlen(STATUS_WORD), &number) && number <= UCHAR_MAX;
    *status = ended ? (int)number : -1;
    *trouble = ended ? "" : said;
    return true;
}

bool cell_remove(const Cell *cell, Error *error)
{
    Arena *arena = cell->wsl->arena;
    const char *script = str_format(
        arena, "run=%s\n[ ! -s \"$run/pid\" ] || sh \"$run/control\" finish\nrm -rf \"$run\"",
        escape_shell_word(arena, cell->directory));
    ClientReply reply;
    return wsl_run_script(cell->wsl, script, &reply, error);
}

/* A name begins with the process that made it. */
static bool is_abandoned(Arena *arena, const char *name)
{
    int64_t owner = 0;
    return strspn(name, "0123456789abcdef-") == strlen(name) &&
           str_to_number(str_copy_n(arena, name, strcspn(name, "-")), &owner) && owner > 0 &&
           owner <= INT_MAX && kill((pid_t)owner, 0) != 0 && errno == ESRCH;
}

bool cell_prune(const Wsl *wsl, Strings *lines, Error *error)
{
    Arena *arena = wsl->arena;
    ClientReply reply;
    if (!wsl_run_script(wsl, "ls " WSL_RUNS, &reply, error)) {
        return false;
    }
    const Strings names = wsl_message_lines(arena, &reply.out);
    for (size_t i = 0; i < names.count; i++) {
        const Cell cell = {wsl, path_join(arena, WSL_RUNS, names.items[i])};
        if (!is_abandoned(arena, names.items[i])) {
            continue;
        }
        if (!cell_remove(&cell, error)) {
            return false;
        }
        strings_pushf(arena, lines, "removed %s in %s", cell.directory, wsl->distro);
    }
    return true;
}
