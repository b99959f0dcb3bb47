#include "engine/approval/trust.h"

#include "engine/base/clock.h"
#include "engine/store/events.h"
#include "engine/store/masking/secrets.h"

/* A row from before a return to draft that is copied back into the table still has its signature.
 */
#define SELECT_TOOLS                                                                               \
    "SELECT name, approval, state, mac, EXISTS (SELECT 1 FROM events WHERE kind = 'revoked' AND"   \
    " previous = approval) FROM tools "

enum { NAME, APPROVAL, STATE, MAC, REVOKED };

static Signature sign_row(const Store *store, const Trust *trust, const char *state)
{
    return KEY_SIGN(&store->key, "tool", signed_string(trust->name), signed_number(trust->approval),
                    signed_string(state));
}

static json_t *pairs_of_lines(Arena *arena, const ToolLines *lines)
{
    Strings pairs = {0};
    for (size_t i = 0; i < lines->count; i++) {
        strings_push(arena, &pairs, lines->items[i].kind);
        strings_push(arena, &pairs, lines->items[i].value);
    }
    return json_new_strings(arena, &pairs);
}

static void put_demotion(Arena *arena, json_t *object, const Demotion *demotion)
{
    json_put_string(arena, object, "reason", demotion->reason);
    json_put_string(arena, object, "explanation", demotion->explanation);
    json_put_string(arena, object, "requested_path", demotion->requested);
    json_put_strings(arena, object, "approved_paths", &demotion->approved);
}

static const char *state_text(Arena *arena, const Trust *trust)
{
    json_auto_t *state = json_new_object(arena);
    Strings stamps = {0};
    for (size_t i = 0; i < trust->approved_pins.count; i++) {
        const Pin *pin = &trust->approved_pins.items[i];
        if (pin->stamp) {
            strings_push(arena, &stamps, pin->stamp);
            strings_push(arena, &stamps, pin->hash);
        }
    }
    json_put_string(arena, state, "manifest", trust->origin.manifest_path);
    json_put_string(arena, state, "search_path", trust->origin.search_path);
    json_put_string(arena, state, "workspace", trust->origin.workspace);
    json_put_number(arena, state, "successes", trust->successes);
    json_put_string(arena, state, "version", trust->approved_version);
    json_put(arena, state, "lines", pairs_of_lines(arena, &trust->approved_lines));
    json_put_strings(arena, state, "stamps", &stamps);
    json_put_string(arena, state, "rejected", trust->rejected_version);
    put_demotion(arena, state, &trust->demotion);
    json_put_number(arena, state, "demoted", trust->demotion.time_ms);
    return json_line(arena, state);
}

static void read_state(Arena *arena, const char *text, Trust *trust)
{
    json_auto_t *state = json_loads(text, 0, NULL);
    trust->origin = (ToolOrigin){json_get_string(arena, state, "manifest"),
                                 json_get_string(arena, state, "search_path"),
                                 json_get_string(arena, state, "workspace")};
    trust->successes = json_get_number(state, "successes");
    trust->approved_version = json_get_string(arena, state, "version");
    trust->rejected_version = json_get_string(arena, state, "rejected");
    trust->demotion = (Demotion){
        json_get_string(arena, state, "reason"), json_get_string(arena, state, "explanation"),
        json_get_string(arena, state, "requested_path"),
        json_get_strings(arena, state, "approved_paths"), json_get_number(state, "demoted")};
    const Strings lines = json_get_strings(arena, state, "lines");
    for (size_t i = 0; i + 1 < lines.count; i += 2) {
        VECTOR_PUSH(arena, &trust->approved_lines,
                    (ToolLine){.op = ' ', .kind = lines.items[i], .value = lines.items[i + 1]});
    }
    const Strings stamps = json_get_strings(arena, state, "stamps");
    for (size_t i = 0; i + 1 < stamps.count; i += 2) {
        VECTOR_PUSH(arena, &trust->approved_pins,
                    (Pin){.stamp = stamps.items[i], .hash = stamps.items[i + 1]});
    }
}

static bool read_rows(Query query, Arena *arena, Trusts *all)
{
    while (query_next(&query)) {
        Trust trust = {.name = query_copy(&query, arena, NAME),
                       .approval = query_number(&query, APPROVAL)};
        const char *state = query_text(&query, STATE);
        const Signature expected = sign_row(query.store, &trust, state);
        const Signature stored = query_signature(&query, MAC);
        if (!signature_equal(&expected, &stored)) {
            continue;
        }
        read_state(arena, state, &trust);
        if (query_number(&query, REVOKED)) {
            trust.approval = 0;
            trust.successes = 0;
        }
        VECTOR_PUSH(arena, all, trust);
    }
    return query_end(&query);
}

bool trust_list(Store *store, Arena *arena, Trusts *all, Error *error)
{
    return read_rows(QUERY(store, error, SELECT_TOOLS "ORDER BY name"), arena, all);
}

bool trust_get(Store *store, Arena *arena, const char *name, Trust *trust, Error *error)
{
    Trusts found = {0};
    const bool read = read_rows(QUERY(store, error, SELECT_TOOLS "WHERE name = ?", sql_text(name)),
                                arena, &found);
    *trust = found.count ? found.items[0] : (Trust){0};
    return read;
}

/* One tool's row, inside a write transaction. */
typedef struct {
    Store *store;
    Arena *arena;
    Error *error;
    Trust trust;
} Edit;

static bool edit_begin(Edit *edit, Store *store, Arena *arena, const char *name, Error *error)
{
    *edit = (Edit){.store = store, .arena = arena, .error = error};
    return transaction_begin_write(store, error) &&
           (trust_get(store, arena, name, &edit->trust, error) ||
            transaction_end(store, false, error));
}

static bool save(const Edit *edit)
{
    const Trust *trust = &edit->trust;
    const char *state = state_text(edit->arena, trust);
    const Signature mac = sign_row(edit->store, trust, state);
    return query_run(QUERY(edit->store, edit->error,
                           "REPLACE INTO tools (name, approval, state, mac) VALUES (?, ?, ?, ?)",
                           sql_text(trust->name), sql_number(trust->approval), sql_text(state),
                           sql_signature(&mac)));
}

/* Takes over `body`. */
static bool note(const Edit *edit, Event *event, Answerer by, json_t *body)
{
    json_put_string(edit->arena, body, "tool", edit->trust.name);
    json_put_string(edit->arena, body, "by", ANSWERER_NAMES[by]);
    return event_append(edit->store, edit->arena, event, body, edit->error);
}

static json_t *body_with(const Edit *edit, const char *key, const char *value)
{
    json_t *body = json_new_object(edit->arena);
    json_put_string(edit->arena, body, key, value);
    return body;
}

static bool expect_draft(const Edit *edit, const char *name)
{
    return (edit->trust.name && !edit->trust.approval) ||
           error_set(edit->error, "the tool %s is not a draft", name);
}

bool trust_add(Store *store, const char *name, const ToolOrigin *origin, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Edit edit;
    if (!edit_begin(&edit, store, scratch, name, error)) {
        return false;
    }
    edit.trust.name = name;
    edit.trust.origin = *origin;
    const bool noted = note(&edit, &(Event){.kind = EVENT_TOOL_ADDED}, ANSWERED_BY_CLI,
                            body_with(&edit, "manifest", origin->manifest_path));
    return transaction_end(store, noted && save(&edit), error);
}

bool trust_approve(Store *store, const Declaration *declaration, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    const char *name = declaration->manifest.name;
    Edit edit;
    if (!edit_begin(&edit, store, scratch, name, error)) {
        return false;
    }
    Event event = {.kind = EVENT_TOOL_APPROVED};
    const bool noted = expect_draft(&edit, name) &&
                       note(&edit, &event, by, body_with(&edit, "version", declaration->version));
    edit.trust = (Trust){.name = name,
                         .origin = edit.trust.origin,
                         .approval = event.seq,
                         .approved_version = declaration->version,
                         .approved_lines = declaration->all,
                         .approved_pins = declaration->pins};
    return transaction_end(store, noted && save(&edit), error);
}

bool trust_reject(Store *store, const char *name, const char *version, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Edit edit;
    if (!edit_begin(&edit, store, scratch, name, error)) {
        return false;
    }
    edit.trust.rejected_version = version;
    const bool noted =
        expect_draft(&edit, name) && note(&edit, &(Event){.kind = EVENT_TOOL_REJECTED}, by,
                                          body_with(&edit, "version", version));
    return transaction_end(store, noted && save(&edit), error);
}

static bool is_in_force(const Edit *edit, const Trust *seen)
{
    return seen->approval && edit->trust.approval == seen->approval;
}

bool trust_demote(Store *store, const Trust *seen, const Demotion *why, Answerer by, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Edit edit;
    if (!edit_begin(&edit, store, scratch, seen->name, error)) {
        return false;
    }
    if (!is_in_force(&edit, seen)) {
        return transaction_end(store, true, error);
    }
    Masker *masker = masker_new(scratch, &store->host->environment);
    edit.trust.origin = seen->origin;
    edit.trust.approval = 0;
    edit.trust.successes = 0;
    edit.trust.demotion = (Demotion){why->reason, mask_prose(masker, why->explanation),
                                     why->requested ? mask_prose(masker, why->requested) : NULL,
                                     why->approved, clock_wall_ms()};
    json_t *body = json_new_object(scratch);
    put_demotion(scratch, body, &edit.trust.demotion);
    Event event = {.kind = EVENT_REVOKED, .previous = seen->approval};
    return transaction_end(store, note(&edit, &event, by, body) && save(&edit), error);
}

bool trust_count_success(Store *store, const Trust *seen, int64_t needed, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(store->arena);
    Edit edit;
    if (!edit_begin(&edit, store, scratch, seen->name, error)) {
        return false;
    }
    if (!is_in_force(&edit, seen)) {
        return transaction_end(store, true, error);
    }
    edit.trust.approved_pins = seen->approved_pins; /* their stamps may have settled since */
    const bool noted = ++edit.trust.successes != needed ||
                       note(&edit, &(Event){.kind = EVENT_TOOL_VERIFIED}, ANSWERED_BY_POLICY,
                            body_with(&edit, "version", edit.trust.approved_version));
    return transaction_end(store, noted && save(&edit), error);
}
