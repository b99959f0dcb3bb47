#include "engine/policy/host_policy.h"

#include "engine/base/path.h"
#include "engine/caps/connection.h"
#include "engine/config/address.h"
#include "engine/policy/pattern.h"

#include <string.h>

static Place place_of(const HostQuestion *asked, const Capability *capability)
{
    return capability->kind <= CAP_WRITE
               ? places_classify(asked->places, capability->value, capability->kind == CAP_WRITE)
               : PLACE_OUTSIDE;
}

/* What the run could send from beyond the workspace. It is part of a grant's key, so that leave to
 * reach a host and leave to read something do not add up to leave to do both. */
static Strings exposed_access(Arena *arena, const HostQuestion *asked)
{
    CapSet exposed = {0};
    for (size_t i = 0; i < asked->held->count; i++) {
        const Capability *held = &asked->held->items[i];
        if (held->kind != CAP_NET && place_of(asked, held) >= PLACE_OUTSIDE) {
            VECTOR_PUSH(arena, &exposed, *held);
        }
    }
    capset_sort_unique(&exposed);
    Strings words = {0};
    for (size_t i = 0; i < exposed.count; i++) {
        strings_push(arena, &words, CAP_KIND_NAMES[exposed.items[i].kind]);
        strings_push(arena, &words, exposed.items[i].value);
    }
    return words;
}

/* One for each part that could be the one connecting; none unless all can be remembered. Which
 * one it was is not known, so none of them gets the host in another line. */
static GrantOffers terms_for(Arena *arena, const HostQuestion *asked)
{
    const Analysis *analysis = asked->analysis;
    const Strings access = exposed_access(arena, asked);
    const char *line = policy_line_keys(arena, analysis, asked->salt)->commands;
    GrantOffers offers = {0};
    Strings keys = {0};
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        if (!part_answers_for_line(analysis, part)) {
            continue;
        }
        GrantTerms terms = {.key = pattern_reach_key(arena, part, line, &access, asked->salt),
                            .level = part->level};
        if (!terms.key || offers.count == MOST_OFFERS) {
            return (GrantOffers){0};
        }
        if (!strings_contain(&keys, terms.key)) {
            strings_push(arena, &keys, terms.key);
            terms.pattern = str_format(arena, "%s (while %s runs)",
                                       pattern_text(arena, part, false), line ? "this line" : "it");
            capset_add(arena, &terms.capabilities, CAP_NET,
                       connection_destination(arena, asked->host, asked->port));
            VECTOR_PUSH(arena, &offers, terms);
        }
    }
    return offers;
}

Strings host_policy_grant_keys(Arena *arena, const HostQuestion *asked)
{
    const GrantOffers offers = terms_for(arena, asked);
    Strings keys = {0};
    for (size_t i = 0; i < offers.count; i++) {
        strings_push(arena, &keys, offers.items[i].key);
    }
    return keys;
}

static bool find_grants(Arena *arena, const HostQuestion *asked, const char *destination,
                        Verdict *verdict)
{
    GrantIds used = {0};
    for (size_t i = 0; i < verdict->offers.count; i++) {
        const GrantTerms *wanted = &verdict->offers.items[i];
        for (size_t k = 0; used.count == i && k < asked->grants.count; k++) {
            const Grant *grant = &asked->grants.items[k];
            if (str_equal(grant->terms.key, wanted->key) && grant->terms.level >= wanted->level &&
                capset_has(&grant->terms.capabilities, CAP_NET, destination)) {
                VECTOR_PUSH(arena, &used, grant->id);
            }
        }
        if (used.count == i) {
            return false;
        }
    }
    verdict->used = used;
    return used.count > 0;
}

/* On any port: the owner said no to the host. */
static bool is_withheld(const HostQuestion *asked, const char *destination)
{
    for (size_t i = 0; i < asked->withheld->count; i++) {
        const Capability *withheld = &asked->withheld->items[i];
        Address address;
        if (withheld->kind == CAP_NET && address_parse(withheld->value, &address) &&
            (str_equal(address.host, asked->host) || address_includes(address.host, destination))) {
            return true;
        }
    }
    return false;
}

/* The command chose the name, and must not make a question read as more than one host. */
static bool is_one_host(const HostQuestion *asked, const char *destination)
{
    Address address;
    return address_parse(destination, &address) && address.port != ANY_PORT &&
           !strchr(asked->host, '*') && !str_equal(address.host, ALL_HOSTS);
}

/* In words that follow "it holds", or NULL. */
static const char *find_secret(Arena *arena, const HostQuestion *asked)
{
    const Places *places = asked->places;
    for (size_t i = 0; i < asked->held->count; i++) {
        const Capability *held = &asked->held->items[i];
        const char *shown = path_abbreviate_home(arena, places->host->home, held->value);
        if (held->kind == CAP_SOCKET) {
            return str_format(arena, "the socket %s", shown);
        }
        if (place_of(asked, held) == PLACE_SENSITIVE ||
            (places->workspace.holds_home && str_equal(held->value, places->workspace.root))) {
            return str_format(arena, "the sensitive path %s", shown);
        }
    }
    return asked->secret_variable ? str_format(arena, "the variable %s", asked->secret_variable)
                                  : NULL;
}

static void make_question(Arena *arena, const HostQuestion *asked, const char *destination,
                          Verdict *verdict)
{
    const char *secret = find_secret(arena, asked);
    verdict->decision = secret ? DECISION_ESCALATE : DECISION_ASK;
    verdict->reasons = STRINGS(arena, "network", secret ? "path_sensitive" : NULL);
    verdict->explanation = str_format(arena, "it reaches for %s%s%s%s", destination,
                                      address_is_local(asked->host) ? ", a local address" : "",
                                      secret ? ", and holds " : "", secret ? secret : "");
    capset_add(arena, &verdict->diff, CAP_NET, destination);
}

Verdict host_policy_decide(Arena *arena, const HostQuestion *asked)
{
    const char *destination = connection_destination(arena, asked->host, asked->port);
    Verdict verdict = {.decision = DECISION_DENY};
    if (asked->network_is_fixed || !is_one_host(asked, destination) ||
        is_withheld(asked, destination)) {
        return verdict;
    }
    verdict.offers = terms_for(arena, asked);
    if (find_grants(arena, asked, destination, &verdict)) {
        verdict.decision = DECISION_ALLOW;
    } else if (asked->config->autonomy != AUTONOMY_DENY &&
               asked->workspace_config->autonomy != AUTONOMY_DENY) {
        make_question(arena, asked, destination, &verdict);
    }
    return verdict;
}
