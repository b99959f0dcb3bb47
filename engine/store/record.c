#include "engine/store/record.h"

#include "engine/base/clock.h"
#include "engine/store/record_form.h"

#include <string.h>
#include <time.h>

const char *const OUTCOME_NAMES[] = {"pending", "running", "success",     "timeout", "error",
                                     "denied",  "expired", "interrupted", NULL};

const char *const LANDING_NAMES[] = {"", "applied", "undone", NULL};

bool outcome_is_live(Outcome outcome)
{
    return outcome == OUTCOME_PENDING || outcome == OUTCOME_RUNNING;
}

bool record_is_open(const Record *record)
{
    return record->outcome == OUTCOME_PENDING && !record->held_until_ms;
}

static void put_name(Arena *arena, json_t *object, const char *key, const char *name)
{
    json_put_string(arena, object, key, *name ? name : NULL);
}

static void put_unless_negative(Arena *arena, json_t *object, const char *key, int64_t number)
{
    json_put(arena, object, key, number < 0 ? json_null() : json_integer(number));
}

static const char *iso_time(Arena *arena, int64_t time_ms)
{
    const time_t seconds = time_ms / MS_PER_SECOND;
    struct tm utc;
    char text[sizeof "-2147483648-12-31T23:59:59"];
    if (time_ms <= 0 || !gmtime_r(&seconds, &utc) || !strftime(text, sizeof text, "%FT%T", &utc)) {
        return NULL;
    }
    return str_format(arena, "%s.%03dZ", text, (int)(time_ms % MS_PER_SECOND));
}

static json_t *parts_to_json(Arena *arena, const Record *record)
{
    json_t *array = json_new_array(arena);
    for (size_t i = 0; i < record->parts.count; i++) {
        const RecordPart *part = &record->parts.items[i];
        json_t *object = json_new_object(arena);
        json_push(arena, array, object);
        json_put_string(arena, object, "program", part->program);
        json_put_string(arena, object, "risk", RISK_NAMES[part->level]);
        json_put_string(arena, object, "reason", part->reason);
        json_put_number(arena, object, "start", (int64_t)part->span.start);
        json_put_number(arena, object, "end", (int64_t)part->span.end);
    }
    return array;
}

static json_t *diff_to_json(Arena *arena, const CapSet *diff)
{
    json_t *array = json_new_array(arena);
    for (size_t i = 0; i < diff->count; i++) {
        json_t *object = json_new_object(arena);
        json_push(arena, array, object);
        json_put_string(arena, object, "op", "+");
        json_put_string(arena, object, "kind", CAP_KIND_NAMES[diff->items[i].kind]);
        json_put_string(arena, object, "value", diff->items[i].value);
    }
    return array;
}

static json_t *terms_to_json(Arena *arena, const GrantTerms *terms)
{
    json_t *object = json_new_object(arena);
    json_put_string(arena, object, "pattern", terms->pattern);
    json_put_string(arena, object, "risk", RISK_NAMES[terms->level]);
    json_put(arena, object, "capabilities", capset_to_json(arena, &terms->capabilities));
    return object;
}

json_t *terms_to_stored(Arena *arena, const GrantTerms *terms)
{
    json_t *object = terms_to_json(arena, terms);
    json_put_string(arena, object, "key", terms->key);
    json_put_string(arena, object, "rule", terms->rule);
    return object;
}

static json_t *offer_to_stored(Arena *arena, const GrantTerms *offer)
{
    json_t *object = terms_to_stored(arena, offer);
    json_t *list = json_new_array(arena);
    json_put(arena, object, "exact", list);
    for (size_t i = 0; i < offer->exact.count; i++) {
        json_t *exact = json_new_object(arena);
        json_push(arena, list, exact);
        json_put_string(arena, exact, "key", offer->exact.items[i].key);
        json_put_string(arena, exact, "pattern", offer->exact.items[i].pattern);
    }
    return object;
}

static json_t *offers_to_json(Arena *arena, const GrantOffers *offers,
                              json_t *(*form)(Arena *, const GrantTerms *))
{
    json_t *array = json_new_array(arena);
    for (size_t i = 0; i < offers->count; i++) {
        json_push(arena, array, form(arena, &offers->items[i]));
    }
    return array;
}

static void put_request(Arena *arena, json_t *object, const Record *record)
{
    json_put_string(arena, object, "command", record->command);
    json_put_string(arena, object, "cwd", record->cwd);
    json_put_string(arena, object, "workspace", record->workspace);
    json_put_string(arena, object, "session", record->session);
    json_put_string(arena, object, "requester", record->requester);
    json_put_string(arena, object, "purpose", record->purpose);
    json_put_string(arena, object, "tool", record->tool);
    json_put_string(arena, object, "risk", RISK_NAMES[record->risk]);
    json_put(arena, object, "parts", parts_to_json(arena, record));
    json_put_string(arena, object, "decision", DECISION_NAMES[record->decision]);
    json_put_strings(arena, object, "reasons", &record->reasons);
    json_put_string(arena, object, "explanation", record->explanation);
    json_put(arena, object, "diff", diff_to_json(arena, &record->diff));
    json_put(arena, object, "capabilities", capabilities_to_json(arena, &record->capabilities));
    json_put_string(arena, object, "backend", record->backend);
    json_put_strings(arena, object, "gaps", &record->gaps);
    json_put(arena, object, "during", record->during ? json_integer(record->during) : json_null());
}

static void put_answer(Arena *arena, json_t *object, const Record *record)
{
    put_name(arena, object, "answered_by", ANSWERER_NAMES[record->answered_by]);
    put_name(arena, object, "scope", SCOPE_NAMES[record->scope]);
}

static void put_outcome(Arena *arena, json_t *object, const Record *record)
{
    json_put_string(arena, object, "message", record->message);
    json_put_string(arena, object, "outcome", OUTCOME_NAMES[record->outcome]);
}

static void put_end(Arena *arena, json_t *object, const Record *record)
{
    const bool ended = !outcome_is_live(record->outcome);
    put_outcome(arena, object, record);
    put_unless_negative(arena, object, "exit_code", ended ? record->exit_code : NO_EXIT_CODE);
    put_unless_negative(arena, object, "duration_ms", ended ? record->duration_ms : NO_DURATION);
    json_put_strings(arena, object, "notes", &record->notes);
    json_put(arena, object, "connections", connections_to_json(arena, &record->connections));
}

json_t *record_to_json(Arena *arena, const Record *record)
{
    json_t *object = json_new_object(arena);
    json_put_number(arena, object, "id", record->id);
    json_put_string(arena, object, "time", iso_time(arena, record->time_ms));
    put_request(arena, object, record);
    json_put(arena, object, "offers", offers_to_json(arena, &record->offers, terms_to_json));
    json_put_string(arena, object, "deadline", iso_time(arena, record->deadline_ms));
    put_answer(arena, object, record);
    put_end(arena, object, record);
    put_name(arena, object, "landing", LANDING_NAMES[record->landing]);
    json_put_bool(arena, object, "altered", record->altered);
    return object;
}

static json_t *without_empty_fields(json_t *object)
{
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(object, next, key, value)
    {
        if (json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0)) {
            (void)json_object_del(object, key); /* it fails only for a key that is not there */
        }
    }
    return object;
}

json_t *record_to_stored(Arena *arena, const Record *record)
{
    json_t *object = json_new_object(arena);
    put_request(arena, object, record);
    if (!str_equal(record->grant_owner, record->workspace)) {
        json_put_string(arena, object, "grant_owner", record->grant_owner);
    }
    json_put(arena, object, "offers", offers_to_json(arena, &record->offers, offer_to_stored));
    if (record->deadline_ms) {
        json_put_number(arena, object, "deadline_ms", record->deadline_ms);
    }
    put_answer(arena, object, record);
    put_end(arena, object, record);
    return without_empty_fields(object);
}

json_t *record_answer_to_stored(Arena *arena, const Record *record)
{
    json_t *object = json_new_object(arena);
    put_answer(arena, object, record);
    put_outcome(arena, object, record);
    return without_empty_fields(object);
}

json_t *record_end_to_stored(Arena *arena, const Record *record)
{
    json_t *object = json_new_object(arena);
    put_end(arena, object, record);
    return without_empty_fields(object);
}

static int get_name(const json_t *object, const char *key, const char *const *names, int fallback)
{
    const char *name = json_string_value(json_object_get(object, key));
    const int index = name ? str_index(names, name) : -1;
    return index < 0 ? fallback : index;
}

static const char *get_string_or(Arena *arena, const json_t *object, const char *key,
                                 const char *fallback)
{
    const char *string = json_get_string(arena, object, key);
    return string ? string : fallback;
}

static int64_t get_number_or(const json_t *object, const char *key, int64_t fallback)
{
    return json_is_integer(json_object_get(object, key)) ? json_get_number(object, key) : fallback;
}

GrantTerms terms_from_stored(Arena *arena, const json_t *fields)
{
    return (GrantTerms){
        .key = get_string_or(arena, fields, "key", ""),
        .pattern = get_string_or(arena, fields, "pattern", ""),
        .level = (RiskLevel)get_name(fields, "risk", RISK_NAMES, RISK_SAFE),
        .capabilities = capset_from_json(arena, json_object_get(fields, "capabilities")),
        .rule = json_get_string(arena, fields, "rule"),
    };
}

static GrantTerms offer_from_stored(Arena *arena, const json_t *fields)
{
    GrantTerms offer = terms_from_stored(arena, fields);
    const json_t *list = json_object_get(fields, "exact");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *exact = json_array_get(list, i);
        VECTOR_PUSH(arena, &offer.exact,
                    (ExactWords){get_string_or(arena, exact, "key", ""),
                                 get_string_or(arena, exact, "pattern", "")});
    }
    return offer;
}

static RecordPart part_from_stored(Arena *arena, const json_t *fields, size_t command_length)
{
    const size_t start = (size_t)json_get_number(fields, "start");
    const size_t end = (size_t)json_get_number(fields, "end");
    return (RecordPart){
        .program = get_string_or(arena, fields, "program", ""),
        .level = (RiskLevel)get_name(fields, "risk", RISK_NAMES, RISK_UNKNOWN),
        .reason = get_string_or(arena, fields, "reason", ""),
        .span = start <= end && end <= command_length ? (Span){start, end} : (Span){0},
    };
}

static void read_lists(Arena *arena, const json_t *fields, Record *record)
{
    const json_t *parts = json_object_get(fields, "parts");
    const size_t length = strlen(record->command);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        VECTOR_PUSH(arena, &record->parts,
                    part_from_stored(arena, json_array_get(parts, i), length));
    }
    const json_t *diff = json_object_get(fields, "diff");
    for (size_t i = 0; i < json_array_size(diff); i++) {
        const json_t *item = json_array_get(diff, i);
        const CapKind kind = (CapKind)get_name(item, "kind", CAP_KIND_NAMES, CAP_UNCONFINED);
        VECTOR_PUSH(arena, &record->diff,
                    (Capability){kind, get_string_or(arena, item, "value", "")});
    }
    const json_t *offers = json_object_get(fields, "offers");
    for (size_t i = 0; i < json_array_size(offers); i++) {
        VECTOR_PUSH(arena, &record->offers, offer_from_stored(arena, json_array_get(offers, i)));
    }
}

Record record_from_stored(Arena *arena, const json_t *fields)
{
    Record record = {
        .command = get_string_or(arena, fields, "command", ""),
        .cwd = get_string_or(arena, fields, "cwd", ""),
        .workspace = get_string_or(arena, fields, "workspace", ""),
        .session = get_string_or(arena, fields, "session", ""),
        .requester = json_get_string(arena, fields, "requester"),
        .purpose = json_get_string(arena, fields, "purpose"),
        .tool = json_get_string(arena, fields, "tool"),
        .risk = (RiskLevel)get_name(fields, "risk", RISK_NAMES, RISK_UNKNOWN),
        .decision = (Decision)get_name(fields, "decision", DECISION_NAMES, DECISION_DENY),
        .reasons = json_get_strings(arena, fields, "reasons"),
        .explanation = json_get_string(arena, fields, "explanation"),
        .capabilities = capabilities_from_json(arena, json_object_get(fields, "capabilities")),
        .backend = json_get_string(arena, fields, "backend"),
        .gaps = json_get_strings(arena, fields, "gaps"),
        .answered_by =
            (Answerer)get_name(fields, "answered_by", ANSWERER_NAMES, ANSWERED_BY_NOBODY),
        .scope = (Scope)get_name(fields, "scope", SCOPE_NAMES, SCOPE_NONE),
        .message = json_get_string(arena, fields, "message"),
        .outcome = (Outcome)get_name(fields, "outcome", OUTCOME_NAMES, OUTCOME_ERROR),
        .exit_code = (int)get_number_or(fields, "exit_code", NO_EXIT_CODE),
        .duration_ms = get_number_or(fields, "duration_ms", NO_DURATION),
        .notes = json_get_strings(arena, fields, "notes"),
        .connections = connections_from_json(arena, json_object_get(fields, "connections")),
        .landing = (LandingState)get_name(fields, "landing", LANDING_NAMES, LANDING_NONE),
        .during = json_get_number(fields, "during"),
    };
    record.grant_owner = get_string_or(arena, fields, "grant_owner", record.workspace);
    if (record.outcome == OUTCOME_PENDING) {
        record.deadline_ms = json_get_number(fields, "deadline_ms");
    }
    read_lists(arena, fields, &record);
    return record;
}
