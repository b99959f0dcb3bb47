/* Puts how a run ended into words. */
#include "backends/common/process/supervised.h"

#include "engine/base/text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

enum { STATUS_SIGNAL_BASE = 128 };

static const char *describe_leftovers(Arena *arena, const Leftovers *leftovers)
{
    Text note = text_new(arena);
    text_addf(&note, "killed %d process%s left running: ", leftovers->count,
              leftovers->count == 1 ? "" : "es");
    for (int i = 0; i < leftovers->count && i < LEFTOVER_NAMES; i++) {
        text_addf(&note, "%s%.*s", i > 0 ? ", " : "", PROCESS_NAME_SIZE, leftovers->names[i]);
    }
    text_add(&note, leftovers->count > LEFTOVER_NAMES ? ", ..." : "");
    return text_string(&note);
}

static void add_notes(const Supervised *run, Strings *notes)
{
    Arena *arena = run->arena;
    const Capabilities *limits = run->spec->capabilities;
    if (run->cut == CUT_BY_MEMORY) {
        strings_pushf(arena, notes,
                      "killed at the memory limit of %" PRId64 " MB; --memory raises it",
                      limits->memory_mb);
    } else if (run->cut == CUT_BY_PROCESSES) {
        strings_pushf(arena, notes, "killed at the limit of %" PRId64 " processes",
                      limits->max_processes);
    } else if (run->cut == CUT_BY_OWNER) {
        strings_push(arena, notes, "stopped by the owner");
    }
    if (run->exec_error != 0) {
        const char *why =
            run->exec_error == ENOENT ? "command not found" : strerror(run->exec_error);
        strings_pushf(arena, notes, "%s: %s", run->spec->argv.items[0], why);
    }
    if (gateway_trouble(run->gateway) != NULL) {
        strings_push(arena, notes, gateway_trouble(run->gateway));
    }
    if (run->leftovers.count > 0 && run->cut == CUT_NONE) {
        strings_push(arena, notes, describe_leftovers(arena, &run->leftovers));
    }
    if (run->leftovers.survived) {
        strings_push(arena, notes, "some of the command's processes could not be killed");
    }
}

static RunEnd end_of(const Supervised *run)
{
    switch (run->cut) {
    case CUT_BY_TIMEOUT:
        return RUN_TIMED_OUT;
    case CUT_BY_MEMORY:
    case CUT_BY_PROCESSES:
        return RUN_OVER_LIMIT;
    case CUT_BY_REQUESTER:
    case CUT_BY_OWNER:
        return RUN_INTERRUPTED;
    case CUT_BY_FAILURE:
        return RUN_FAILED;
    case CUT_NONE:
        break;
    }
    if (!run->init_ended) {
        error_set(run->error, "the process that watched over the command was killed");
        return RUN_FAILED;
    }
    errno = streams_write_error(&run->streams);
    if (errno != 0) {
        error_errno(run->error, "cannot pass on the command's output");
        return RUN_FAILED;
    }
    return RUN_EXITED;
}

static CtrlC ctrl_c_of(const Supervised *run)
{
    if (run->signals.interrupt_typed) {
        return CTRL_C_SIGNALLED;
    }
    return run->streams.terminal.interrupt_typed ? CTRL_C_RELAYED : CTRL_C_NONE;
}

RunResult run_result(const Supervised *run)
{
    RunResult result = {.end = end_of(run), .duration_ms = run->duration_ms};
    if (result.end == RUN_INTERRUPTED) {
        result.signal = run->cut == CUT_BY_OWNER ? SIGTERM : run->interrupting_signal;
    } else if (!run->init_ended || result.end == RUN_OVER_LIMIT) {
        result.signal = SIGKILL;
    } else if (WIFSIGNALED(run->status)) {
        result.signal = WTERMSIG(run->status);
    }
    result.exit_code =
        result.signal != 0 ? STATUS_SIGNAL_BASE + result.signal : WEXITSTATUS(run->status);
    result.ctrl_c = result.signal == SIGINT ? ctrl_c_of(run) : CTRL_C_NONE;
    add_notes(run, &result.notes);
    return result;
}
