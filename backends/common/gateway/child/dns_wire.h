/* Just enough of the DNS wire format to answer a stub resolver. Pure functions of hostile bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DNS_NAME_SIZE = 254, DNS_MESSAGE_SIZE = 512 };

typedef enum { DNS_OK, DNS_MALFORMED, DNS_FAILED, DNS_NO_SUCH_NAME, DNS_UNSUPPORTED } DnsCode;

typedef struct {
    DnsCode code;             /* unless it is DNS_OK, the reply says only this */
    char name[DNS_NAME_SIZE]; /* in lower case, of letters, digits, '-', '_' and inner dots */
    bool wants_address;       /* an IPv4 one */
    size_t length;            /* of the header and the question, which the reply repeats */
} DnsQuery;

/* False for what deserves no reply. */
bool dns_parse(const uint8_t *message, size_t length, DnsQuery *query);

/* Turns the parsed message into its reply, and returns the length. An address of 0 is none. */
size_t dns_reply(uint8_t message[DNS_MESSAGE_SIZE], const DnsQuery *query, uint32_t address);
