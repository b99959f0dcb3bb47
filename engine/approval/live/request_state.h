/* Which requests are live or waiting, and the files through which their processes are reached. */
#pragma once

#include "engine/store/requests.h"

/* The wake FIFO that a request's process holds from before the request is stored until it has
 * ended. */
const char *request_fifo(const Store *store, Arena *arena, int64_t id);

/* A file beside that FIFO, such as ID.tail. */
const char *request_file(const Store *store, Arena *arena, int64_t id, const char *ending);

bool requests_live(Store *store, Arena *arena, Numbers *ids, Error *error) MUST_CHECK;
bool requests_of_session(Store *store, Arena *arena, const char *session, Records *live,
                         Error *error) MUST_CHECK;

/* After the commit that made a grant. */
void requests_wake_all(Store *store, Arena *arena);

bool request_is_waiting(const StoredRequest *request);

/* Fails, saying why, unless the request can be answered now. */
bool request_check_waiting(const StoredRequest *request, Error *error) MUST_CHECK;
