#include "engine/approval/claim.h"

#include "engine/approval/background.h"
#include "engine/approval/previewing.h"
#include "engine/approval/rule_uses.h"
#include "engine/approval/steps.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/store/bell.h"
#include "engine/store/record_form.h"
#include "engine/store/secrets.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>

/* After a run this long, the session was last in use at its end rather than at its start. */
enum { LONG_RUN_MS = 60 * MS_PER_SECOND };

struct Claim {
    Store *store;
    Arena *arena;
    Record *record;
    Masker *masker;
    Outcome stored; /* the outcome that the store is known to have */
    const char *bell_path;
    int bell;
    int64_t last_grant_seen;
    bool reserved;
    bool applied;
    Live live;
};

/* What an approval is for. It is keyed, so that a masked secret cannot be guessed from it. */
static Signature sign_question(const Claim *claim)
{
    const Record *record = claim->record;
    AUTO_ARENA Arena *scratch = arena_child(claim->arena);
    json_auto_t *capabilities = capabilities_to_json(scratch, &record->capabilities);
    Signer signer;
    signer_start(&signer, &claim->store->key, "question");
    signer_add_number(&signer, record->id);
    signer_add_string(&signer, record->command);
    signer_add_string(&signer, record->cwd);
    signer_add_string(&signer, json_line(scratch, capabilities));
    return signer_finish(&signer);
}

static bool is_answered_as_it_is(const Claim *claim, const char *answer)
{
    const Signature question = sign_question(claim);
    Signature answered;
    return signature_from_hex(answer, &answered) && signature_equal(&answered, &question);
}

static bool hold_bell(Claim *claim, Error *error)
{
    claim->bell_path = request_bell(claim->store, claim->arena, claim->record->id);
    claim->bell = bell_hold(claim->arena, claim->bell_path, error);
    return claim->bell >= 0 ||
           error_prefix(error, "the store needs a writable directory with free space");
}

static bool store_request(Claim *claim, Record *masked, Error *error)
{
    Record *record = claim->record;
    if (!request_next_id(claim->store, &record->id, error)) {
        return false;
    }
    masked->id = record->id;
    if (outcome_is_live(record->outcome) && !hold_bell(claim, error)) {
        return false;
    }
    const char *asked = NULL;
    if (record->outcome == OUTCOME_PENDING) {
        const Signature question = sign_question(claim);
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

static Claim *claim_new(Store *store, Arena *arena, Record *record)
{
    Claim *claim = ARENA_NEW(arena, Claim);
    *claim = (Claim){
        .store = store,
        .arena = arena,
        .record = record,
        .masker = masker_new(arena, &store->host->environment),
        .stored = record->outcome,
        .bell = -1,
        /* A grant made since then may have come after the caller looked for one. */
        .last_grant_seen = store->last_grant_at_open,
    };
    return claim;
}

static void start_live(Claim *claim)
{
    claim->live = (Live){.store = claim->store,
                         .masker = claim->masker,
                         .id = claim->record->id,
                         .connections = &claim->record->connections,
                         .bell = claim->bell};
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
        /* The id is free again, and its bell may be another process's by now: leave the file. */
        fd_close(&claim->bell);
        record->id = 0;
        return NULL;
    }
    record->time_ms = masked.time_ms;
    start_live(claim);
    if (ended_session) {
        sessions_clean_up(store, arena);
    }
    return claim;
}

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

/* Brings the caller's record up to date with what others have stored about a pending request. An
 * approval of anything but this record is a failure, unless grants cover the record anyway. */
static bool read_answer(Claim *claim, bool granted, bool *approved, Error *error)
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
    return !answer || granted || is_answered_as_it_is(claim, answer) ||
           error_set(error, "request #%" PRId64 " has changed since it was shown", record->id);
}

static bool fail_as_ended(const Claim *claim, Error *error)
{
    return error_set(error, "request #%" PRId64 " is no longer waiting (%s)", claim->record->id,
                     OUTCOME_NAMES[claim->stored]);
}

/* The bell goes before the commit, so that no crash can leave it behind an ended request. */
static bool store_end(Claim *claim, const Text *output, Error *error)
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
    bell_remove(claim->bell_path);
    return request_change(store, arena, masked.id, EVENT_ENDED, fields, error) &&
           (!output ||
            query_run(QUERY(store, error,
                            "REPLACE INTO outputs (request, time, bytes) VALUES (?, ?, ?)",
                            sql_number(masked.id), sql_number(clock_wall_ms()),
                            sql_blob(output->bytes, output->length))));
}

static bool is_paused(const Claim *claim)
{
    const int64_t id = claim->record->id;
    return claim->reserved || previewing_is_ordered(claim->store, id) ||
           previewing_is_held(claim->store, id);
}

/* Sets `result` unless there is nothing to report yet. */
static bool find_news(Claim *claim, bool overdue, bool pauses, bool *found, WaitResult *result,
                      Error *error)
{
    bool approved = false;
    int64_t last_grant = 0;
    if (!read_answer(claim, false, &approved, error) ||
        !counter_get(claim->store, COUNTER_LAST_GRANT, &last_grant, error)) {
        return false;
    }
    *found = true;
    if (claim->stored == OUTCOME_DENIED) {
        *result = WAIT_DENIED;
    } else if (claim->stored != OUTCOME_PENDING) {
        return fail_as_ended(claim, error);
    } else if (approved) {
        *result = WAIT_APPROVED;
    } else if (claim->applied) {
        *result = WAIT_APPLIED;
    } else if (pauses && is_paused(claim)) {
        *result = WAIT_PAUSED;
    } else if (overdue) {
        *result = WAIT_EXPIRED;
        claim->record->outcome = OUTCOME_EXPIRED;
        return store_end(claim, NULL, error);
    } else if (claim->reserved) {
        *found = false;
    } else {
        *result = WAIT_GRANTS_CHANGED;
        *found = last_grant != claim->last_grant_seen;
        claim->last_grant_seen = last_grant;
    }
    return true;
}

static WaitResult look(Claim *claim, int64_t deadline_ms, bool pauses, Error *error)
{
    Store *store = claim->store;
    const bool rung = bell_quiet(claim->bell);
    const bool overdue = deadline_ms <= clock_steady_ms();
    bool found = false;
    WaitResult result = WAIT_FAILED;
    /* Under the write lock, an answer comes either before the expiry or too late. An answerer rings
     * before it commits, so after a ring the lock waits for that too. */
    if (!(overdue || rung ? transaction_begin_write : transaction_begin_read)(store, error) ||
        !transaction_end(store, find_news(claim, overdue, pauses, &found, &result, error), error)) {
        return WAIT_FAILED;
    }
    claim->stored = result == WAIT_EXPIRED ? OUTCOME_EXPIRED : claim->stored;
    return found ? result : WAIT_NO_NEWS;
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
        struct pollfd sources[] = {{.fd = claim->bell, .events = POLLIN},
                                   {.fd = input_fd, .events = POLLIN}};
        if (poll(sources, COUNT_OF(sources), left_ms < INT_MAX ? (int)left_ms : INT_MAX) < 0 &&
            errno != EINTR) {
            error_errno(error, "cannot wait for an answer");
            return WAIT_FAILED;
        }
        has_input = sources[1].revents != 0;
    }
}

/* The approval is signed anew, since grants or narrowing may have changed the capabilities. */
static void put_hold(const Claim *claim, json_t *fields)
{
    const Signature question = sign_question(claim);
    json_put_string(claim->arena, fields, FIELD_APPROVED,
                    signature_to_hex(claim->arena, &question));
    json_put_number(claim->arena, fields, FIELD_HELD_UNTIL, clock_wall_ms() + HOLD_MS);
}

static bool store_start(Claim *claim, const GrantIds *settled_by, bool held, Error *error)
{
    Record *record = claim->record;
    Arena *arena = claim->arena;
    bool approved = false;
    if (!read_answer(claim, settled_by != NULL, &approved, error)) {
        return false;
    }
    if (claim->stored != OUTCOME_PENDING) {
        return fail_as_ended(claim, error);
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

bool hold_is_current(int64_t until_ms, int64_t now_ms)
{
    return now_ms < until_ms && until_ms - now_ms < (int64_t)HOLD_MS * 2;
}

bool claim_hold(Claim *claim, const GrantIds *settled_by, Error *error)
{
    return transaction_begin_write(claim->store, error) &&
           transaction_end(claim->store, store_start(claim, settled_by, true, error), error);
}

/* Ending the hold makes the record depend on this process's bell, like any other. */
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
        return fail_as_ended(claim, error);
    }
    if (record->altered || !is_answered_as_it_is(claim, request.approved)) {
        return error_set(error, "request #%" PRId64 " has changed since it was shown", record->id);
    }
    record->held_until_ms = 0;
    if (!hold_bell(claim, error)) {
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
    start_live(claim);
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
           store_end(claim, output, error);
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
        fd_close(&claim->bell);
    }
}
