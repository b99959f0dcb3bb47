/* Where E2B is, and one HTTP exchange with it. Secrets go only over HTTPS or to loopback, and no
 * redirect is followed. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/vector.h"

#include <curl/curl.h>

enum { HTTP_NOT_FOUND = 404, HTTP_SERVER_ERROR = 500, HTTP_BAD_GATEWAY = 502 };

/* For one thread. */
typedef struct {
    Arena *arena;
    CURL *curl;
    const char *key;
    const char *domain;
    const char *api_url;
    const char *sandbox_url; /* NULL when each sandbox has its own */
    bool loopback;
} Service;

/* From the environment. Contacts nothing. Close it after a failure too. */
bool service_open(Arena *arena, Service *service, Error *error) MUST_CHECK;
void service_close(Service *service);

/* True for text that is safe in a header, and with `in_url` also in a host name or path. */
bool service_word_is_plain(const char *word, bool in_url);

typedef struct {
    const char *method;
    const char *url;
    Strings headers;
    const Text *body;   /* or NULL */
    const char *upload; /* or NULL: a file, for the form field `file` */
    bool unhurried;     /* it may take any time, and be silent meanwhile */
    /* Optional: takes the body of a success as it comes, in place of `answer`. */
    bool (*receive)(void *context, const char *bytes, size_t length, Error *error);
    void *context;

    long status; /* set by the call; 0 when nothing answered */
    Text answer;
} Exchange;

/* Fails unless the status is 2xx. Waits and tries again, a few times, after a 429. */
bool service_exchange(Service *service, Arena *arena, Exchange *exchange, Error *error) MUST_CHECK;
