#include "engine/caps/connection.h"

#include <string.h>

const char *const CONNECTION_VERDICT_NAMES[] = {"allowed", "refused", "local_address", "failed",
                                                NULL};

const char *connection_destination(Arena *arena, const char *host, int port)
{
    if (port == 0) {
        return host;
    }
    return str_format(arena, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
}

static Connection *find_alike(const Connections *list, const Connection *wanted)
{
    for (size_t i = 0; i < list->count; i++) {
        Connection *listed = &list->items[i];
        if (listed->verdict == wanted->verdict && listed->port == wanted->port &&
            str_equal(listed->host, wanted->host)) {
            return listed;
        }
    }
    return NULL;
}

static size_t count_with_verdict(const Connections *list, ConnectionVerdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        count += list->items[i].verdict == verdict;
    }
    return count;
}

static Connection *row_for(Arena *arena, Connections *list, const Connection *connection)
{
    const Connection others = {.host = OTHER_DESTINATIONS, .verdict = connection->verdict};
    Connection *row = find_alike(list, connection);
    if (!row && count_with_verdict(list, connection->verdict) >= MOST_DESTINATIONS) {
        connection = &others;
        row = find_alike(list, connection);
    }
    if (row) {
        return row;
    }
    const char *detail = connection->detail ? str_copy(arena, connection->detail) : NULL;
    VECTOR_PUSH(arena, list,
                (Connection){.host = str_copy(arena, connection->host),
                             .port = connection->port,
                             .verdict = connection->verdict,
                             .detail = detail});
    return &list->items[list->count - 1];
}

void connections_add(Arena *arena, Connections *list, const Connection *connection)
{
    Connection *row = row_for(arena, list, connection);
    row->count++;
    row->sent_bytes += connection->sent_bytes;
    row->received_bytes += connection->received_bytes;
}

json_t *connections_to_json(Arena *arena, const Connections *list)
{
    json_t *array = json_new_array(arena);
    for (size_t i = 0; i < list->count; i++) {
        const Connection *connection = &list->items[i];
        json_t *object = json_new_object(arena);
        json_push(arena, array, object);
        json_put_string(arena, object, "host", connection->host);
        json_put_number(arena, object, "port", connection->port);
        json_put_string(arena, object, "verdict", CONNECTION_VERDICT_NAMES[connection->verdict]);
        json_put_string(arena, object, "detail", connection->detail);
        json_put_number(arena, object, "count", connection->count);
        json_put_number(arena, object, "sent_bytes", connection->sent_bytes);
        json_put_number(arena, object, "received_bytes", connection->received_bytes);
    }
    return array;
}

Connections connections_from_json(Arena *arena, const json_t *array)
{
    Connections list = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *object = json_array_get(array, i);
        const char *host = json_get_string(arena, object, "host");
        const int verdict =
            str_index(CONNECTION_VERDICT_NAMES, json_get_string(arena, object, "verdict"));
        const Connection connection = {
            .host = host ? host : "",
            .port = (int)json_get_number(object, "port"),
            .verdict = verdict < 0 ? CONNECTION_FAILED : (ConnectionVerdict)verdict,
            .detail = json_get_string(arena, object, "detail"),
            .sent_bytes = json_get_number(object, "sent_bytes"),
            .received_bytes = json_get_number(object, "received_bytes"),
            .count = json_get_number(object, "count"),
        };
        VECTOR_PUSH(arena, &list, connection);
    }
    return list;
}
