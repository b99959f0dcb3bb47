#include "engine/store/verify.h"

#include "engine/store/history.h"
#include "engine/store/requests.h"
#include "engine/store/retention.h"

#include <inttypes.h>
#include <string.h>

/* How many rows make a few milliseconds' work. */
enum { SKIMMED_EVENTS = 2048, CHAINED_EVENTS = 256, CHECKED_REQUESTS = 32 };

/* A place in the chain: just after this event. */
typedef struct {
    int64_t seq;
    Signature mac;
} Position;

struct Check {
    Store *store;
    Arena *arena;
    Error *error;
    Position start; /* the last event that was pruned */
    Position end;
    int64_t last_pruned_request;
    int64_t last_expired_output;
    Verified counts;

    /* How far each pass has come. Those that go forwards hold the next number to look at. */
    bool begun;
    int64_t first_event; /* when it began */
    int64_t unsearched;  /* the search for `start` goes back from this event */
    int64_t next_chained;
    int64_t next_request;
    int64_t next_indexed;
    bool more; /* the last pass stopped short of its end */
};

static int64_t after(int64_t number)
{
    return number < INT64_MAX ? number + 1 : number;
}

/* Leaves `number` alone when the query has no row. */
static bool fetch_number(Query query, int64_t *number, bool *found)
{
    *found = query_next(&query);
    *number = *found ? query_number(&query, 0) : *number;
    return query_end(&query);
}

const char *history_head(Store *store, Arena *arena, Error *error)
{
    Position head;
    if (!event_last(store, &head.seq, &head.mac, error)) {
        return NULL;
    }
    return str_format(arena, "%" PRId64 ":%s", head.seq, signature_to_hex(arena, &head.mac));
}

static bool parse_head(Arena *arena, const char *token, Position *head)
{
    const char *colon = strchr(token, ':');
    return colon && str_to_number(str_copy_n(arena, token, (size_t)(colon - token)), &head->seq) &&
           signature_from_hex(colon + 1, &head->mac);
}

bool history_is_head(Arena *arena, const char *token)
{
    return parse_head(arena, token, &(Position){0});
}

static bool fail_at(const Check *check, int64_t seq, int64_t request, const char *what)
{
    return request ? error_set(check->error, "event %" PRId64 " (request #%" PRId64 ") %s", seq,
                               request, what)
                   : error_set(check->error, "event %" PRId64 " %s", seq, what);
}

static bool find_start(Check *check)
{
    const int64_t from = check->unsearched;
    check->unsearched = INT64_MIN;
    if (!fetch_number(
            QUERY(check->store, check->error,
                  "SELECT seq FROM events WHERE seq <= ? ORDER BY seq DESC LIMIT 1 OFFSET ?",
                  sql_number(from), sql_number(SKIMMED_EVENTS)),
            &check->unsearched, &check->more)) {
        return false;
    }
    Query query = QUERY(check->store, check->error,
                        SELECT_EVENTS "WHERE seq <= ? AND seq > ? AND kind = ? ORDER BY seq DESC",
                        sql_number(from), sql_number(check->unsearched), sql_text(EVENT_PRUNED));
    int64_t forged = 0;
    while (check->start.seq == 0 && query_next(&query)) {
        const Event event = event_from_row(&query);
        json_auto_t *body = event_body(&event);
        const char *mac = json_get_string(check->arena, body, FIELD_LAST_MAC);
        if (event_is_authentic(check->store, &event) &&
            signature_from_hex(mac, &check->start.mac)) {
            check->start.seq = json_get_number(body, FIELD_LAST_EVENT);
            check->last_pruned_request = json_get_number(body, FIELD_LAST_REQUEST);
        } else {
            forged = event.seq;
        }
    }
    if (check->start.seq != 0) {
        check->end = check->start;
        check->unsearched = INT64_MIN;
        check->more = false;
    }
    return query_end(&query) &&
           (!forged || fail_at(check, forged, 0, "was edited, or inserted without the key"));
}

static bool is_authentic_at(const Check *check, Event event, int64_t seq)
{
    event.seq = seq;
    return event_is_authentic(check->store, &event);
}

/* `found` stands where the event after check->end should. Works out what was done. */
static bool explain_break(Check *check, const Event *found)
{
    const int64_t expected = check->end.seq + 1;
    Event rightful;
    int64_t successor = 0;
    if (!event_fetch(QUERY(check->store, check->error, SELECT_EVENTS "WHERE link = ? AND seq > ?",
                           sql_signature(&check->end.mac), sql_number(found->seq)),
                     check->arena, &rightful) ||
        !query_one(QUERY(check->store, check->error, "SELECT seq FROM events WHERE seq > ? LIMIT 1",
                         sql_number(found->seq)),
                   &successor)) {
        return false;
    }
    if (found->seq < expected) {
        return fail_at(check, found->seq, 0, "was inserted");
    }
    const bool is_next = is_authentic_at(check, *found, expected + 1);
    if (rightful.kind && is_authentic_at(check, rightful, expected)) {
        const bool moved =
            is_next || found->seq > expected || is_authentic_at(check, *found, rightful.seq);
        return moved ? fail_at(check, expected, rightful.request, "was reordered")
                     : fail_at(check, expected, 0, "was inserted");
    }
    if (is_authentic_at(check, *found, expected) && found->seq > expected) {
        return fail_at(check, expected, found->request, "was renumbered");
    }
    if (found->seq > expected || is_next) {
        return fail_at(check, expected, 0, "was removed");
    }
    return fail_at(check, expected, found->request,
                   successor ? "was edited" : "was edited, or inserted without the key");
}

static bool check_chain(Check *check)
{
    Query query = QUERY(check->store, check->error, SELECT_EVENTS "WHERE seq >= ? ORDER BY seq",
                        sql_number(check->next_chained));
    bool sound = true;
    for (int left = CHAINED_EVENTS; (check->more = query_next(&query)) && left > 0; left--) {
        const Event event = event_from_row(&query);
        if (event.seq != check->end.seq + 1 || !signature_equal(&event.link, &check->end.mac) ||
            !event_is_authentic(check->store, &event)) {
            sound = explain_break(check, &event);
            break;
        }
        if (str_equal(event.kind, EVENT_OUTPUT_EXPIRED)) {
            json_auto_t *body = event_body(&event);
            const int64_t last = json_get_number(body, FIELD_LAST_REQUEST);
            check->last_expired_output =
                last > check->last_expired_output ? last : check->last_expired_output;
        }
        check->end = (Position){event.seq, event.mac};
        check->next_chained = after(event.seq);
        check->counts.events++;
    }
    return query_end(&query) && sound;
}

static bool check_head(const Check *check, const char *token)
{
    Position head;
    if (!parse_head(check->arena, token, &head)) {
        return error_set(check->error, "'%s' is not from `bailiff audit head`", token);
    }
    if (head.seq > check->end.seq) {
        return error_set(check->error,
                         "the tail was cut: event %" PRId64 " was removed, and the saved head is "
                         "event %" PRId64,
                         check->end.seq + 1, head.seq);
    }
    if (head.seq < check->start.seq || head.seq == 0) {
        return true; /* pruned since, and the record of that is signed */
    }
    Event event = {.mac = check->start.mac};
    if (head.seq > check->start.seq &&
        !event_get(check->store, check->arena, head.seq, &event, check->error)) {
        return false;
    }
    return signature_equal(&event.mac, &head.mac) ||
           fail_at(check, head.seq, 0,
                   "is not the saved head: the tail was cut and has grown again, or the token is "
                   "another store's");
}

static bool fail_request(const Check *check, int64_t id, const char *what)
{
    return error_set(check->error, "request #%" PRId64 ": %s", id, what);
}

/* The current row of the query in check_index(). */
static bool check_request(const Check *check, const Query *row)
{
    enum { ID, TIME, HAS_OUTPUT, OUTPUT, FIRST_TEXT };
    AUTO_ARENA Arena *scratch = arena_child(check->arena);
    const int64_t id = query_number(row, ID);
    StoredRequest request;
    if (!request_load(check->store, scratch, id, &request, check->error)) {
        return false;
    }
    const Record *record = &request.record;
    if (!request.genuine) {
        return request.last_event > check->end.seq
                   ? fail_at(check, check->end.seq + 1, 0, "was removed: the tail was cut")
                   : fail_request(check, id, "its row in the index was inserted or edited");
    }
    const char *const expected[] = {OUTCOME_NAMES[record->outcome],
                                    RISK_NAMES[record->risk],
                                    DECISION_NAMES[record->decision],
                                    record->session,
                                    record->tool,
                                    request_main_program(record),
                                    record->command};
    bool agrees = query_number(row, TIME) == record->time_ms;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        agrees = agrees && str_equal(query_text(row, FIRST_TEXT + (int)i), expected[i]);
    }
    if (!agrees) {
        return fail_request(check, id, "its row in the index was edited");
    }
    if (!query_number(row, HAS_OUTPUT)) {
        return !request.output || id <= check->last_expired_output ||
               fail_request(check, id, "its stored output was removed");
    }
    const Text output = query_bytes(row, OUTPUT);
    return str_equal(request.output, request_sign_output(check->store, scratch, &output)) ||
           fail_request(check, id, "its stored output was edited");
}

static bool check_index(Check *check)
{
    Query query =
        QUERY(check->store, check->error,
              "SELECT id, requests.time, request IS NOT NULL, bytes, outcome, risk,"
              " decision, session, tool, program, command"
              " FROM requests LEFT JOIN outputs ON request = id WHERE id >= ? ORDER BY id",
              sql_number(check->next_request));
    bool sound = true;
    for (int left = CHECKED_REQUESTS; sound && (check->more = query_next(&query)) && left > 0;
         left--) {
        sound = check_request(check, &query);
        check->next_request = after(query_number(&query, 0));
        check->counts.requests++;
    }
    return query_end(&query) && sound;
}

/* Looks for an event that the index does not lead to. The chain has been checked to its end. */
static bool check_nothing_hidden(Check *check)
{
    const int64_t from =
        check->next_indexed > check->start.seq ? check->next_indexed : check->start.seq;
    check->more = check->end.seq - from > SKIMMED_EVENTS;
    check->next_indexed = check->more ? from + SKIMMED_EVENTS : check->end.seq + 1;
    int64_t hidden = 0;
    return query_one(
               QUERY(
                   check->store, check->error,
                   "SELECT request FROM events WHERE seq >= ? AND seq < ? AND request > ? AND seq >"
                   " coalesce((SELECT last_event FROM requests WHERE id = request), 0)",
                   sql_number(from), sql_number(check->next_indexed),
                   sql_number(check->last_pruned_request)),
               &hidden) &&
           (!hidden || fail_request(check, hidden, "its row in the index was removed or set back"));
}

/* Starts again if the first event is another: pruning has moved the start of the chain. */
static bool begin_if_needed(Check *check)
{
    int64_t first = 0;
    if (!query_one(QUERY(check->store, check->error, "SELECT min(seq) FROM events"), &first)) {
        return false;
    }
    if (!check->begun || first != check->first_event) {
        *check = (Check){.store = check->store,
                         .arena = check->arena,
                         .error = check->error,
                         .begun = true,
                         .first_event = first,
                         .unsearched = INT64_MAX,
                         .next_chained = INT64_MIN,
                         .next_request = INT64_MIN};
    }
    return true;
}

/* In a read transaction. A pass runs only when those before it have reached their ends in that same
 * transaction, so the index is never held against a chain that is behind it. */
static bool advance(Check *check, const char *head)
{
    check->more = false;
    return begin_if_needed(check) && (check->unsearched == INT64_MIN || find_start(check)) &&
           (check->more || check_chain(check)) &&
           (check->more || !head || check_head(check, head)) &&
           (check->more || check_index(check)) && (check->more || check_nothing_hidden(check));
}

bool history_verify(Store *store, const char *head, Verified *verified, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Check check = {.store = store, .error = error, .more = true};
    if (!transaction_begin_read(store, error)) {
        return false;
    }
    bool sound = true;
    while (sound && check.more) {
        check.arena = arena_child(scratch);
        sound = advance(&check, head);
        arena_free(check.arena);
    }
    *verified = check.counts;
    return transaction_end(store, sound, error);
}

Check *check_start(Store *store, Arena *arena)
{
    Check *check = ARENA_NEW(arena, Check);
    check->store = store;
    return check;
}

static int percent_done(const Check *check, const HistoryExtent *extent)
{
    enum { EVENTS_AS_SLOW_AS_A_REQUEST = 10, NEARLY = 99 };
    const double done =
        (double)check->counts.events + (double)check->counts.requests * EVENTS_AS_SLOW_AS_A_REQUEST;
    const double all = (double)extent->event - (double)check->start.seq +
                       (double)(extent->last - extent->first + 1) * EVENTS_AS_SLOW_AS_A_REQUEST;
    if (!check->more) {
        return 100;
    }
    return done < all ? (int)(NEARLY * done / all) : NEARLY;
}

bool check_step(Check *check, int *percent, Error *error)
{
    Store *store = check->store;
    if (!transaction_begin_read(store, error)) {
        return false;
    }
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    check->arena = scratch;
    check->error = error;
    HistoryExtent extent = {0};
    const bool sound = advance(check, NULL) && history_extent(store, &extent, error);
    *percent = percent_done(check, &extent);
    return transaction_end(store, sound, error);
}
