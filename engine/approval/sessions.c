#include "engine/approval/sessions.h"

#include "engine/approval/grant_rows.h"
#include "engine/approval/lifetimes.h"
#include "engine/approval/live/background.h"
#include "engine/approval/live/reap.h"
#include "engine/approval/session_paths.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/store/events.h"
#include "engine/store/retention.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MINUTE_MS = 60 * MS_PER_SECOND,
    TOUCH_INTERVAL_MS = MINUTE_MS,
    SWEEP_INTERVAL_MS = 60 * MINUTE_MS,
    SESSIONS_PER_SWEEP = 16,
};

/* Removing a large tree would hold the write lock for too long, so it is only renamed here. */
static bool set_aside(Arena *arena, const char *tmp, int64_t event, Error *error)
{
    const char *aside = str_format(arena, "%s/" SESSION_ENDED_PREFIX "%s-%" PRId64,
                                   path_parent(arena, tmp), path_name(tmp), event);
    return rename(tmp, aside) == 0 || errno == ENOENT ||
           error_errno(error, "cannot remove %s", tmp);
}

void sessions_clean_up(Store *store, Arena *arena)
{
    const char *parent = path_join(arena, store->host->state_directory, "tmp");
    Strings names = {0};
    Error postponed;
    if (!directory_list(arena, parent, &names, &postponed)) {
        return;
    }
    for (size_t i = 0; i < names.count; i++) {
        if (str_starts_with(names.items[i], SESSION_ENDED_PREFIX) &&
            !tree_remove(path_join(arena, parent, names.items[i]), &postponed)) {
            continue; /* one stubborn directory must not keep the others */
        }
    }
}

static bool end_session(Store *store, Arena *arena, const char *session, Answerer by,
                        size_t *revoked, Error *error)
{
    if (!query_run(QUERY(store, error, "DELETE FROM sessions WHERE name = ?", sql_text(session)))) {
        return false;
    }
    if (sqlite3_changes(store->database) == 0) {
        return error_set(error, "there is no session '%s'", session);
    }
    if (!grants_revoke_session(store, arena, session, by, revoked, error)) {
        return false;
    }
    json_t *body = json_new_object(arena);
    json_put_string(arena, body, "session", session);
    json_put_string(arena, body, "by", ANSWERER_NAMES[by]);
    Event event = {.kind = EVENT_SESSION_ENDED};
    return event_append(store, arena, &event, body, error) &&
           requests_release(store, arena, session, error) &&
           background_stop_all(store, arena, session, error) &&
           set_aside(arena, session_agent_directory(arena, store->host, session), event.seq,
                     error) &&
           set_aside(arena, session_tmp_directory(arena, store->host, session), event.seq, error);
}

bool session_end(Store *store, const char *session, Answerer by, size_t *revoked, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (!transaction_begin_write(store, error) ||
        !transaction_end(store, end_session(store, scratch, session, by, revoked, error), error)) {
        return false;
    }
    sessions_clean_up(store, scratch);
    return true;
}

bool sessions_list(Store *store, Arena *arena, Sessions *sessions, Error *error)
{
    const int64_t now = clock_wall_ms();
    Query query =
        QUERY(store, error, "SELECT name, last_seen FROM sessions ORDER BY last_seen DESC, name");
    while (query_next(&query)) {
        const Session session = {query_copy(&query, arena, 0), query_number(&query, 1)};
        if (!session_is_idle(session.last_seen_ms, now)) {
            VECTOR_PUSH(arena, sessions, session);
        }
    }
    return query_end(&query);
}

static bool mark_seen(Store *store, const char *session, int64_t now, Error *error)
{
    return query_run(QUERY(store, error, "REPLACE INTO sessions (name, last_seen) VALUES (?, ?)",
                           sql_text(session), sql_number(now)));
}

/* A session with a command that still runs in the foreground has not been idle. */
static bool end_unless_busy(Store *store, Arena *arena, const char *session, int64_t now,
                            bool *ended, Error *error)
{
    bool busy = false;
    if (!background_session_is_busy(store, arena, session, &busy, error)) {
        return false;
    }
    if (busy) {
        return mark_seen(store, session, now, error);
    }
    *ended = true;
    return end_session(store, arena, session, ANSWERED_BY_POLICY, &(size_t){0}, error);
}

/* 0 for a session that is not known. */
static bool read_last_seen(Store *store, const char *session, int64_t *last_seen, Error *error)
{
    return query_one(
        QUERY(store, error, "SELECT last_seen FROM sessions WHERE name = ?", sql_text(session)),
        last_seen);
}

bool session_touch(Store *store, Arena *arena, const char *session, bool *ended, Error *error)
{
    const int64_t now = clock_wall_ms();
    int64_t last_seen = 0;
    if (!read_last_seen(store, session, &last_seen, error)) {
        return false;
    }
    if (last_seen && session_is_idle(last_seen, now)) {
        return end_unless_busy(store, arena, session, now, ended, error) &&
               mark_seen(store, session, now, error);
    }
    return last_seen > now - TOUCH_INTERVAL_MS || mark_seen(store, session, now, error);
}

bool session_resume(Store *store, const char *session, Error *error)
{
    int64_t last_seen = 0;
    if (!read_last_seen(store, session, &last_seen, error)) {
        return false;
    }
    /* One that is about to go idle is touched here too, or it could do so before the request. */
    const int64_t now = clock_wall_ms();
    if (!last_seen ||
        !(session_is_idle(last_seen, now) || session_is_idle(last_seen, now + MINUTE_MS))) {
        return true;
    }
    return session_keep_alive(store, session, error);
}

bool session_end_if_idle(Store *store, const char *session, bool *over, Error *error)
{
    int64_t last_seen = 0;
    if (!read_last_seen(store, session, &last_seen, error)) {
        return false;
    }
    if (last_seen && session_is_idle(last_seen, clock_wall_ms()) &&
        !(sweep_now(store, error) && read_last_seen(store, session, &last_seen, error))) {
        return false;
    }
    *over = last_seen == 0;
    return true;
}

bool session_keep_alive(Store *store, const char *session, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (!transaction_begin_write(store, error)) {
        return false;
    }
    const bool touched = requests_reap(store, scratch, error) &&
                         session_touch(store, scratch, session, &(bool){false}, error);
    if (!transaction_end(store, touched, error)) {
        return false;
    }
    sessions_clean_up(store, scratch);
    return true;
}

static bool sweep(Store *store, Arena *arena, int64_t now, bool *ended, Error *error)
{
    Strings idle = {0};
    int64_t next = now + SWEEP_INTERVAL_MS;
    Query query = QUERY(store, error, "SELECT name, last_seen FROM sessions");
    while (idle.count < SESSIONS_PER_SWEEP && query_next(&query)) {
        const int64_t last_seen = query_number(&query, 1);
        if (session_is_idle(last_seen, now)) {
            strings_push(arena, &idle, query_copy(&query, arena, 0));
        } else if (last_seen + SESSION_IDLE_MS < next) {
            /* The first request after that moment makes the end final, whatever the clock does. */
            next = last_seen + SESSION_IDLE_MS;
        }
    }
    bool succeeded = query_end(&query);
    for (size_t i = 0; succeeded && i < idle.count; i++) {
        succeeded = end_unless_busy(store, arena, idle.items[i], now, ended, error);
    }
    bool more_output = false;
    return succeeded && history_expire_output(store, now, &more_output, error) &&
           counter_set(store, COUNTER_NEXT_SWEEP,
                       more_output || idle.count == SESSIONS_PER_SWEEP ? now : next, error);
}

bool sweep_if_due(Store *store, Arena *arena, bool *ended, Error *error)
{
    const int64_t now = clock_wall_ms();
    int64_t next = 0;
    if (!counter_get(store, COUNTER_NEXT_SWEEP, &next, error)) {
        return false;
    }
    const bool due = next <= now || next > now + SWEEP_INTERVAL_MS;
    return !due || sweep(store, arena, now, ended, error);
}

bool sweep_now(Store *store, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    if (!transaction_begin_write(store, error)) {
        return false;
    }
    const bool swept = requests_reap(store, scratch, error) &&
                       sweep(store, scratch, clock_wall_ms(), &(bool){false}, error);
    if (!transaction_end(store, swept, error)) {
        return false;
    }
    sessions_clean_up(store, scratch);
    return true;
}
