#include "engine/approval/claim_state.h"

#include "engine/approval/grant_rows.h"
#include "engine/approval/live/background.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/live/request_state.h"
#include "engine/approval/rule_uses.h"
#include "engine/approval/sessions.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/store/record_form.h"
#include "engine/store/wake_fifo.h"

#include <inttypes.h>

/* After a run this long, the session was last in use at its end rather than at its start. */
enum { LONG_RUN_MS = 60 * MS_PER_SECOND };

Signature claim_sign_question(const Claim *claim)
{
    const Record *record = claim->record;
    AUTO_ARENA Arena *scratch = arena_child(claim->arena);
    json_auto_t *capabilities = capabilities_to_json(scratch, &record->capabilities);
    return KEY_SIGN(&claim->store->key, "question", signed_number(record->id),
                    signed_string(record->command), signed_string(record->cwd),
                    signed_string(json_line(scratch, capabilities)));
}

bool claim_is_answered_as_it_is(const Claim *claim, const char *answer)
{
    const Signature question = claim_sign_question(claim);
    Signature answered;
    return signature_from_hex(answer, &answered) && signature_equal(&answered, &question);
}

bool claim_create_fifo(Claim *claim, Error *error)
{
    claim->fifo_path = request_fifo(claim->store, claim->arena, claim->record->id);
    claim->wake_fifo = wake_fifo_create(claim->arena, claim->fifo_path, error);
    return claim->wake_fifo >= 0 ||
           error_prefix(error, "the store needs a writable directory with free space");
}

static bool store_request(Claim *claim, Record *masked, Error *error)
{
    Record *record = claim->record;
    if (!request_next_id(claim->store, &record->id, error)) {
        return false;
    }
    masked->id = record->id;
    if (outcome_is_live(record->outcome) && !claim_create_fifo(claim, error)) {
        return false;
    }
    const char *asked = NULL;
    if (record->outcome == OUTCOME_PENDING) {
        const Signature question = claim_sign_question(claim);
        asked = signature_to_hex(claim->arena, &question);
    }
    return request_insert(claim->store, claim->arena, masked, asked, error);
}

typedef struct {
    Claim *claim;
    Record *masked;
} Storing;

static bool store_guarded(Arena *arena, void *context, Error *error)
{
    const Storing *storing = context;
    (void)arena; /* the claim has it */
    return store_request(storing->claim, storing->masked, error);
}

Claim *claim_new(Store *store, Arena *arena, Record *record)
{
    Claim *claim = ARENA_NEW(arena, Claim);
    *claim = (Claim){
        .store = store,
        .arena = arena,
        .record = record,
        .masker = masker_new(arena, &store->host->environment),
        .stored = record->outcome,
        .wake_fifo = -1,
        /* A grant made since then may have come after the caller looked for one. */
        .last_grant_seen = store->last_grant_at_open,
    };
    return claim;
}

void claim_start_live(Claim *claim)
{
    claim->live = (Live){.store = claim->store,
                         .masker = claim->masker,
                         .id = claim->record->id,
                         .connections = &claim->record->connections,
                         .wake_fifo = claim->wake_fifo};
}

Claim *claim_open(Store *store, Arena *arena, Record *record, const GrantIds *used, Error *error)
{
    Claim *claim = claim_new(store, arena, record);
    Record masked = mask_record(claim->masker, record);
    if (!transaction_begin_write(store, error)) {
        return NULL;
    }
    bool ended_session = false;
    const bool written = requests_reap(store, arena, error) &&
                         session_touch(store, arena, record->session, &ended_session, error) &&
                         sweep_if_due(store, arena, &ended_session, error) &&
                         grants_count_use(store, used, error) &&
                         rule_uses_count(store, arena, &record->rules_used, error) &&
                         arena_guard(arena, store_guarded, &(Storing){claim, &masked}, error);
    if (!transaction_end(store, written, error)) {
        /* The id is free again, and its wake FIFO may be another process's by now: leave the file.
         */
        fd_close(&claim->wake_fifo);
        record->id = 0;
        return NULL;
    }
    record->time_ms = masked.time_ms;
    claim_start_live(claim);
    if (ended_session) {
        sessions_clean_up(store, arena);
    }
    return claim;
}

bool claim_fail_as_ended(const Claim *claim, Error *error)
{
    return error_set(error, "request #%" PRId64 " is no longer waiting (%s)", claim->record->id,
                     OUTCOME_NAMES[claim->stored]);
}

bool claim_store_end(Claim *claim, const Text *output, Error *error)
{
    Store *store = claim->store;
    Arena *arena = claim->arena;
    Record masked = *claim->record;
    masked.message = mask_prose(claim->masker, masked.message);
    masked.notes = mask_prose_list(claim->masker, &masked.notes);
    masked.connections = mask_connections(claim->masker, arena, &masked.connections);
    json_t *fields = record_end_to_stored(arena, &masked);
    if (output) {
        json_put_string(arena, fields, FIELD_OUTPUT, request_sign_output(store, arena, output));
    }
    if (claim->live.published) {
        live_withdraw(store, masked.id);
    }
    if (masked.capabilities.background) {
        background_withdraw(store, arena, &masked);
    }
    wake_fifo_remove(claim->fifo_path);
    return request_change(store, arena, masked.id, EVENT_ENDED, fields, error) &&
           (!output ||
            query_run(QUERY(store, error,
                            "REPLACE INTO outputs (request, time, bytes) VALUES (?, ?, ?)",
                            sql_number(masked.id), sql_number(clock_wall_ms()),
                            sql_blob(output->bytes, output->length))));
}

Live *claim_live(Claim *claim)
{
    return &claim->live;
}

static bool store_finish(Claim *claim, const Text *output, Error *error)
{
    const Record *record = claim->record;
    if (claim->stored == OUTCOME_PENDING) {
        StoredRequest request;
        if (!request_load(claim->store, claim->arena, record->id, &request, error)) {
            return false;
        }
        if (request.record.outcome == OUTCOME_DENIED) {
            return true; /* the owner was first */
        }
    }
    /* This request is still live, so touching its session cannot end it. */
    return (record->duration_ms < LONG_RUN_MS || record->capabilities.background ||
            session_touch(claim->store, claim->arena, record->session, &(bool){false}, error)) &&
           claim_store_end(claim, output, error);
}

bool claim_finish(Claim *claim, const Text *output, Error *error)
{
    if (!outcome_is_live(claim->stored)) {
        return true;
    }
    Text tail = {0};
    if (output && output->length) {
        tail = mask_output(claim->masker, output, STORED_OUTPUT_BYTES);
    }
    const Text *kept = tail.length ? &tail : NULL;
    if (!transaction_begin_write(claim->store, error) ||
        !transaction_end(claim->store, store_finish(claim, kept, error), error)) {
        return false;
    }
    claim->stored = claim->record->outcome;
    return true;
}

void claim_close(Claim *claim)
{
    if (claim) {
        fd_close(&claim->wake_fifo);
    }
}
