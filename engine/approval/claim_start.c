#include "engine/approval/claim_state.h"

#include "engine/approval/grant_rows.h"
#include "engine/approval/lifetimes.h"
#include "engine/approval/live/reap.h"
#include "engine/base/clock.h"
#include "engine/store/record_form.h"

#include <inttypes.h>

/* The approval is signed anew, since grants or narrowing may have changed the capabilities. */
static void put_hold(const Claim *claim, json_t *fields)
{
    const Signature question = claim_sign_question(claim);
    json_put_string(claim->arena, fields, FIELD_APPROVED,
                    signature_to_hex(claim->arena, &question));
    json_put_number(claim->arena, fields, FIELD_HELD_UNTIL, clock_wall_ms() + HOLD_MS);
}

static bool store_start(Claim *claim, const GrantIds *settled_by, bool held, Error *error)
{
    Record *record = claim->record;
    Arena *arena = claim->arena;
    bool approved = false;
    if (!claim_read_answer(claim, settled_by != NULL, &approved, error)) {
        return false;
    }
    if (claim->stored != OUTCOME_PENDING) {
        return claim_fail_as_ended(claim, error);
    }
    if (claim->reserved) {
        claim->last_grant_seen = -1; /* should it be released, the grants count again */
        return error_set(error, "request #%" PRId64 " is answered by its preview", record->id);
    }
    if (!approved && !settled_by) {
        return error_set(error, "request #%" PRId64 " has not been approved", record->id);
    }
    if (!approved && record->answered_by == ANSWERED_BY_NOBODY) {
        record->answered_by = ANSWERED_BY_GRANT;
    }
    const Record started = {.answered_by = record->answered_by,
                            .scope = record->scope,
                            .outcome = held ? OUTCOME_PENDING : OUTCOME_RUNNING};
    if (!grants_count_use(claim->store, settled_by, error)) {
        return false;
    }
    json_t *fields = record_answer_to_stored(arena, &started);
    if (record->withheld.count > 0) {
        record->capabilities = narrowed_capabilities(arena, record, &record->withheld);
    }
    if (settled_by || record->withheld.count > 0) {
        const Capabilities masked = mask_capabilities(claim->masker, &record->capabilities);
        json_put(arena, fields, "capabilities", capabilities_to_json(arena, &masked));
        json_put_string(arena, fields, "backend", record->backend);
        json_put_strings(arena, fields, "gaps", &record->gaps);
    }
    if (held) {
        put_hold(claim, fields);
    }
    return request_change(claim->store, arena, record->id, held ? EVENT_HELD : EVENT_STARTED,
                          fields, error);
}

bool claim_start(Claim *claim, const GrantIds *settled_by, Error *error)
{
    if (!transaction_begin_write(claim->store, error) ||
        !transaction_end(claim->store, store_start(claim, settled_by, false, error), error)) {
        return false;
    }
    claim->stored = claim->record->outcome = OUTCOME_RUNNING;
    return true;
}

bool claim_hold(Claim *claim, const GrantIds *settled_by, Error *error)
{
    return transaction_begin_write(claim->store, error) &&
           transaction_end(claim->store, store_start(claim, settled_by, true, error), error);
}

/* Ending the hold makes the record depend on this process's wake FIFO, like any other. */
static bool store_resume(Claim *claim, const Record *unmasked, Error *error)
{
    Arena *arena = claim->arena;
    Record *record = claim->record;
    StoredRequest request;
    if (!requests_reap(claim->store, arena, error) ||
        !request_load(claim->store, arena, unmasked->id, &request, error)) {
        return false;
    }
    *record = request.record;
    record->command = unmasked->command;
    record->cwd = unmasked->cwd;
    record->capabilities = unmasked->capabilities;
    claim->stored = record->outcome;
    if (!record->held_until_ms) {
        return claim_fail_as_ended(claim, error);
    }
    if (record->altered || !claim_is_answered_as_it_is(claim, request.approved)) {
        return error_set(error, "request #%" PRId64 " has changed since it was shown", record->id);
    }
    record->held_until_ms = 0;
    if (!claim_create_fifo(claim, error)) {
        return false;
    }
    json_t *fields = record_answer_to_stored(arena, record);
    json_put_number(arena, fields, FIELD_HELD_UNTIL, 0);
    return request_change(claim->store, arena, record->id, EVENT_RESUMED, fields, error);
}

Claim *claim_resume(Store *store, Arena *arena, const Record *unmasked, Record *record,
                    Error *error)
{
    Claim *claim = claim_new(store, arena, record);
    if (!transaction_begin_write(store, error) ||
        !transaction_end(store, store_resume(claim, unmasked, error), error)) {
        claim_close(claim);
        return NULL;
    }
    claim_start_live(claim);
    return claim;
}

bool claim_start_held(Claim *claim, Error *error)
{
    Store *store = claim->store;
    Record started = *claim->record;
    started.outcome = OUTCOME_RUNNING;
    if (!transaction_begin_write(store, error)) {
        return false;
    }
    const bool written = request_change(store, claim->arena, started.id, EVENT_STARTED,
                                        record_answer_to_stored(claim->arena, &started), error);
    if (!transaction_end(store, written, error)) {
        return false;
    }
    claim->stored = claim->record->outcome = OUTCOME_RUNNING;
    return true;
}
