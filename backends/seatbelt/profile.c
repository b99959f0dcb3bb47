/* Of the rules that match, Seatbelt follows the last. A view has what is deeper later, so its
 * entries become rules in their own order. */
#include "backends/seatbelt/profile.h"

#include "backends/seatbelt/profile_base.h"
#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "engine/config/address.h"

#include <string.h>

static const char HOST_CHARACTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";

static const char ALLOW_READING[] = "allow file-read* file-map-executable";
static const char ALLOW_WRITING[] = "allow file-read* file-map-executable file-write*";
static const char DENY_WRITING[] = "deny file-write*";
static const char DENY_ALL[] = "deny file-read* file-map-executable file-write*";

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    const FsView *view;
    Profile *profile;
    Strings paths; /* by their parameters' numbers */
} Writer;

static bool is_plain_host(const char *grant)
{
    Address address;
    Ip ip;
    if (!address_parse(grant, &address)) {
        return false;
    }
    const char *name = address.host + (str_starts_with(address.host, "*.") ? strlen("*.") : 0);
    return name[strspn(name, HOST_CHARACTERS)] == '\0' || ip_parse(name, &ip);
}

bool profile_check_hosts(const Capabilities *capabilities, Error *error)
{
    for (size_t i = 0; i < capabilities->access.count; i++) {
        const Capability *grant = &capabilities->access.items[i];
        if (grant->kind == CAP_NET && !is_plain_host(grant->value)) {
            return error_set(error, "cannot grant the host %s: a name takes only A-Z a-z 0-9 . _ -",
                             grant->value);
        }
    }
    return true;
}

bool profile_wants_proxy(const Capabilities *capabilities)
{
    return capset_has_kind(&capabilities->access, CAP_NET);
}

/* Seatbelt compares resolved paths, and on macOS these three are links. */
static const char *as_on_macos(Arena *arena, const char *path)
{
    const bool is_linked =
        path_within("/tmp", path) || path_within("/var", path) || path_within("/etc", path);
    return is_linked ? str_format(arena, "/private%s", path) : path;
}

/* The expression that stands for a path. */
static const char *parameter_for(Writer *writer, const char *path)
{
    Arena *arena = writer->arena;
    size_t number = 0;
    while (number < writer->paths.count && !str_equal(writer->paths.items[number], path)) {
        number++;
    }
    if (number == writer->paths.count) {
        strings_push(arena, &writer->paths, path);
        strings_pushf(arena, &writer->profile->parameters, "PATH_%zu=%s", number,
                      as_on_macos(arena, path));
    }
    return str_format(arena, "(param \"PATH_%zu\")", number);
}

static void add_tree_rule(Writer *writer, const char *rule, const char *path)
{
    text_addf(&writer->profile->text, "(%s (subpath %s))\n", rule, parameter_for(writer, path));
}

static void add_name_rule(Writer *writer, const char *rule, const char *path)
{
    text_addf(&writer->profile->text, "(%s (literal %s))\n", rule, parameter_for(writer, path));
}

static void add_missing_parents(Writer *writer, const char *path)
{
    for (const char *above = path_parent(writer->arena, path); view_shape(above) == SHAPE_MISSING;
         above = path_parent(writer->arena, above)) {
        text_addf(&writer->profile->text,
                  "(allow file-write-create (require-all (vnode-type DIRECTORY) (literal %s)))\n",
                  parameter_for(writer, above));
    }
}

static void add_host_entry(Writer *writer, const ViewEntry *entry)
{
    if (entry->access == VIEW_HIDDEN) {
        add_tree_rule(writer, DENY_ALL, entry->path);
    } else if (entry->access == VIEW_WRITE) {
        add_tree_rule(writer, ALLOW_WRITING, entry->path);
    } else {
        add_tree_rule(writer, ALLOW_READING, entry->path);
    }
    if (entry->access == VIEW_READ && entry->cause >= CAUSE_PROTECTED) {
        add_tree_rule(writer, DENY_WRITING, entry->path);
    }
    if (entry->shape == SHAPE_MISSING) {
        add_missing_parents(writer, entry->path);
    }
}

static void add_view(Writer *writer)
{
    text_add(&writer->profile->text, "\n; Files: of the rules that match, the last decides\n");
    for (size_t i = 0; i < writer->view->entries.count; i++) {
        const ViewEntry *entry = &writer->view->entries.items[i];
        if (entry->origin == ORIGIN_HOST && entry->cause != CAUSE_PIN) {
            add_host_entry(writer, entry);
        } else if (entry->origin == ORIGIN_EMPTY &&
                   str_equal(entry->path, writer->spec->places->host->home)) {
            add_tree_rule(writer, DENY_ALL, entry->path); /* it may lie in a system directory */
        }
    }
}

/* These are inside Bailiff's own directory, and so come after the rule that closes it. */
static void add_private(Writer *writer)
{
    text_add(&writer->profile->text, "\n; The session's TMPDIR and the workspace's caches\n");
    if (writer->spec->session_tmp != NULL) {
        add_tree_rule(writer, ALLOW_WRITING, writer->spec->session_tmp);
    }
    for (size_t i = 0; i < writer->view->entries.count; i++) {
        const ViewEntry *entry = &writer->view->entries.items[i];
        if (entry->origin == ORIGIN_PRIVATE && !str_equal(entry->path, "/tmp")) {
            add_tree_rule(writer, ALLOW_WRITING, entry->source);
        }
    }
}

/* Rules go by name, so renaming a directory would carry a guarded path out from under its rule. A
 * granted tree's own top could also be swapped for a link. */
static Strings names_to_keep(const Writer *writer)
{
    Arena *arena = writer->arena;
    Strings names = {0};
    if (writer->spec->session_tmp != NULL) {
        strings_push(arena, &names, writer->spec->session_tmp);
    }
    for (size_t i = 0; i < writer->view->entries.count; i++) {
        const ViewEntry *entry = &writer->view->entries.items[i];
        if (entry->access == VIEW_WRITE && entry->shape == SHAPE_DIRECTORY) {
            strings_push_unique(arena, &names, entry->source);
        }
        for (const char *above = path_parent(arena, entry->path);
             entry->cause >= CAUSE_PROTECTED && !str_equal(above, "/");
             above = path_parent(arena, above)) {
            const ViewEntry *around = view_at(writer->view, above);
            if (around != NULL && around->origin == ORIGIN_HOST && around->access == VIEW_WRITE) {
                strings_push_unique(arena, &names, above);
            }
        }
    }
    return names;
}

static void add_pins(Writer *writer)
{
    const Strings names = names_to_keep(writer);
    text_add(&writer->profile->text, "\n; Directories that cannot be renamed or removed\n");
    for (size_t i = 0; i < names.count; i++) {
        add_name_rule(writer, "deny file-write-unlink", names.items[i]);
    }
}

static void add_socket(Writer *writer, const char *path)
{
    text_addf(&writer->profile->text,
              "(allow system-socket (socket-domain AF_UNIX))\n"
              "(allow network-outbound (remote unix-socket (literal %s)))\n",
              parameter_for(writer, path));
}

static void add_connecting(Text *text, int port)
{
    text_addf(text, "(allow network-outbound (remote tcp \"localhost:%d\"))\n", port);
}

/* Seatbelt knows no host but localhost and *. So any other goes through the proxy, and no name
 * appears here. */
static void add_endpoint(Writer *writer, const Capability *grant)
{
    Text *text = &writer->profile->text;
    Address address;
    int port = ANY_PORT;
    if (grant->kind == CAP_SOCKET) {
        add_socket(writer, grant->value);
    } else if (grant->kind == CAP_LISTEN && port_parse(grant->value, &port)) {
        text_addf(text, "(allow network-bind network-inbound (local tcp \"localhost:%d\"))\n",
                  port);
        add_connecting(text, port);
    } else if (grant->kind == CAP_NET && address_parse(grant->value, &address) &&
               address.port != ANY_PORT && address_includes("localhost", grant->value)) {
        add_connecting(text, address.port);
    }
}

static void add_network(Writer *writer, const char *proxy)
{
    const Capabilities *capabilities = writer->spec->capabilities;
    Profile *profile = writer->profile;
    text_add(&profile->text, "\n; Sockets and the network: none but these\n");
    if (profile_wants_proxy(capabilities)) {
        text_add(&profile->text, PROFILE_NETWORK);
        text_add(&profile->text, "(allow network-outbound (remote tcp (param \"PROXY\")))\n");
        strings_pushf(writer->arena, &profile->parameters, "PROXY=%s", proxy);
    }
    for (size_t i = 0; i < capabilities->access.count; i++) {
        add_endpoint(writer, &capabilities->access.items[i]);
    }
}

bool profile_make(Arena *arena, const RunSpec *spec, const FsView *view, const char *proxy,
                  Profile *profile, Error *error)
{
    if (!profile_check_hosts(spec->capabilities, error)) {
        return false;
    }
    *profile = (Profile){.text = text_new(arena)};
    Writer writer = {.arena = arena, .spec = spec, .view = view, .profile = profile};
    text_add(&profile->text, PROFILE_BASE);
    text_addf(&profile->text, "\n; Other processes\n(%s process-fork)\n",
              spec->capabilities->may_fork ? "allow" : "deny");
    add_view(&writer);
    add_private(&writer);
    add_pins(&writer);
    add_network(&writer, proxy);
    return true;
}

const char *profile_show(Arena *arena, const Profile *profile)
{
    Text shown = text_new(arena);
    text_addf(&shown, "%s\n; Parameters\n", text_string(&profile->text));
    for (size_t i = 0; i < profile->parameters.count; i++) {
        text_addf(&shown, "; -D%s\n", escape_visible(arena, profile->parameters.items[i]));
    }
    return text_string(&shown);
}
