/* What the supervisor and its confined children say to each other. Every message has a fixed size,
 * and no padding through which memory could leak. */
#pragma once

#include "engine/config/address.h"

/* A child's argv[0], which tells it what to be. Its channel is descriptor 0. */
#define RELAY_PROCESS "bailiff-relay"
#define LOOKUP_PROCESS "bailiff-lookup"

typedef enum {
    TO_RELAY_CLIENT,  /* carries the socket of the command's side of connection `id` */
    TO_RELAY_SERVER,  /* carries the other side's socket. value: a ServerKind */
    TO_RELAY_REFUSAL, /* there will be none. value and text: a Connection's verdict and detail */
    TO_RELAY_PROXY,   /* carries the filtering proxy's listener. text: the credentials it takes */
    TO_RELAY_DNS,     /* carries a socket on which to answer queries */
    TO_RELAY_ANSWER,  /* to the last query. value: an address, 0 for none, or minus a DnsCode */
    TO_RELAY_DRAIN,   /* the command has ended: deliver what it sent, and finish */
    TO_RELAY_FINISH,  /* end and report every connection now */

    FROM_RELAY_READY,   /* the first message. value: 0, or the errno of a failed confinement */
    FROM_RELAY_QUERY,   /* text: a name. value: whether its IPv4 address is wanted */
    FROM_RELAY_CONNECT, /* a client of the relay's own, `id`, wants host `text` and port `value` */
    FROM_RELAY_FAILED,  /* value: an errno, or minus the status that the owner's proxy answered */
    FROM_RELAY_CLOSED,  /* with the bytes that were sent and received */
    FROM_RELAY_MOVING,  /* while it drains: bytes have moved */
    FROM_RELAY_FINISHED,
} RelayMessageKind;

typedef enum {
    SERVER_DIRECT,
    SERVER_UPSTREAM, /* the owner's proxy, whose reply comes first */
    SERVER_JOINED,   /* either side may be the command's */
} ServerKind;

enum { RELAY_TEXT_SIZE = 384 };

typedef struct {
    int64_t kind;
    int64_t id; /* the supervisor counts up from 1, and the relay down from -1 */
    int64_t value;
    int64_t sent_bytes;
    int64_t received_bytes;
    char text[RELAY_TEXT_SIZE];
} RelayMessage;

enum { MOST_ADDRESSES = 8 };

/* A look-up process is sent a name, of LONGEST_HOST_NAME + 1 bytes, and replies with this. */
typedef struct {
    int unconfined; /* 0, or the errno of a failed confinement */
    int failure;    /* for gai_strerror, when there are none */
    size_t count;
    Ip ips[MOST_ADDRESSES]; /* the families take turns */
} Addresses;

/* Cuts a text that is too long. NULL is empty. */
RelayMessage relay_message(RelayMessageKind kind, int64_t id, int64_t value, const char *text);

/* Whether an honest relay process could have sent it, whatever came before. */
bool relay_report_is_valid(const RelayMessage *report);
