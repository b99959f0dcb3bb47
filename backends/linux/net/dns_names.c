#include "backends/linux/net/dns_names.h"

#include "backends/linux/net/netns.h"

#include <string.h>
#include <strings.h>

enum { MOST_NAMES = 16384 };

/* The words of a line in either file. */
static Strings words_of(Arena *arena, const char *line)
{
    char *plain = str_copy_n(arena, line, strcspn(line, "#;"));
    for (char *blank = plain; (blank = strpbrk(blank, "\t\r")) != NULL;) {
        *blank = ' ';
    }
    return strings_split(arena, plain, ' ');
}

static void read_setting(Names *names, const Strings *words)
{
    const char *key = words->items[0];
    if (str_equal(key, "search") || str_equal(key, "domain")) {
        names->search = (Strings){0};
        for (size_t i = 1; i < words->count; i++) {
            const char *domain = words->items[i];
            const size_t length = strlen(domain) - str_ends_with(domain, ".");
            strings_push(names->arena, &names->search, str_copy_n(names->arena, domain, length));
        }
    }
    for (size_t i = 1; str_equal(key, "options") && i < words->count; i++) {
        int64_t ndots = 0;
        if (str_starts_with(words->items[i], "ndots:") &&
            str_to_number(words->items[i] + strlen("ndots:"), &ndots)) {
            names->ndots = ndots;
        }
    }
}

Names names_new(Arena *arena, const Strings *granted, const char *resolver, const char *hosts)
{
    Names names = {.arena = arena,
                   .granted = *granted,
                   .ndots = 1,
                   .hosts = strings_split(arena, hosts, '\n')};
    const Strings lines = strings_split(arena, resolver, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const Strings words = words_of(arena, lines.items[i]);
        if (words.count > 0) {
            read_setting(&names, &words);
        }
    }
    return names;
}

bool names_is_host(const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *last = dot != NULL ? dot + 1 : name;
    const bool is_number = last[strspn(last, "0123456789")] == '\0' || str_starts_with(last, "0x");
    return !is_number && !str_ends_with(name, ".in-addr.arpa") && !str_ends_with(name, ".ip6.arpa");
}

/* The granted entry that is this very name, or NULL. */
static const char *granted_as(const Names *names, const char *name)
{
    for (size_t i = 0; i < names->granted.count; i++) {
        if (strcasecmp(names->granted.items[i], name) == 0) {
            return names->granted.items[i];
        }
    }
    return NULL;
}

static bool is_own_name(const Names *names, const char *name)
{
    return names->own != NULL && strcasecmp(name, names->own) == 0;
}

static int64_t count_dots(const char *name)
{
    int64_t dots = 0;
    for (; *name != '\0'; name++) {
        dots += *name == '.';
    }
    return dots;
}

/* Every name exists here, so a resolver that tries a search domain first never gets to the name
 * that the command gave. This undoes that; the look-up outside searches in the same way. */
static const char *as_meant(Arena *scratch, const Names *names, const char *name)
{
    const size_t length = strlen(name);
    for (size_t i = 0; granted_as(names, name) == NULL && i < names->search.count; i++) {
        const size_t suffix = strlen(names->search.items[i]) + 1;
        if (length <= suffix || name[length - suffix] != '.' ||
            strcasecmp(name + length - suffix + 1, names->search.items[i]) != 0) {
            continue;
        }
        const char *stem = str_copy_n(scratch, name, length - suffix);
        const int64_t dots = count_dots(stem);
        if (dots < names->ndots && names_is_host(stem) &&
            (dots > 0 || granted_as(names, stem) != NULL || is_own_name(names, stem))) {
            return stem;
        }
    }
    return name;
}

uint32_t names_address_at(size_t index)
{
    return NETNS_ADDRESS + 1 + (uint32_t)index;
}

uint32_t names_address(Names *names, const char *name)
{
    AUTO_ARENA Arena *scratch = arena_child(names->arena);
    const char *meant = as_meant(scratch, names, name);
    if (str_equal(meant, "localhost") || str_ends_with(meant, ".localhost") ||
        (is_own_name(names, meant) && granted_as(names, meant) == NULL)) {
        return INADDR_LOOPBACK;
    }
    for (size_t i = 0; i < names->names.count; i++) {
        if (str_equal(names->names.items[i], meant)) {
            return names_address_at(i);
        }
    }
    if (names->names.count == MOST_NAMES) {
        return 0;
    }
    strings_push(names->arena, &names->names, str_copy(names->arena, meant));
    return names_address_at(names->names.count - 1);
}

/* The names that the hosts file gives an address. */
static Strings listed_in_hosts(Arena *arena, const Names *names, const Endpoint *endpoint)
{
    char address[INET6_ADDRSTRLEN];
    endpoint_format(endpoint, address);
    Strings listed = {0};
    for (size_t i = 0; i < names->hosts.count; i++) {
        if (strstr(names->hosts.items[i], address) == NULL) {
            continue;
        }
        const Strings words = words_of(arena, names->hosts.items[i]);
        for (size_t j = 1; j < words.count && str_equal(words.items[0], address); j++) {
            strings_push(arena, &listed, words.items[j]);
        }
    }
    return listed;
}

/* A name in the hosts file never comes to DNS, so the command connects to its real address. */
static const char *granted_in_hosts(const Names *names, const Endpoint *endpoint)
{
    AUTO_ARENA Arena *scratch = arena_child(names->arena);
    const Strings listed = listed_in_hosts(scratch, names, endpoint);
    const char *granted = NULL;
    for (size_t i = 0; granted == NULL && i < listed.count; i++) {
        granted = granted_as(names, listed.items[i]);
    }
    return granted;
}

bool names_is_own(const Names *names, const Endpoint *endpoint)
{
    AUTO_ARENA Arena *scratch = arena_child(names->arena);
    const Strings listed = listed_in_hosts(scratch, names, endpoint);
    bool own = false;
    for (size_t i = 0; !own && i < listed.count; i++) {
        own = is_own_name(names, listed.items[i]);
    }
    return own;
}

const char *names_at(const Names *names, const Endpoint *endpoint)
{
    const uint32_t index = endpoint_v4_address(endpoint) - names_address_at(0);
    return index < names->names.count ? names->names.items[index]
                                      : granted_in_hosts(names, endpoint);
}
