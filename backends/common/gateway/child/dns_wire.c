#include "backends/common/gateway/child/dns_wire.h"

#include <arpa/inet.h>
#include <string.h>

enum {
    IS_REPLY = 0x8000,
    OPCODE = 0x7800,
    AUTHORITATIVE = 0x0400,
    RECURSION_DESIRED = 0x0100,
    RECURSION_AVAILABLE = 0x0080,
    POINTER = 0xc000,
    LIFETIME_SECONDS = 60,
};
enum { AT_FLAGS = 2, AT_QUESTIONS = 4, HEADER_SIZE = 12 };
enum { LONGEST_LABEL = 63, TYPE_AND_CLASS_SIZE = 4, TYPE_ADDRESS = 1, CLASS_INTERNET = 1 };

static unsigned get16(const uint8_t *bytes)
{
    uint16_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return ntohs(value);
}

static uint8_t *put16(uint8_t *bytes, unsigned value)
{
    memcpy(bytes, &(uint16_t){htons((uint16_t)value)}, sizeof(uint16_t));
    return bytes + sizeof(uint16_t);
}

static uint8_t *put32(uint8_t *bytes, uint32_t value)
{
    memcpy(bytes, &(uint32_t){htonl(value)}, sizeof value);
    return bytes + sizeof value;
}

/* The character as a host's name holds it, or NUL. The locale has no say. */
static char name_character(uint8_t byte)
{
    if (byte >= 'A' && byte <= 'Z') {
        return (char)(byte - 'A' + 'a');
    }
    const bool fits =
        (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' || byte == '_';
    return (char)(fits ? byte : 0);
}

static DnsCode parse_question(const uint8_t *message, size_t length, DnsQuery *query)
{
    size_t at = HEADER_SIZE;
    size_t used = 0;
    bool is_host = true;
    while (at < length && message[at] != 0) {
        const size_t label = message[at++];
        /* A first question has nothing to point back at, so a pointer is malformed too. */
        if (label > LONGEST_LABEL || label > length - at ||
            used + 1 + label > DNS_NAME_SIZE - (used > 0)) {
            return DNS_MALFORMED;
        }
        if (used > 0) {
            query->name[used++] = '.';
        }
        for (const size_t end = at + label; at < end; at++) {
            query->name[used] = name_character(message[at]);
            is_host &= query->name[used++] != '\0';
        }
    }
    if (length - at < 1 + TYPE_AND_CLASS_SIZE) {
        return DNS_MALFORMED;
    }
    query->wants_address =
        get16(message + at + 1) == TYPE_ADDRESS && get16(message + at + 3) == CLASS_INTERNET;
    query->length = at + 1 + TYPE_AND_CLASS_SIZE;
    return is_host && used > 0 ? DNS_OK : DNS_NO_SUCH_NAME;
}

bool dns_parse(const uint8_t *message, size_t length, DnsQuery *query)
{
    if (length < HEADER_SIZE || (get16(message + AT_FLAGS) & IS_REPLY) != 0) {
        return false;
    }
    *query = (DnsQuery){.length = HEADER_SIZE};
    if ((get16(message + AT_FLAGS) & OPCODE) != 0) {
        query->code = DNS_UNSUPPORTED;
    } else if (get16(message + AT_QUESTIONS) != 1) {
        query->code = DNS_MALFORMED;
    } else {
        query->code = parse_question(message, length, query);
    }
    return true;
}

size_t dns_reply(uint8_t message[DNS_MESSAGE_SIZE], const DnsQuery *query, uint32_t address)
{
    const bool answers = query->code == DNS_OK && address != 0;
    const unsigned kept = get16(message + AT_FLAGS) & (OPCODE | RECURSION_DESIRED);
    uint8_t *at = put16(message + AT_FLAGS,
                        kept | IS_REPLY | AUTHORITATIVE | RECURSION_AVAILABLE | query->code);
    at = put16(at, query->length > HEADER_SIZE);
    at = put16(at, answers);
    put32(at, 0); /* no other records */
    at = message + query->length;
    if (answers) {
        at = put16(at, POINTER | HEADER_SIZE);
        at = put16(at, TYPE_ADDRESS);
        at = put16(at, CLASS_INTERNET);
        at = put32(at, LIFETIME_SECONDS);
        at = put16(at, sizeof address);
        at = put32(at, address);
    }
    return (size_t)(at - message);
}
