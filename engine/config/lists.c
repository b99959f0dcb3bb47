#include "engine/config/lists.h"

#include "engine/base/utf8.h"
#include "engine/config/address.h"

#include <ctype.h>
#include <string.h>

bool starts_with_curly_quote(const char *text_or_null)
{
    static const char *const QUOTES[] = {"\u2018", "\u201c", "\u201d", "\u201e"};
    for (size_t i = 0; text_or_null && i < COUNT_OF(QUOTES); i++) {
        if (str_starts_with(text_or_null, QUOTES[i])) {
            return true;
        }
    }
    return false;
}

/* Inside a name it may be meant: macOS puts one in each screenshot's. */
static bool has_stray_space(const char *text)
{
    for (const char *at = text; *at; at++) {
        const size_t size = utf8_odd_space_size(at);
        if (size && (at == text || !at[size] || at[-1] == ',' || at[-1] == '-')) {
            return true;
        }
    }
    return false;
}

/* Slips that YAML reads as one valid item, which in a deny list would protect nothing. */
static const char *find_slip(const char *text)
{
    static const char *const JOINTS[] = {" /", " ~/", " ${", ", .", ", *", ",~/"};
    if (has_stray_space(text)) {
        return "holds " ODD_SPACE_CAUSE;
    }
    if (starts_with_curly_quote(text)) {
        return "is in curly quotes; use straight ones";
    }
    if (text[0] == '-' && text[1] && strchr("/~.$*", text[1])) {
        return "needs a space after the -";
    }
    for (size_t i = 0; i < COUNT_OF(JOINTS); i++) {
        if (strstr(text, JOINTS[i])) {
            return "is read as one item; write a list as [a, b]";
        }
    }
    return NULL;
}

static bool read_list(Arena *arena, const DocNode *node, bool (*is_valid)(const char *),
                      const char *expected, Strings *list, Error *error)
{
    const size_t first = list->count;
    if (!doc_strings(arena, node, list, error)) {
        return false;
    }
    for (size_t i = first; i < list->count; i++) {
        const char *slip = find_slip(list->items[i]);
        if (slip) {
            return doc_fail(doc_item(node, i - first), error, "%s: '%.200s' %s", doc_key(node),
                            list->items[i], slip);
        }
        if (!is_valid(list->items[i])) {
            return doc_fail(doc_item(node, i - first), error, "%s: expected %s, found '%.200s'",
                            doc_key(node), expected, list->items[i]);
        }
    }
    return true;
}

/* An unexpanded $HOME or ~name in a deny list would silently protect nothing. */
static bool is_path(const char *text)
{
    static const char *const STARTS[] = {"~", "${WORKSPACE}", "${PROJECT_ROOT}"};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        if (str_starts_with(text, STARTS[i])) {
            const char *rest = text + strlen(STARTS[i]);
            return (*rest == '\0' || *rest == '/') && !strstr(rest, "${");
        }
    }
    return *text && *text != '$' && !strstr(text, "${");
}

static bool is_program(const char *text)
{
    return *text != '-' && (*text == '/' || !strpbrk(text, " ,"));
}

static bool is_address(const char *text)
{
    Address address;
    return address_parse(text, &address);
}

static bool is_port(const char *text)
{
    int port = 0;
    return port_parse(text, &port);
}

bool is_variable_pattern(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '*' || *end == '?') {
        end++;
    }
    return end != text && *end == '\0';
}

bool list_of_paths(Arena *arena, const DocNode *node, Strings *list, Error *error)
{
    return read_list(arena, node, is_path, "a path, which may start with ~/ or ${WORKSPACE}/", list,
                     error);
}

bool list_of_addresses(Arena *arena, const DocNode *node, Strings *list, Error *error)
{
    return read_list(arena, node, is_address, "HOST, HOST:PORT, *.DOMAIN or all", list, error);
}

bool list_of_programs(Arena *arena, const DocNode *node, Strings *list, Error *error)
{
    return read_list(arena, node, is_program, "a program's name, or a list such as [a, b]", list,
                     error);
}

bool list_of_ports(Arena *arena, const DocNode *node, Strings *list, Error *error)
{
    return read_list(arena, node, is_port, "a port from 1 to 65535", list, error);
}

bool list_of_variables(Arena *arena, const DocNode *node, Strings *list, Error *error)
{
    return read_list(arena, node, is_variable_pattern, "a variable's name", list, error);
}
