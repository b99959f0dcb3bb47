/* The stream that answers envd's Process/Start: frames of a flag byte, a big-endian length of four
 * bytes, and JSON. It is hostile, and may arrive in pieces of any size. */
#pragma once

#include "engine/base/text.h"

typedef struct {
    void *context;
    /* `stream` is STDOUT_FILENO or STDERR_FILENO. */
    bool (*output)(void *context, int stream, const char *bytes, size_t length, Error *error);
    void (*started)(void *context, int64_t pid); /* optional */
    void (*idling)(void *context);               /* optional: a keep-alive came */
} Listener;

typedef struct {
    Listener listener;
    Text pending; /* the start of a frame */
    bool ended;
    int status; /* once it has ended, as a shell reports it */
} Events;

/* Appends `json` as one frame. */
void events_frame(Text *stream, const char *json);

/* For Exchange.receive, with an Events as the context. */
bool events_receive(void *context, const char *bytes, size_t length, Error *error) MUST_CHECK;
