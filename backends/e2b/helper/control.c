#include "backends/e2b/helper/control.h"

#include "engine/config/address.h"
#include "engine/formats/json.h"

#include <inttypes.h>

const char *control_rules(Arena *arena, const Strings *destinations)
{
    const bool open = strings_contain(destinations, ALL_HOSTS);
    Strings allowed = {0};
    for (size_t i = 0; !open && i < destinations->count; i++) {
        Address address;
        if (address_parse(destinations->items[i], &address)) {
            strings_push_unique(arena, &allowed, str_copy(arena, address.host));
        }
    }
    /* An allowed host wins over this, and means nothing without it. */
    const Strings denied = open ? (Strings){0} : STRINGS(arena, "0.0.0.0/0");
    json_auto_t *rules = json_new_object(arena);
    json_put_bool(arena, rules, "allow_internet_access", open || allowed.count > 0);
    json_put_strings(arena, rules, "allowOut", &allowed);
    json_put_strings(arena, rules, "denyOut", &denied);
    return json_line(arena, rules);
}

static bool call(Service *service, const char *path, const char *body, Exchange *exchange,
                 Error *error)
{
    Arena *arena = service->arena;
    Text text = text_new(arena);
    text_add(&text, body ? body : "");
    exchange->url = str_format(arena, "%s%s", service->api_url, path);
    exchange->headers = STRINGS(arena, str_format(arena, "X-API-Key: %s", service->key),
                                "Content-Type: application/json");
    exchange->body = body ? &text : NULL;
    const bool succeeded = service_exchange(service, arena, exchange, error);
    exchange->body = NULL;
    return succeeded;
}

static const char *describe_wanted(Arena *arena, const char *template, const char *rules)
{
    json_t *network = json_loads(rules, 0, NULL);
    if (!network) {
        arena_exhausted(arena);
    }
    json_auto_t *wanted = json_new_object(arena);
    json_put_string(arena, wanted, "templateID", template);
    json_put_number(arena, wanted, "timeout", LEASE_S);
    json_put_bool(arena, wanted, "allow_internet_access",
                  json_get_bool(network, "allow_internet_access"));
    (void)json_object_del(network, "allow_internet_access"); /* it is there */
    json_put_bool(arena, network, "allowPublicTraffic", false);
    json_put(arena, wanted, "network", network);
    return json_line(arena, wanted);
}

bool control_create(Service *service, const char *template, const char *rules, Sandbox *sandbox,
                    Error *error)
{
    Arena *arena = service->arena;
    Exchange exchange = {.method = "POST"};
    if (!call(service, "/v2/sandboxes", describe_wanted(arena, template, rules), &exchange,
              error)) {
        return error_prefix(error, "cannot create a sandbox from the template '%s'", template);
    }
    json_auto_t *made = json_loadb(text_string(&exchange.answer), exchange.answer.length, 0, NULL);
    const char *id = json_get_string(arena, made, "sandboxID");
    const char *domain = json_get_string(arena, made, "domain");
    sandbox->token = json_get_string(arena, made, "envdAccessToken");
    sandbox->id = service_word_is_plain(id, true) ? id : NULL;
    sandbox->domain = domain && *domain ? domain : service->domain;
    if (!sandbox->id || !service_word_is_plain(sandbox->domain, true)) {
        return error_set(error, "E2B's answer names no usable sandbox");
    }
    return service_word_is_plain(sandbox->token, false) ||
           error_set(error, "E2B made a sandbox without an access token, which anyone could enter");
}

static const char *path_of(Service *service, const Sandbox *sandbox, const char *part)
{
    return str_format(service->arena, "/sandboxes/%s%s", sandbox->id, part);
}

bool control_set_rules(Service *service, const Sandbox *sandbox, const char *rules, Error *error)
{
    Exchange exchange = {.method = "PUT"};
    return call(service, path_of(service, sandbox, "/network"), rules, &exchange, error) ||
           error_prefix(error, "cannot change its network rules");
}

bool control_set_lifetime(Service *service, const Sandbox *sandbox, int64_t seconds, bool *gone,
                          Error *error)
{
    Exchange exchange = {.method = "POST"};
    const char *body = str_format(service->arena, "{\"timeout\":%" PRId64 "}", seconds);
    const bool set = call(service, path_of(service, sandbox, "/timeout"), body, &exchange, error);
    if (gone) {
        *gone = exchange.status == HTTP_NOT_FOUND;
    }
    return set || error_prefix(error, "cannot keep the sandbox alive");
}

bool control_destroy(Service *service, const Sandbox *sandbox, Error *error)
{
    Exchange exchange = {.method = "DELETE"};
    Error failure;
    return call(service, path_of(service, sandbox, ""), NULL, &exchange, &failure) ||
           exchange.status == HTTP_NOT_FOUND ||
           error_set(error, "cannot destroy the sandbox %s: %s", sandbox->id, failure.message);
}
