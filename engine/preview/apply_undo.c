#include "engine/preview/apply_undo.h"

#include "engine/approval/live/reap.h"
#include "engine/approval/live/reservation.h"
#include "engine/base/file.h"
#include "engine/changes/apply.h"
#include "engine/changes/backups.h"
#include "engine/store/database.h"
#include "engine/store/history.h"
#include "engine/store/requests.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static bool check_trusted(const Record *record, Error *why)
{
    return !record->altered ||
           error_set(why, "the record of #%" PRId64 " was altered; run `bailiff audit verify`",
                     record->id);
}

bool changes_can_apply(Store *store, Arena *arena, const Record *record, Error *why)
{
    const int64_t id = record->id;
    if (record->landing != LANDING_NONE) {
        return error_set(why, "#%" PRId64 " was already %s", id, LANDING_NAMES[record->landing]);
    }
    if (record->outcome == OUTCOME_DENIED) {
        return error_set(why, "#%" PRId64 " was denied", id);
    }
    if (outcome_is_live(record->outcome) && !record_is_open(record)) {
        return error_set(why, "#%" PRId64 " is still %s", id, OUTCOME_NAMES[record->outcome]);
    }
    return check_trusted(record, why) &&
           (preview_store_exists(arena, store->host, id) ||
            error_set(why, "#%" PRId64 " has no preview, or it is no longer kept", id));
}

bool changes_can_undo(Store *store, Arena *arena, const Record *record, Error *why)
{
    const int64_t id = record->id;
    if (record->landing == LANDING_UNDONE) {
        return error_set(why, "#%" PRId64 " was already undone", id);
    }
    if (outcome_is_live(record->outcome) && record->landing != LANDING_APPLIED) {
        return error_set(why, "#%" PRId64 " is still %s", id, OUTCOME_NAMES[record->outcome]);
    }
    if (backup_exists(arena, store->host, id)) {
        return check_trusted(record, why);
    }
    return record->landing == LANDING_APPLIED
               ? error_set(why, "what #%" PRId64 " replaced is no longer kept", id)
               : error_set(why, "#%" PRId64 " was not applied, and nothing of it is kept", id);
}

static LandingState goal_of(const Journal *journal)
{
    return journal->plan.kind == PLAN_APPLY ? LANDING_APPLIED : LANDING_UNDONE;
}

static json_t *event_fields(Arena *arena, const Record *record)
{
    json_t *fields = json_new_object(arena);
    json_put_string(arena, fields, "outcome", OUTCOME_NAMES[record->outcome]);
    return fields;
}

/* In a write transaction. This event is the moment at which the change has happened: without it,
 * the workspace is rolled back. */
static bool append_event(Store *store, const Journal *journal, Error *error)
{
    Arena *arena = journal->arena;
    const bool applying = journal->plan.kind == PLAN_APPLY;
    StoredRequest request;
    if (!request_load(store, arena, journal->id, &request, error) ||
        (applying && !changes_can_apply(store, arena, &request.record, error))) {
        return false;
    }
    json_t *fields = event_fields(arena, &request.record);
    json_put_string(arena, fields, "landing", LANDING_NAMES[goal_of(journal)]);
    return request_change(store, arena, journal->id, applying ? EVENT_APPLIED : EVENT_UNDONE,
                          fields, error);
}

static bool append_roll_back(Store *store, const Journal *journal, const Strings *notes,
                             Error *error)
{
    Arena *arena = journal->arena;
    StoredRequest request;
    if (!request_load(store, arena, journal->id, &request, error)) {
        return false;
    }
    Strings *all = &request.record.notes;
    strings_push(arena, all,
                 journal->plan.kind == PLAN_APPLY ? "an interrupted apply was rolled back"
                                                  : "an interrupted undo was rolled back");
    strings_extend(arena, all, notes);
    json_t *fields = event_fields(arena, &request.record);
    json_put_strings(arena, fields, "notes", all);
    return request_change(store, arena, journal->id, EVENT_ROLLED_BACK, fields, error);
}

/* The store does not wait for the disk, and the journal must outlast the want of that event. */
static bool finish(const Store *store, Journal *journal, Error *error)
{
    const char *path = str_format(journal->arena, "%s-wal", store->path);
    AUTO_CLOSE int log = open(path, O_RDONLY | O_CLOEXEC);
    if (log < 0 ? errno != ENOENT : fsync(log) != 0) {
        return error_errno(error, "cannot flush %s", path);
    }
    return journal_finish(journal, error);
}

/* For the holder of the lock. */
static bool recover(Store *store, Arena *arena, Error *error)
{
    Journal journal;
    Record record = {0};
    int64_t known = 0;
    if (!journal_exists(arena, store->host)) {
        return true;
    }
    if (!journal_load(arena, store->host, &journal, error) ||
        !query_one(
            QUERY(store, error, "SELECT id FROM requests WHERE id = ?", sql_number(journal.id)),
            &known) ||
        (known && !history_get(store, arena, journal.id, &record, error))) {
        return false;
    }
    if (record.landing == goal_of(&journal)) {
        return finish(store, &journal, error);
    }
    Strings notes = {0};
    return journal_roll_back(&journal, &notes, error) &&
           (!known ||
            (transaction_begin_write(store, error) &&
             transaction_end(store, append_roll_back(store, &journal, &notes, error), error)));
}

void changes_recover(Store *store)
{
    if (!journal_exists(store->arena, store->host)) {
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Error unreported; /* the next apply or undo meets it again, and reports it */
    AUTO_CLOSE int lock = journal_lock(scratch, store->host, false, &unreported);
    (void)!(lock >= 0 && recover(store, scratch, &unreported));
}

/* For the holder of the lock. A request stays reserved while its workspace is half changed. */
static bool conclude(Store *store, Arena *arena, int64_t id, Error *error)
{
    Record record;
    if (!history_get(store, arena, id, &record, error)) {
        return false;
    }
    const bool applied = record.landing != LANDING_NONE;
    return (!applied && journal_exists(arena, store->host)) ||
           reservation_conclude(store, id, applied, error);
}

void changes_settle(Store *store, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Error unreported; /* the caller tries again */
    AUTO_CLOSE int lock = journal_lock(scratch, store->host, false, &unreported);
    if (lock >= 0) {
        (void)!recover(store, scratch, &unreported);
        (void)!conclude(store, scratch, id, &unreported);
    }
}

/* Takes the lock, and loads the record as it is then. */
static int begin(Store *store, Arena *arena, int64_t id, Record *record, Error *error)
{
    AUTO_CLOSE int lock = journal_lock(arena, store->host, true, error);
    if (lock < 0) {
        return -1;
    }
    if (!recover(store, arena, error)) {
        error_prefix(error, "an earlier apply or undo is unfinished");
        return -1;
    }
    /* A run that was killed still reads as running. */
    const bool found = queue_reap(store, error) && history_get(store, arena, id, record, error);
    return found ? fd_take(&lock) : -1;
}

static bool give_up(Journal *journal, Error *error)
{
    const Error cause = *error;
    Strings notes = {0};
    if (!journal_roll_back(journal, &notes, error)) {
        return error_prefix(error, "%s; the next start will try again to roll back", cause.message);
    }
    return notes.count ? error_set(error, "%s; rolled back, but %s", cause.message,
                                   strings_join(journal->arena, &notes, "; "))
                       : error_set(error, "%s; nothing was changed", cause.message);
}

static bool perform_journal(Store *store, Journal *journal, ApplyResult *applied, Error *error)
{
    if (!journal_perform(journal, error) || !transaction_begin_write(store, error) ||
        !transaction_end(store, append_event(store, journal, error), error)) {
        return give_up(journal, error);
    }
    applied->changed = plan_count_changes(&journal->plan);
    Error unreported; /* it has happened, and the next start tidies up */
    (void)!finish(store, journal, &unreported);
    return true;
}

static bool check_confirmed(Arena *arena, const ChangeSet *set, ApplyResult *applied, Error *error)
{
    for (size_t i = 0; i < set->changes.count; i++) {
        if (set->changes.items[i].is_protected) {
            strings_push(arena, &applied->unconfirmed, set->changes.items[i].path);
        }
    }
    return applied->unconfirmed.count == 0 ||
           error_set(error, "it changes protected names, which need confirming: %s",
                     strings_join(arena, &applied->unconfirmed, ", "));
}

static bool fail_untouched(Error *error)
{
    const Error cause = *error;
    return error_set(error, "%s; nothing was changed", cause.message);
}

static bool apply_reserved(Store *store, Arena *arena, const ApplyOptions *options,
                           ApplyResult *applied, Error *error)
{
    StoredPreview preview;
    Journal journal;
    if (!preview_store_load(arena, store->host, options->id, &preview, error) ||
        (!options->confirmed && !check_confirmed(arena, &preview.set, applied, error))) {
        return false;
    }
    return apply_prepare(arena, store->host, &preview, &journal, error)
               ? perform_journal(store, &journal, applied, error)
               : fail_untouched(error);
}

bool changes_apply(Store *store, Arena *arena, const ApplyOptions *options, ApplyResult *applied,
                   Error *error)
{
    *applied = (ApplyResult){0};
    Record record;
    AUTO_CLOSE int lock = begin(store, arena, options->id, &record, error);
    if (lock < 0 || !changes_can_apply(store, arena, &record, error) ||
        !conclude(store, arena, options->id, error) ||
        !reservation_make(store, options->id, options->answered_by,
                          options->confirmed || options->escalation_confirmed, error)) {
        return false;
    }
    const bool succeeded = apply_reserved(store, arena, options, applied, error);
    Error unreported; /* a requester that waits concludes it too */
    (void)!conclude(store, arena, options->id, &unreported);
    return succeeded;
}

bool changes_undo(Store *store, Arena *arena, int64_t id, ApplyResult *applied, Error *error)
{
    *applied = (ApplyResult){0};
    Record record;
    Journal journal;
    AUTO_CLOSE int lock = begin(store, arena, id, &record, error);
    if (lock < 0 || !changes_can_undo(store, arena, &record, error)) {
        return false;
    }
    return undo_prepare(arena, store->host, id, &journal, error)
               ? perform_journal(store, &journal, applied, error)
               : fail_untouched(error);
}
