/* Keeps what a command is about to remove, so that it can be undone. A failure is only a note. */
#include "engine/pipeline/run.h"

#include "engine/changes/keep.h"

void run_keep(Run *run)
{
    const Analysis *analysis = &run->plan.analysis;
    if (analysis->removes_unknown) {
        strings_push_unique(run->arena, &run->record->notes,
                            "files with computed names were not kept for undo");
    }
    if (analysis->removals.count && !run->request->action && !run->tool) {
        run->kept = keep_removals(run->arena, run->judge->places, run->record->id, analysis,
                                  &run->record->notes);
    }
}

void run_keep_settle(Run *run)
{
    const Host *host = run->judge->places->host;
    Error error;
    if (run->kept && !keep_settle(run->arena, host, run->record->id, &error)) {
        strings_push(run->arena, &run->record->notes,
                     str_format(run->arena, "saved versions were not tidied: %s", error.message));
    }
}
