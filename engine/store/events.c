#include "engine/store/events.h"

#include "engine/base/clock.h"

#include <string.h>

static Signature sign_event(const Store *store, const Event *event)
{
    return KEY_SIGN(
        &store->key, "event", signed_number(event->seq), signed_number(event->time_ms),
        signed_string(event->kind), signed_number(event->request), signed_number(event->previous),
        signed_bytes(event->link.bytes, sizeof event->link.bytes), signed_string(event->body));
}

bool event_last(Store *store, int64_t *seq, Signature *mac, Error *error)
{
    Query query = QUERY(store, error, "SELECT seq, mac FROM events ORDER BY seq DESC LIMIT 1");
    const bool found = query_next(&query);
    *seq = found ? query_number(&query, 0) : 0;
    *mac = found ? query_signature(&query, 1) : (Signature){0};
    return query_end(&query);
}

bool event_append(Store *store, Arena *arena, Event *event, json_t *body, Error *error)
{
    event->body = json_line(arena, body);
    json_decref(body);
    if (!event_last(store, &event->seq, &event->link, error)) {
        return false;
    }
    if (event->seq == INT64_MAX) {
        return error_set(error, "the history in %s was altered; run `bailiff audit verify`",
                         store->path);
    }
    event->seq++;
    event->time_ms = clock_wall_ms();
    event->mac = sign_event(store, event);
    return query_run(
        QUERY(store, error,
              "INSERT INTO events (seq, time, kind, request, previous, link, mac, body)"
              " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
              sql_number(event->seq), sql_number(event->time_ms), sql_text(event->kind),
              sql_number(event->request), sql_number(event->previous), sql_signature(&event->link),
              sql_signature(&event->mac), sql_text(event->body)));
}

/* Text that was given a NUL reads as empty, so that nothing can hide behind a signed prefix. */
static const char *whole_text(const Query *query, int column)
{
    const char *text = query_text(query, column);
    return text && strlen(text) == query_bytes(query, column).length ? text : "";
}

Event event_from_row(const Query *query)
{
    enum { SEQ, TIME, KIND, REQUEST, PREVIOUS, LINK, MAC, BODY };
    return (Event){
        .seq = query_number(query, SEQ),
        .time_ms = query_number(query, TIME),
        .kind = whole_text(query, KIND),
        .request = query_number(query, REQUEST),
        .previous = query_number(query, PREVIOUS),
        .link = query_signature(query, LINK),
        .mac = query_signature(query, MAC),
        .body = whole_text(query, BODY),
    };
}

bool event_fetch(Query query, Arena *arena, Event *event)
{
    *event = (Event){0};
    if (query_next(&query)) {
        *event = event_from_row(&query);
        event->kind = str_copy(arena, event->kind);
        event->body = str_copy(arena, event->body);
    }
    return query_end(&query);
}

bool event_get(Store *store, Arena *arena, int64_t seq, Event *event, Error *error)
{
    return event_fetch(QUERY(store, error, SELECT_EVENTS "WHERE seq = ?", sql_number(seq)), arena,
                       event);
}

bool event_is_authentic(const Store *store, const Event *event)
{
    const Signature expected = sign_event(store, event);
    return signature_equal(&expected, &event->mac);
}

json_t *event_body(const Event *event)
{
    return json_loads(event->body, 0, NULL);
}
