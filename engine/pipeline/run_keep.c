/* Keeps what a command is about to remove, so that it can be undone. A failure is only a note. */
#include "engine/pipeline/run.h"

#include "engine/changes/backup_removals.h"
#include "engine/changes/backups.h"
#include "engine/sandbox/scratch.h"

/* If this process dies meanwhile, nothing has been removed, and the sweep drops what was kept. */
static bool keep_or_leave_nothing(const Run *run)
{
    Arena *arena = run->arena;
    const Places *places = run->judge->places;
    const int64_t id = run->record->id;
    Strings *notes = &run->record->notes;
    Scratch scratch = {0};
    Error unguarded; /* keeping matters more, and a part that stays is trimmed in time */
    (void)!(scratch_open(arena, places->host, &scratch, &unguarded) &&
            scratch_adopt(arena, places->host, &scratch, backup_directory(arena, places->host, id),
                          &unguarded));
    const bool kept = backup_removals(arena, places, id, &run->plan.analysis, notes);
    scratch_close(arena, &scratch, false, notes);
    return kept;
}

void run_keep(Run *run)
{
    const Analysis *analysis = &run->plan.analysis;
    if (analysis->removes_unknown) {
        strings_push_unique(run->arena, &run->record->notes,
                            "files with computed names were not kept for undo");
    }
    if (analysis->removals.count && !run->request->action && !run->tool) {
        run->kept = keep_or_leave_nothing(run);
    }
}

void run_keep_settle(Run *run)
{
    const Host *host = run->judge->places->host;
    Error error;
    if (run->kept && !backup_settle(run->arena, host, run->record->id, &error)) {
        strings_push(run->arena, &run->record->notes,
                     str_format(run->arena, "saved versions were not tidied: %s", error.message));
    }
}
