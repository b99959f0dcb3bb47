/* What a command says to the filtering proxy, and what it is told. Pure functions. */
#pragma once

#include "engine/caps/connection.h"
#include "engine/config/address.h"

typedef struct {
    bool tunnel; /* CONNECT */
    Address target;
    const char *credentials; /* of Basic authentication, in base64, or NULL */
    const char *forwarded;   /* the head for the server; empty for a tunnel */
} ProxyRequest;

/* Takes a whole head: "CONNECT host:port", or any other method with an http:// URL. */
bool proxy_request_parse(Arena *arena, const char *head, size_t length, ProxyRequest *request)
    MUST_CHECK;

/* The whole response for a connection that was not made. */
const char *proxy_refusal(Arena *arena, const Connection *connection) NEVER_NULL;
