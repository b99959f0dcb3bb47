#include "engine/store/masking/secrets.h"

#include "engine/base/path.h"
#include "engine/store/masking/secret_scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MASK_LENGTH = sizeof SECRET_MASK - 1,
    SHORTEST_KNOWN_VALUE = 6, /* shorter ones turn up in innocent text */
    SHORTEST_VALUE_IN_CODE = 8,
    LONGEST_ORDINARY_WORD = 15,
    MOST_KNOWN_VALUES = 128, /* each costs a pass over the text */
    LONGEST_WITHHELD = 2048,
    CONTEXT_BYTES = 16 * 1024,
};

struct Masker {
    Arena *arena;
    Strings values;         /* to mask in prose and output */
    Strings values_in_code; /* those of them that cannot pass for anything but a secret */
    Strings programs;       /* sorted; never masked */
};

/* False for what could be an option, a subcommand, a host, a file or more than one word. */
static bool can_only_be_secret(const char *value)
{
    const size_t length = strlen(value);
    for (size_t i = 0; i < length; i++) {
        if (!char_is_plain(value[i])) {
            return false;
        }
    }
    if (length < SHORTEST_VALUE_IN_CODE || value[0] == '-') {
        return false;
    }
    if (strpbrk(value, "./")) {
        return length > LONGEST_ORDINARY_WORD && looks_random(value, length);
    }
    return length > LONGEST_ORDINARY_WORD || strpbrk(value, "0123456789");
}

static bool learn_value(Masker *masker, const char *value)
{
    const size_t length = strlen(value);
    if (length < SHORTEST_KNOWN_VALUE || looks_like_path(value, length) ||
        masker->values.count == MOST_KNOWN_VALUES) {
        return false;
    }
    strings_push_unique(masker->arena, &masker->values, value);
    return true;
}

Masker *masker_new(Arena *arena, const Strings *environment)
{
    Masker *masker = ARENA_NEW(arena, Masker);
    masker->arena = arena;
    for (size_t i = 0; i < environment->count; i++) {
        const char *name = environment->items[i];
        const char *sign = strchr(name, '=');
        if (sign && name_is_secret(name, (size_t)(sign - name)) && learn_value(masker, sign + 1) &&
            can_only_be_secret(sign + 1)) {
            strings_push_unique(arena, &masker->values_in_code, sign + 1);
        }
    }
    return masker;
}

static int compare_spans(const void *left, const void *right)
{
    const size_t left_start = ((const Span *)left)->start;
    const size_t right_start = ((const Span *)right)->start;
    return (left_start > right_start) - (left_start < right_start);
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool names_program(const Masker *masker, const Scan *scan, Span span)
{
    if (!scan->may_be_code || masker->programs.count == 0) {
        return false;
    }
    const char *name =
        path_name(str_copy_n(masker->arena, scan->bytes + span.start, span.end - span.start));
    return bsearch(&name, masker->programs.items, masker->programs.count, sizeof name,
                   compare_strings);
}

/* In order, and apart from each other. */
static SecretSpans find_secrets(const Masker *masker, Scan *scan, const Strings *values)
{
    scan_for_shapes(scan);
    scan_for_named_values(scan);
    for (size_t i = 0; i < values->count; i++) {
        scan_for_value(scan, values->items[i]);
    }
    if (scan->found.count) {
        qsort(scan->found.items, scan->found.count, sizeof(Span), compare_spans);
    }
    SecretSpans secrets = {0};
    for (size_t i = 0; i < scan->found.count; i++) {
        const Span span = scan->found.items[i];
        Span *last = secrets.count ? &secrets.items[secrets.count - 1] : NULL;
        if (last && span.start <= last->end) {
            last->end = span.end > last->end ? span.end : last->end;
        } else if (!names_program(masker, scan, span)) {
            VECTOR_PUSH(masker->arena, &secrets, span);
        }
    }
    return secrets;
}

/* The text from `start` on, with its secrets replaced. Appends where each mask is to `masks`. */
static Text replace_secrets(const Scan *scan, const SecretSpans *secrets, size_t start,
                            SecretSpans *masks)
{
    Text masked = text_new(scan->arena);
    size_t at = start;
    for (size_t i = 0; i < secrets->count; i++) {
        const Span secret = secrets->items[i];
        if (secret.end <= at) {
            continue;
        }
        text_add_bytes(&masked, scan->bytes + at, secret.start > at ? secret.start - at : 0);
        VECTOR_PUSH(scan->arena, masks, (Span){masked.length, masked.length + MASK_LENGTH});
        text_add(&masked, SECRET_MASK);
        at = secret.end;
    }
    text_add_bytes(&masked, scan->bytes + at, scan->length - at);
    return masked;
}

static Scan scan_of_code(const Masker *masker, const char *string)
{
    return (Scan){
        .arena = masker->arena, .bytes = string, .length = strlen(string), .may_be_code = true};
}

static const char *mask_string(const Masker *masker, const char *string, const Strings *values)
{
    if (!string) {
        return NULL;
    }
    Scan scan = scan_of_code(masker, string);
    const SecretSpans secrets = find_secrets(masker, &scan, values);
    if (secrets.count == 0) {
        return string;
    }
    const Text masked = replace_secrets(&scan, &secrets, 0, &(SecretSpans){0});
    return text_string(&masked);
}

const char *mask_prose(Masker *masker, const char *prose)
{
    return mask_string(masker, prose, &masker->values);
}

Strings mask_prose_list(Masker *masker, const Strings *list)
{
    Strings masked = {0};
    for (size_t i = 0; i < list->count; i++) {
        strings_push(masker->arena, &masked, mask_prose(masker, list->items[i]));
    }
    return masked;
}

/* Sets `changed` if anything was masked. */
static CapSet mask_capset(const Masker *masker, const CapSet *set, bool *changed)
{
    CapSet masked = {0};
    for (size_t i = 0; i < set->count; i++) {
        Capability capability = set->items[i];
        if (capability.value[0] != '/') {
            capability.value = mask_string(masker, capability.value, &masker->values_in_code);
        }
        *changed = *changed || capability.value != set->items[i].value;
        VECTOR_PUSH(masker->arena, &masked, capability);
    }
    return masked;
}

Capabilities mask_capabilities(Masker *masker, const Capabilities *capabilities)
{
    Capabilities masked = *capabilities;
    masked.access = mask_capset(masker, &capabilities->access, &(bool){false});
    return masked;
}

/* A grant must hold its capabilities as they are. If one has a secret in it, nothing is offered. */
static GrantOffers mask_offers(Masker *masker, const GrantOffers *offers)
{
    GrantOffers masked = {0};
    bool holds_secret = false;
    for (size_t i = 0; i < offers->count; i++) {
        GrantTerms terms = offers->items[i];
        terms.pattern = mask_prose(masker, terms.pattern);
        terms.capabilities = mask_capset(masker, &terms.capabilities, &holds_secret);
        terms.exact = (ExactWordsList){0};
        for (size_t k = 0; k < offers->items[i].exact.count; k++) {
            const ExactWords *exact = &offers->items[i].exact.items[k];
            VECTOR_PUSH(masker->arena, &terms.exact,
                        (ExactWords){exact->key, mask_prose(masker, exact->pattern)});
        }
        VECTOR_PUSH(masker->arena, &masked, terms);
    }
    return holds_secret ? (GrantOffers){0} : masked;
}

/* Where a position is once the secrets have become masks. One inside a secret goes to its end. */
static size_t moved_position(const SecretSpans *secrets, const SecretSpans *masks, size_t position)
{
    size_t begun = 0;
    for (size_t limit = secrets->count; begun < limit;) {
        const size_t middle = begun + (limit - begun) / 2;
        if (secrets->items[middle].start < position) {
            begun = middle + 1;
        } else {
            limit = middle;
        }
    }
    if (begun == 0 || begun > masks->count) {
        return position;
    }
    const size_t end = secrets->items[begun - 1].end;
    return masks->items[begun - 1].end + (position > end ? position - end : 0);
}

static void learn_programs(Masker *masker, const Record *record)
{
    Strings *programs = &masker->programs;
    for (size_t i = 0; i < record->parts.count; i++) {
        strings_push(masker->arena, programs, path_name(record->parts.items[i].program));
    }
    if (programs->count) {
        qsort(programs->items, programs->count, sizeof *programs->items, compare_strings);
    }
}

static void mask_command(Masker *masker, const Record *record, Record *masked)
{
    learn_programs(masker, record);
    Scan scan = scan_of_code(masker, record->command);
    const SecretSpans secrets = find_secrets(masker, &scan, &masker->values_in_code);
    SecretSpans masks = {0};
    const Text command = replace_secrets(&scan, &secrets, 0, &masks);
    masked->command = text_string(&command);
    for (size_t i = 0; i < secrets.count; i++) {
        const Span secret = secrets.items[i];
        learn_value(masker, str_copy_n(masker->arena, scan.bytes + secret.start,
                                       secret.end - secret.start));
    }
    memset(&masked->parts, 0, sizeof masked->parts);
    for (size_t i = 0; i < record->parts.count; i++) {
        RecordPart part = record->parts.items[i];
        part.program = mask_string(masker, part.program, &masker->values_in_code);
        part.reason = mask_prose(masker, part.reason);
        part.span = (Span){moved_position(&secrets, &masks, part.span.start),
                           moved_position(&secrets, &masks, part.span.end)};
        VECTOR_PUSH(masker->arena, &masked->parts, part);
    }
}

Connections mask_connections(const Masker *masker, Arena *arena, const Connections *connections)
{
    Masker passing = *masker;
    passing.arena = arena;
    Connections masked = {0};
    for (size_t i = 0; i < connections->count; i++) {
        Connection connection = connections->items[i];
        connection.host = mask_prose(&passing, connection.host);
        connection.detail = mask_prose(&passing, connection.detail);
        VECTOR_PUSH(arena, &masked, connection);
    }
    return masked;
}

Record mask_record(Masker *masker, const Record *record)
{
    Record masked = *record;
    mask_command(masker, record, &masked);
    masked.requester = mask_prose(masker, record->requester);
    masked.purpose = mask_prose(masker, record->purpose);
    masked.explanation = mask_prose(masker, record->explanation);
    masked.diff = mask_capset(masker, &record->diff, &(bool){false});
    masked.capabilities = mask_capabilities(masker, &record->capabilities);
    masked.offers = mask_offers(masker, &record->offers);
    masked.message = mask_prose(masker, record->message);
    masked.notes = mask_prose_list(masker, &record->notes);
    return masked;
}

Text mask_output(Masker *masker, const Text *output, size_t kept)
{
    /* What comes before the cut is searched too, for the start of a secret that crosses it. */
    const size_t length =
        output->length < kept + CONTEXT_BYTES ? output->length : kept + CONTEXT_BYTES;
    Scan scan = {.arena = masker->arena,
                 .bytes = text_string(output) + output->length - length,
                 .length = length};
    const SecretSpans secrets = find_secrets(masker, &scan, &masker->values);
    const size_t cut = length > kept ? length - kept : 0;
    const Text masked = replace_secrets(&scan, &secrets, cut, &(SecretSpans){0});

    const size_t excess = masked.length > kept ? masked.length - kept : 0; /* masks can be longer */
    Text tail = text_new(masker->arena);
    text_add_bytes(&tail, text_string(&masked) + excess, masked.length - excess);
    return tail;
}

/* The length of the word that the output ends in, unless it is too short or too plain to matter. */
static size_t unfinished_word(const char *end, size_t most)
{
    size_t length = 0;
    bool telling = false;
    while (length < most && !isspace((unsigned char)*(end - length - 1))) {
        length++;
        telling = telling || isalnum((unsigned char)*(end - length));
    }
    return telling && length >= SHORTEST_KNOWN_VALUE ? length : 0;
}

/* How much of the start of `value` the output ends in. */
static size_t unfinished_value(const char *end, size_t most, const char *value)
{
    size_t length = strnlen(value, most);
    while (length > 0 && memcmp(end - length, value, length) != 0) {
        length--;
    }
    return length;
}

Text mask_unfinished_output(const Masker *masker, Arena *arena, const Text *output, size_t kept)
{
    Masker passing = *masker;
    passing.arena = arena;
    /* Masked first: a cut could leave a part of a secret that is recognised only when whole. */
    Text tail = mask_output(&passing, output, kept);
    const char *end = text_string(&tail) + tail.length;
    const size_t most = tail.length < LONGEST_WITHHELD ? tail.length : LONGEST_WITHHELD;
    size_t withheld = unfinished_word(end, most);
    for (size_t i = 0; i < masker->values.count; i++) {
        const size_t length = unfinished_value(end, most, masker->values.items[i]);
        withheld = length > withheld ? length : withheld;
    }
    if (withheld > 0) {
        text_truncate(&tail, tail.length - withheld);
    }
    return tail;
}
