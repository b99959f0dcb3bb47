#include "engine/store/requests.h"

#include "engine/store/record_form.h"

#include <inttypes.h>

bool request_next_id(Store *store, int64_t *id, Error *error)
{
    int64_t pruned = 0;
    if (!counter_get(store, COUNTER_LAST_PRUNED_REQUEST, &pruned, error) ||
        !query_one(QUERY(store, error, "SELECT max(id) FROM requests"), id)) {
        return false;
    }
    return !__builtin_add_overflow(*id > pruned ? *id : pruned, 1, id) ||
           error_set(error, "the index in %s was altered; run `bailiff audit verify`", store->path);
}

bool request_load_all(Store *store, Query ids, Arena *arena, StoredRequests *requests, Error *error)
{
    Numbers found = {0};
    if (!query_all(ids, arena, &found)) {
        return false;
    }
    for (size_t i = 0; i < found.count; i++) {
        StoredRequest request;
        if (!request_load(store, arena, found.items[i], &request, error)) {
            return false;
        }
        VECTOR_PUSH(arena, requests, request);
    }
    return true;
}

bool request_load_records(Store *store, Query ids, Arena *arena, Records *records, Error *error)
{
    StoredRequests found = {0};
    const bool loaded = request_load_all(store, ids, arena, &found, error);
    for (size_t i = 0; i < found.count; i++) {
        VECTOR_PUSH(arena, records, found.items[i].record);
    }
    return loaded;
}

const char *request_main_program(const Record *record)
{
    const RecordPart *riskiest = NULL;
    for (size_t i = 0; i < record->parts.count; i++) {
        if (!riskiest || record->parts.items[i].level > riskiest->level) {
            riskiest = &record->parts.items[i];
        }
    }
    return riskiest ? riskiest->program : NULL;
}

const char *request_sign_output(const Store *store, Arena *arena, const Text *output)
{
    const Signature signature =
        KEY_SIGN(&store->key, "output", signed_bytes(text_string(output), output->length));
    return signature_to_hex(arena, &signature);
}

bool request_insert(Store *store, Arena *arena, Record *record, const char *asked, Error *error)
{
    json_t *fields = record_to_stored(arena, record);
    if (asked) {
        json_put_string(arena, fields, FIELD_ASKED, asked);
    }
    Event event = {.kind = EVENT_REQUESTED, .request = record->id};
    if (!event_append(store, arena, &event, fields, error)) {
        return false;
    }
    record->time_ms = event.time_ms;
    return query_run(QUERY(
        store, error,
        "INSERT INTO requests (id, time, last_event, outcome, risk, decision, session, tool,"
        " program, command) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        sql_number(record->id), sql_number(event.time_ms), sql_number(event.seq),
        sql_text(OUTCOME_NAMES[record->outcome]), sql_text(RISK_NAMES[record->risk]),
        sql_text(DECISION_NAMES[record->decision]), sql_text(record->session),
        sql_text(record->tool), sql_text(request_main_program(record)), sql_text(record->command)));
}

static bool find_last_event(Store *store, int64_t id, int64_t *seq, Error *error)
{
    Query query =
        QUERY(store, error, "SELECT last_event FROM requests WHERE id = ?", sql_number(id));
    const bool found = query_next(&query);
    *seq = found ? query_number(&query, 0) : 0;
    return query_end(&query) && (found || error_set(error, "there is no request #%" PRId64, id));
}

bool request_change(Store *store, Arena *arena, int64_t id, const char *kind, json_t *fields,
                    Error *error)
{
    json_auto_t *body = fields;
    Event event = {.kind = kind, .request = id};
    return find_last_event(store, id, &event.previous, error) &&
           event_append(store, arena, &event, json_incref(body), error) &&
           query_run(QUERY(store, error,
                           "UPDATE requests SET last_event = ?, outcome = ? WHERE id = ?",
                           sql_number(event.seq), sql_text(json_get_string(arena, body, "outcome")),
                           sql_number(id)));
}

static void add_older_fields(Arena *arena, json_t *fields, const Event *event)
{
    json_auto_t *body = event_body(event);
    if (json_is_object(body) && json_object_update_missing(fields, body) != 0) {
        arena_exhausted(arena);
    }
}

bool request_load(Store *store, Arena *arena, int64_t id, StoredRequest *request, Error *error)
{
    *request = (StoredRequest){0};
    if (!find_last_event(store, id, &request->last_event, error)) {
        return false;
    }
    json_auto_t *fields = json_new_object(arena);
    bool all_signed = true;
    int64_t started_ms = 0;
    Event event;
    for (int64_t seq = request->last_event;; seq = event.previous) {
        if (!event_get(store, arena, seq, &event, error)) {
            return false;
        }
        if (!event.kind || event.request != id) {
            break;
        }
        const bool authentic = event_is_authentic(store, &event);
        const bool first = str_equal(event.kind, EVENT_REQUESTED);
        all_signed = all_signed && authentic;
        if (authentic || first) {
            add_older_fields(arena, fields, &event);
        }
        if (authentic && str_equal(event.kind, EVENT_STARTED)) {
            started_ms = event.time_ms;
        }
        if (first || event.previous >= seq) {
            request->genuine = first && authentic;
            break;
        }
    }
    request->record = record_from_stored(arena, fields);
    request->record.id = id;
    request->record.time_ms = event.time_ms;
    request->record.started_ms = started_ms ? started_ms : event.time_ms;
    request->record.altered = !all_signed || !request->genuine;
    request->asked = json_get_string(arena, fields, FIELD_ASKED);
    request->approved = json_get_string(arena, fields, FIELD_APPROVED);
    request->previewed = json_get_string(arena, fields, FIELD_PREVIEWED);
    request->reserved_by = (Answerer)json_get_number(fields, FIELD_RESERVED_BY);
    request->output = json_get_string(arena, fields, FIELD_OUTPUT);
    const int64_t held_until_ms = json_get_number(fields, FIELD_HELD_UNTIL);
    if (held_until_ms && request->record.outcome == OUTCOME_PENDING) {
        request->record.held_until_ms = held_until_ms;
        request->record.deadline_ms = 0;
    }
    request->record.unused = held_until_ms && request->record.outcome == OUTCOME_EXPIRED;
    request->dismissed = json_get_bool(fields, FIELD_DISMISSED);
    request->record.withheld = capset_from_json(arena, json_object_get(fields, FIELD_WITHHELD));
    return true;
}
