/* JSON as text that a person wrote. Jansson would rewrite its layout, numbers and escapes, and
 * refuses comments; this notes where each value lies, so that an edit touches nothing else. */
#pragma once

#include "engine/formats/json.h"

typedef enum { SPAN_OBJECT, SPAN_ARRAY, SPAN_STRING, SPAN_LITERAL } JsonSpanKind;

typedef struct JsonSpan JsonSpan;

struct JsonSpan {
    JsonSpanKind kind;
    const char *key;    /* decoded; NULL unless it is a member of an object */
    const char *string; /* decoded for a string, as written for a literal, else NULL */
    const char *lead;   /* the key's quote, or `start` */
    const char *start;
    const char *end;
    const char *comma; /* the one that follows it, or NULL */
    const JsonSpan *parent;
    VECTOR(const JsonSpan *) children;
};

typedef struct {
    Arena *arena;
    const char *name; /* for errors */
    const char *text;
    bool allows_comments;
    const JsonSpan *root; /* points into `text`; NULL when that holds no value */
} JsonSource;

/* Sets `root`. An error names the file, the line and the cause. */
bool source_parse(JsonSource *source, Error *error) MUST_CHECK;

/* Sets such an error for a place in the text, and returns false. */
bool source_reject(const JsonSource *source, const char *at, const char *cause, Error *error);

/* The last member of that name, as JSON parsers take it. Each accepts NULL and any kind. */
const JsonSpan *span_member(const JsonSpan *object, const char *key);
const char *span_text(const JsonSpan *object, const char *key);

/* Each returns the new text, in the layout of the old, and takes over `value`. Removing what was
 * appended to a container that was not empty gives the old text back. `key` is NULL for an array.
 */
const char *source_append(const JsonSource *source, const JsonSpan *container, const char *key,
                          json_t *value);
const char *source_replace(const JsonSource *source, const JsonSpan *span, json_t *value);
const char *source_remove(const JsonSource *source, const JsonSpan *child);
