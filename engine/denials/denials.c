#include "engine/denials/denials.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <string.h>

enum { MOST_LISTED = 100, MOST_IN_SUMMARY = 4, MOST_TABLE_BYTES = 4 * 1024 * 1024 };

/* Bash's $'...', where plain quotes would show an escape that does not read back. */
static const char *pasteable(Arena *arena, const char *word)
{
    if (str_equal(escape_unpadded(arena, word), word)) {
        return escape_shell_word(arena, word);
    }
    Text quoted = text_new(arena);
    text_add(&quoted, "$'");
    for (const unsigned char *at = (const unsigned char *)word; *at; at++) {
        if (*at > ' ' && *at <= '~' && *at != '\'' && *at != '\\') {
            text_add_char(&quoted, (char)*at);
        } else {
            text_addf(&quoted, "\\%03o", *at);
        }
    }
    text_add_char(&quoted, '\'');
    return text_string(&quoted);
}

static void add(Arena *arena, Denials *denials, Denial denial)
{
    for (size_t i = 0; i < denials->listed.count; i++) {
        if (str_equal(denials->listed.items[i].what, denial.what)) {
            return;
        }
    }
    denials->more = denials->listed.count == MOST_LISTED;
    if (!denials->more) {
        VECTOR_PUSH(arena, &denials->listed, denial);
    }
}

static const char *flag_for(Arena *arena, const Places *places, const Attempt *attempt)
{
    if (attempt->place >= PLACE_DENIED) {
        return NULL;
    }
    if (attempt->need.kind == CAP_WRITE && attempt->place == PLACE_WORKSPACE) {
        return "--mode workspace-write";
    }
    return str_format(arena, "--%s %s", CAP_KIND_NAMES[attempt->need.kind],
                      pasteable(arena, attempt_grant_path(arena, places, attempt)));
}

/* A look at a directory on the way to a file is no reason to ask for all of it. */
static bool is_on_the_way(const Attempts *attempts, const Attempt *look)
{
    if (look->touch.kind != TOUCH_LOOK || look->shape != SHAPE_DIRECTORY) {
        return false;
    }
    for (size_t i = 0; i < attempts->count; i++) {
        const char *other = attempts->items[i].need.value;
        if (path_within(look->need.value, other) && !str_equal(look->need.value, other)) {
            return true;
        }
    }
    return false;
}

static Denial folder_denial(Arena *arena, const Attempt *attempt)
{
    Strings flags = {0};
    for (size_t i = 0; i < attempt->holds.count; i++) {
        strings_push(arena, &flags,
                     str_format(arena, "--write %s", pasteable(arena, attempt->holds.items[i])));
    }
    return (Denial){
        attempt->place,
        str_format(arena, "removing or renaming %s, which holds %s%s",
                   pasteable(arena, attempt->need.value),
                   pasteable(arena, path_below(attempt->need.value, attempt->holds.items[0])),
                   attempt->holds.count > 1 ? " and others" : ""),
        attempt->place < PLACE_DENIED ? strings_join(arena, &flags, " ") : NULL};
}

void denials_add_attempts(Arena *arena, const Places *places, const Attempts *attempts,
                          Denials *denials)
{
    static const char *const VERBS[] = {
        [CAP_READ] = "reading", [CAP_WRITE] = "writing", [CAP_SOCKET] = "connecting to"};
    for (size_t i = 0; i < attempts->count && !denials->more; i++) {
        const Attempt *attempt = &attempts->items[i];
        if (attempt->holds.count) {
            add(arena, denials, folder_denial(arena, attempt));
        } else if (attempt->refused && !is_on_the_way(attempts, attempt)) {
            const char *what = str_format(arena, "%s %s", VERBS[attempt->need.kind],
                                          pasteable(arena, attempt->need.value));
            add(arena, denials, (Denial){attempt->place, what, flag_for(arena, places, attempt)});
        }
    }
}

const char *net_value(Arena *arena, const char *host, int port)
{
    if (str_equal(host, "127.0.0.1") || str_equal(host, "::1")) {
        host = "localhost";
    }
    return connection_destination(arena, host, port);
}

/* True as well where the system does not tell. */
static bool host_listens(Arena *arena, int port)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text table = text_new(scratch);
    Error unknown;
    if (!file_read("/proc/net/tcp", MOST_TABLE_BYTES, &table, &unknown) ||
        (!file_read("/proc/net/tcp6", MOST_TABLE_BYTES, &table, &unknown) && errno != ENOENT)) {
        return true;
    }
    /* Only a listener has no address at the other end. */
    const char *rows = text_string(&table);
    return strstr(rows, str_format(scratch, ":%04X %08d:0000 0A", (unsigned)port, 0)) ||
           strstr(rows, str_format(scratch, ":%04X %032d:0000 0A", (unsigned)port, 0));
}

bool connection_fails_outside(Arena *arena, const Connection *connection)
{
    return connection->verdict == CONNECTION_REFUSED && connection->port &&
           str_equal(net_value(arena, connection->host, 0), "localhost") &&
           !host_listens(arena, connection->port);
}

void denials_add_connections(Arena *arena, const Connections *connections, Denials *denials)
{
    for (size_t i = 0; i < connections->count && !denials->more; i++) {
        const Connection *connection = &connections->items[i];
        const bool is_local = connection->verdict == CONNECTION_LOCAL_ADDRESS && connection->detail;
        if ((connection->verdict != CONNECTION_REFUSED && !is_local) ||
            connection_fails_outside(arena, connection)) {
            continue;
        }
        const char *named = net_value(arena, connection->host, connection->port);
        const char *needed =
            is_local ? net_value(arena, connection->detail, connection->port) : named;
        const char *what = str_format(arena, "connecting to %s%s", pasteable(arena, named),
                                      is_local ? " (it leads to a local address)" : "");
        add(arena, denials,
            (Denial){PLACE_OUTSIDE, what, str_format(arena, "--net %s", pasteable(arena, needed))});
    }
}

static const char *described(Arena *arena, const Denial *denial)
{
    static const char *const REMARKS[] = {
        [PLACE_PROTECTED] = " (a protected name)",
        [PLACE_SENSITIVE] = " (sensitive)",
        [PLACE_DENIED] = " (in paths.deny or denied by a rule, and can never be granted)",
        [PLACE_OWN] = " (Bailiff's own, and can never be granted)",
    };
    const char *remark = REMARKS[denial->place];
    return str_format(arena, "%s%s", denial->what, remark ? remark : "");
}

const char *denials_summary(Arena *arena, const Denials *denials, bool of_tool)
{
    Strings refused = {0};
    Strings flags = {0};
    for (size_t i = 0; i < denials->listed.count && i < MOST_IN_SUMMARY; i++) {
        const Denial *denial = &denials->listed.items[i];
        strings_push(arena, &refused, described(arena, denial));
        if (denial->flag) {
            strings_push_unique(arena, &flags, denial->flag);
        }
    }
    Text line = text_new(arena);
    text_addf(&line, "the sandbox refused %s%s", strings_join(arena, &refused, ", "),
              denials->listed.count > refused.count ? " and more" : "");
    if (flags.count && of_tool) {
        text_add(&line, "; a tool gets only what its manifest declares");
    } else if (flags.count) {
        text_addf(&line, "; request it with: bailiff run %s", strings_join(arena, &flags, " "));
    }
    return text_string(&line);
}

const char *denial_line(Arena *arena, const Denial *denial)
{
    Denial only = *denial;
    return denials_summary(arena, &(Denials){.listed = {&only, 1, 1}}, false);
}
