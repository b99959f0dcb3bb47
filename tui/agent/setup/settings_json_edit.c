#include "tui/agent/setup/settings_json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *splice(Arena *arena, const char *text, const char *from, const char *to,
                          const char *inserted)
{
    return str_format(arena, "%.*s%s%s", (int)(from - text), text, inserted, to);
}

static bool breaks_line(const char *from, const char *to)
{
    return memchr(from, '\n', (size_t)(to - from)) != NULL;
}

/* Only for a place inside a container, whose bracket ends the search. */
static const char *blanks_before(const char *at)
{
    while (isspace((unsigned char)at[-1])) {
        at--;
    }
    return at;
}

static const char *indent_at(const JsonSource *source, const char *at)
{
    while (at > source->text && at[-1] != '\n') {
        at--;
    }
    return str_copy_n(source->arena, at, strspn(at, " \t"));
}

static bool is_on_one_line(const JsonSpan *container)
{
    if (container->children.count) {
        return !breaks_line(container->start, container->children.items[0]->lead);
    }
    return container->parent && !breaks_line(container->start, container->end) &&
           is_on_one_line(container->parent);
}

static const char *indent_step(const JsonSource *source)
{
    const JsonSpan *root = source->root;
    return root->children.count && !is_on_one_line(root)
               ? indent_at(source, root->children.items[0]->lead)
               : "  ";
}

/* `margin` starts each further line; without one, the value takes a single line. */
static const char *render(const JsonSource *source, const char *key, json_t *value,
                          const char *margin)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | (margin ? JSON_INDENT(1) : 0));
    json_decref(value);
    if (!dumped) {
        arena_exhausted(source->arena);
    }
    const Strings lines = strings_split(source->arena, dumped, '\n');
    free(dumped);
    Text text = text_new(source->arena);
    if (key) {
        json_write_string(&text, key);
        text_add(&text, ": ");
    }
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        text_add(&text, i && margin ? margin : "");
        for (; *line == ' '; line++) {
            text_add(&text, indent_step(source));
        }
        text_add(&text, line);
    }
    return text_string(&text);
}

const char *source_append(const JsonSource *source, const JsonSpan *container, const char *key,
                          json_t *value)
{
    Arena *arena = source->arena;
    const size_t count = container->children.count;
    const JsonSpan *last = count ? container->children.items[count - 1] : NULL;
    if (is_on_one_line(container)) {
        const char *at = last ? last->end : container->start + 1;
        const char *item = render(source, key, value, NULL);
        return splice(arena, source->text, at, at, last ? str_format(arena, ", %s", item) : item);
    }
    const char *newline = strstr(source->text, "\r\n") ? "\r\n" : "\n";
    const char *outer = str_format(arena, "%s%s", newline, indent_at(source, container->start));
    const char *margin = last ? str_format(arena, "%s%s", newline, indent_at(source, last->lead))
                              : str_format(arena, "%s%s", outer, indent_step(source));
    /* After any comments, which belong to what was there. */
    const char *closer = container->end - 1;
    const char *at = blanks_before(closer);
    const char *from = last ? last->end : at;
    return splice(arena, source->text, from, at,
                  str_format(arena, "%s%.*s%s%s%s", last ? "," : "", (int)(at - from), from, margin,
                             render(source, key, value, margin),
                             last || breaks_line(at, closer) ? "" : outer));
}

const char *source_replace(const JsonSource *source, const JsonSpan *span, json_t *value)
{
    return splice(source->arena, source->text, span->start, span->end,
                  render(source, NULL, value, NULL));
}

const char *source_remove(const JsonSource *source, const JsonSpan *child)
{
    const JsonSpan *container = child->parent;
    const size_t count = container->children.count;
    const char *to = child->comma ? child->comma + 1 : child->end;
    const char *from = blanks_before(child->lead);
    const char *next = to + strspn(to, " \t\r\n");
    if (count == 1 && from == container->start + 1 && next == container->end - 1) {
        to = next;
    } else if (breaks_line(from, child->lead) && !breaks_line(to, next)) {
        /* The line break may end a comment, which would swallow what follows. */
        from = child->lead;
    }
    const char *text = splice(source->arena, source->text, from, to, "");
    if (child->comma || count == 1) {
        return text;
    }
    const char *comma = text + (container->children.items[count - 2]->comma - source->text);
    return splice(source->arena, text, comma, comma + 1, "");
}
