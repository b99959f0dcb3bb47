#include "backends/openshell/modes.h"
#include "engine/config/address.h"

#include <string.h>

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

/* The copy is unpacked under the same policy, so it is always writable. With `hard_requirement` a
 * path that the image lacks stops the sandbox, so only those that every image has are listed. */
static const char FIXED[] = "version: 1\n"
                            "filesystem_policy:\n"
                            "  include_workdir: true\n"
                            "  read_only: [/usr, /bin, /lib, /etc, /proc, /dev/urandom]\n"
                            "  read_write: [/tmp, /dev/null]\n"
                            "landlock:\n"
                            "  compatibility: hard_requirement\n"
                            "process:\n"
                            "  run_as_user: sandbox\n"
                            "  run_as_group: sandbox\n";

static void add_endpoint(Text *policy, const char *host, int port)
{
    /* There, one star stands for one label. */
    text_addf(policy, "      - {host: \"%s%s\", port: %d}\n", *host == '*' ? "*" : "", host, port);
}

static bool add_destination(Text *policy, const char *destination, Error *error)
{
    static const char PLAIN[] = "abcdefghijklmnopqrstuvwxyz0123456789._-:";
    Address address;
    if (str_equal(destination, ALL_HOSTS) || str_starts_with(destination, ALL_HOSTS ":")) {
        return error_set(error, "an OpenShell policy cannot allow all hosts: name them with --net");
    }
    if (!address_parse(destination, &address)) {
        return error_set(error, "%s is not a host", destination);
    }
    const bool is_wild = str_starts_with(address.host, "*.");
    const char *name = address.host + (is_wild ? strlen("*.") : 0);
    if (name[strspn(name, PLAIN)] != '\0' || (is_wild && !strchr(name, '.'))) {
        return error_set(error, "an OpenShell policy cannot name %s", destination);
    }
    if (address_is_local(address.host)) {
        return error_set(error, "%s is local, and a remote sandbox has another network",
                         destination);
    }
    if (address.port == ANY_PORT) {
        add_endpoint(policy, address.host, HTTP_PORT);
    }
    add_endpoint(policy, address.host, address.port == ANY_PORT ? HTTPS_PORT : address.port);
    return true;
}

const char *openshell_policy(Arena *arena, const Capabilities *capabilities, Error *error)
{
    const Strings destinations = capset_values(arena, &capabilities->access, CAP_NET);
    Text policy = text_new(arena);
    text_add(&policy, FIXED);
    if (destinations.count == 0) {
        text_add(&policy, "network_policies: {}\n");
        return text_string(&policy);
    }
    text_add(&policy, "network_policies:\n"
                      "  granted:\n"
                      "    binaries:\n"
                      "      - {path: \"/**\"}\n"
                      "    endpoints:\n");
    for (size_t i = 0; i < destinations.count; i++) {
        if (!add_destination(&policy, destinations.items[i], error)) {
            return NULL;
        }
    }
    return text_string(&policy);
}
