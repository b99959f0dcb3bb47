/* Whatever a command sends to the name server, the name is a plain one and the reply fits. */
#include "backends/common/gateway/child/dns_wire.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    (void)scratch; /* no file is involved */
    return str_copy(arena, "abcdefghijklmnopqrstuvwxyz0123456789-_.");
}

/* From a block of the message's very size, so that the sanitizer sees a read past its end. */
static bool parse_exactly(const char *bytes, size_t length, DnsQuery *query)
{
    uint8_t *exact = malloc(length);
    REQUIRE(exact != NULL);
    memcpy(exact, bytes, length);
    const bool parsed = dns_parse(exact, length, query);
    free(exact);
    return parsed;
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    (void)arena; /* nothing is allocated */
    const size_t length = input->length < DNS_MESSAGE_SIZE ? input->length : DNS_MESSAGE_SIZE;
    DnsQuery query;
    if (length == 0 || !parse_exactly(input->bytes, length, &query)) {
        return;
    }
    REQUIRE(query.length <= length && memchr(query.name, '\0', sizeof query.name) != NULL);
    if (query.code == DNS_OK) {
        REQUIRE(query.name[0] != '\0' && query.name[strspn(query.name, prepared)] == '\0');
        REQUIRE(query.name[0] != '.' && !strstr(query.name, "..") &&
                !str_ends_with(query.name, "."));
    }
    uint8_t message[DNS_MESSAGE_SIZE];
    memcpy(message, input->bytes, length);
    const size_t replied = dns_reply(message, &query, 1);
    REQUIRE(replied <= sizeof message && memcmp(message, input->bytes, sizeof(uint16_t)) == 0);
    REQUIRE(!dns_parse(message, replied, &query)); /* so two servers cannot keep each other busy */
}
