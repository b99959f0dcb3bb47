#include "engine/approval/claim_state.h"

#include "engine/approval/live/previewing.h"
#include "engine/base/clock.h"
#include "engine/store/record_form.h"
#include "engine/store/wake_fifo.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>

/* The owner chose among masked capabilities, which are in the same order as the record's own. */
static CapSet unmask_withheld(const Claim *claim, const Record *stored)
{
    const CapSet *diff = &claim->record->diff;
    CapSet withheld = {0};
    for (size_t i = 0; i < stored->diff.count && i < diff->count; i++) {
        const Capability *shown = &stored->diff.items[i];
        if (capset_has(&stored->withheld, shown->kind, shown->value)) {
            VECTOR_PUSH(claim->arena, &withheld, diff->items[i]);
        }
    }
    return withheld;
}

bool claim_read_answer(Claim *claim, bool granted, bool *approved, Error *error)
{
    Record *record = claim->record;
    AUTO_ARENA Arena *scratch = arena_child(claim->arena);
    StoredRequest request;
    if (!request_load(claim->store, scratch, record->id, &request, error)) {
        return false;
    }
    if (!request.genuine) {
        return error_set(error, "request #%" PRId64 " was altered; run `bailiff audit verify`",
                         record->id);
    }
    *approved = request.approved != NULL;
    claim->stored = request.record.outcome;
    claim->applied = request.previewed != NULL;
    claim->reserved = request.reserved_by || claim->applied;
    if (*approved || claim->applied || claim->stored != OUTCOME_PENDING) {
        const char *message = request.record.message;
        record->answered_by = request.record.answered_by;
        record->scope = request.record.scope;
        record->withheld = unmask_withheld(claim, &request.record);
        record->message = message ? str_copy(claim->arena, message) : NULL;
        record->outcome = claim->stored;
    }
    const char *answer = claim->applied ? request.previewed : request.approved;
    return !answer || granted || claim_is_answered_as_it_is(claim, answer) ||
           error_set(error, "request #%" PRId64 " has changed since it was shown", record->id);
}

static bool is_paused(const Claim *claim)
{
    const int64_t id = claim->record->id;
    return claim->reserved || previewing_is_ordered(claim->store, id) ||
           previewing_is_held(claim->store, id);
}

static bool find_news(Claim *claim, bool overdue, bool pauses, WaitResult *result, Error *error)
{
    bool approved = false;
    int64_t last_grant = 0;
    if (!claim_read_answer(claim, false, &approved, error) ||
        !counter_get(claim->store, COUNTER_LAST_GRANT, &last_grant, error)) {
        return false;
    }
    if (claim->stored == OUTCOME_DENIED) {
        *result = WAIT_DENIED;
    } else if (claim->stored != OUTCOME_PENDING) {
        return claim_fail_as_ended(claim, error);
    } else if (approved) {
        *result = WAIT_APPROVED;
    } else if (claim->applied) {
        *result = WAIT_APPLIED;
    } else if (pauses && is_paused(claim)) {
        *result = WAIT_PAUSED;
    } else if (overdue) {
        *result = WAIT_EXPIRED;
        claim->record->outcome = OUTCOME_EXPIRED;
        return claim_store_end(claim, NULL, error);
    } else if (!claim->reserved && last_grant != claim->last_grant_seen) {
        *result = WAIT_GRANTS_CHANGED;
        claim->last_grant_seen = last_grant;
    }
    return true;
}

static WaitResult look(Claim *claim, int64_t deadline_ms, bool pauses, Error *error)
{
    Store *store = claim->store;
    const bool woken = wake_fifo_drain(claim->wake_fifo);
    const bool overdue = deadline_ms <= clock_steady_ms();
    WaitResult result = WAIT_NO_NEWS;
    /* Under the write lock, an answer comes either before the expiry or too late. An answerer
     * notifies before it commits, so after a notification the lock waits for that too. */
    if (!(overdue || woken ? transaction_begin_write : transaction_begin_read)(store, error) ||
        !transaction_end(store, find_news(claim, overdue, pauses, &result, error), error)) {
        return WAIT_FAILED;
    }
    claim->stored = result == WAIT_EXPIRED ? OUTCOME_EXPIRED : claim->stored;
    return result;
}

WaitResult claim_check(Claim *claim, int64_t deadline_ms, Error *error)
{
    return look(claim, deadline_ms, false, error);
}

bool claim_is_reserved(const Claim *claim)
{
    return claim->reserved;
}

static bool store_deadline(Claim *claim, int64_t deadline_ms, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(claim->arena);
    StoredRequest request;
    if (!request_load(claim->store, scratch, claim->record->id, &request, error)) {
        return false;
    }
    if (request.record.outcome != OUTCOME_PENDING) {
        return true;
    }
    json_t *fields = record_answer_to_stored(scratch, &request.record);
    json_put_number(scratch, fields, "deadline_ms", deadline_ms);
    return request_change(claim->store, scratch, claim->record->id, EVENT_DEADLINE, fields, error);
}

bool claim_move_deadline(Claim *claim, int64_t deadline_ms, Error *error)
{
    return transaction_begin_write(claim->store, error) &&
           transaction_end(claim->store, store_deadline(claim, deadline_ms, error), error);
}

WaitResult claim_wait(Claim *claim, int64_t deadline_ms, int input_fd, Error *error)
{
    for (bool has_input = false;;) {
        const WaitResult result = look(claim, deadline_ms, true, error);
        if (result != WAIT_NO_NEWS) {
            return result;
        }
        const int64_t now_ms = clock_steady_ms();
        const int64_t left_ms = deadline_ms > now_ms ? deadline_ms - now_ms : 0;
        if (has_input) {
            return WAIT_INPUT;
        }
        struct pollfd sources[] = {{.fd = claim->wake_fifo, .events = POLLIN},
                                   {.fd = input_fd, .events = POLLIN}};
        if (poll(sources, COUNT_OF(sources), left_ms < INT_MAX ? (int)left_ms : INT_MAX) < 0 &&
            errno != EINTR) {
            error_errno(error, "cannot wait for an answer");
            return WAIT_FAILED;
        }
        has_input = sources[1].revents != 0;
    }
}
