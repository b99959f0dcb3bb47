#include "engine/pipeline/execute/backups.h"

#include "engine/changes/backup_paths.h"
#include "engine/changes/backup_removals.h"
#include "engine/changes/backups.h"
#include "engine/pipeline/context.h"
#include "engine/sandbox/scratch.h"

/* If this process dies meanwhile, nothing has been removed, and the sweep drops what was kept. */
static bool keep_or_leave_nothing(Arena *arena, const Plan *plan, Record *record)
{
    const Places *places = plan->places;
    const int64_t id = record->id;
    Strings *notes = &record->notes;
    Scratch scratch = {0};
    Error unguarded; /* keeping matters more, and a part that stays is trimmed in time */
    (void)!(scratch_open(arena, places->host, &scratch, &unguarded) &&
            scratch_adopt(arena, places->host, &scratch, backup_directory(arena, places->host, id),
                          &unguarded));
    const bool kept = backup_removals(arena, places, id, &plan->analysis, notes);
    scratch_close(arena, &scratch, false, notes);
    return kept;
}

bool backups_take(Arena *arena, const Plan *plan, Recorder *recorder)
{
    if (plan->analysis.removes_unknown) {
        recorder_note(recorder, "files with computed names were not kept for undo");
    }
    return plan->analysis.removals.count &&
           plan->context->request->subject.kind == SUBJECT_COMMAND &&
           keep_or_leave_nothing(arena, plan, recorder->record);
}

void backups_tidy(Arena *arena, const Plan *plan, Recorder *recorder)
{
    Error error;
    if (!backup_settle(arena, plan->places->host, recorder->record->id, &error)) {
        error_prefix(&error, "saved versions were not tidied");
        recorder_note(recorder, error.message);
    }
}
