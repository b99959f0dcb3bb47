#include "engine/formats/doc_value.h"

#include "engine/base/quantity.h"
#include "engine/base/text.h"
#include "engine/base/utf8.h"

#include <inttypes.h>
#include <stdlib.h>

static int fold(char character)
{
    if (character >= 'A' && character <= 'Z') {
        return character - 'A' + 'a';
    }
    return character == '-' ? '_' : (unsigned char)character;
}

static int compare_names(const char *left, const char *right)
{
    while (*left && fold(*left) == fold(*right)) {
        left++;
        right++;
    }
    return fold(*left) - fold(*right);
}

bool doc_same_name(const char *left, const char *right)
{
    return left && right && compare_names(left, right) == 0;
}

int doc_name_index(const char *const *names, const char *typed)
{
    for (int i = 0; typed && names[i]; i++) {
        if (doc_same_name(names[i], typed)) {
            return i;
        }
    }
    return -1;
}

/* "a, b or c". An Error serves as the buffer, since the list goes into one. */
static Error list_names(const char *const *names)
{
    Error list;
    error_set(&list, "%s", names[0] ? names[0] : "nothing");
    for (size_t i = 1; names[0] && names[i]; i++) {
        error_set(&list, "%s%s%s", list.message, names[i + 1] ? ", " : " or ", names[i]);
    }
    return list;
}

static bool fail_expected(const DocNode *node, const char *expected, Error *error)
{
    static const char *const KINDS[] = {"nothing", "text", "a list", "a map"};
    const char *key = doc_key(node);
    const char *text = doc_text(node);
    if (utf8_has_odd_space(text)) {
        return doc_fail(node, error, "'%.200s' holds " ODD_SPACE_CAUSE, text);
    }
    return doc_fail(node, error, "%s%sexpected %s, found %s%.200s%s", key ? key : "",
                    key ? ": " : "", expected, text ? "'" : "", text ? text : KINDS[doc_kind(node)],
                    text ? "'" : "");
}

const DocNode *doc_field(const DocNode *map, const char *name)
{
    const size_t count = doc_kind(map) == DOC_MAP ? doc_count(map) : 0;
    for (size_t i = 0; i < count; i++) {
        const DocNode *field = doc_at(map, i);
        if (doc_same_name(doc_key(field), name)) {
            return field;
        }
    }
    return NULL;
}

bool doc_expect_map(const DocNode *node, Error *error)
{
    return doc_kind(node) == DOC_EMPTY || doc_kind(node) == DOC_MAP ||
           fail_expected(node, "'key: value' pairs", error);
}

bool doc_expect_value(const DocNode *node, Error *error)
{
    return !node || doc_kind(node) != DOC_EMPTY || fail_expected(node, "a value", error);
}

static bool fail_repeated_key(const DocNode *field, const DocNode *first, Error *error)
{
    return doc_fail(field, error, "the key '%.200s' is already set on line %u", doc_key(field),
                    first->line);
}

static int compare_fields(const void *left, const void *right)
{
    const DocNode *first = *(const DocNode *const *)left;
    const DocNode *second = *(const DocNode *const *)right;
    const int order = compare_names(doc_key(first), doc_key(second));
    return order ? order : (first > second) - (first < second);
}

bool doc_expect_names(Arena *arena, const DocNode *map, Error *error)
{
    const size_t count = doc_count(map);
    if (doc_kind(map) != DOC_MAP || count < 2) {
        return doc_expect_map(map, error);
    }
    const DocNode **sorted = arena_array(arena, count, sizeof(DocNode *));
    for (size_t i = 0; i < count; i++) {
        sorted[i] = doc_at(map, i);
    }
    qsort(sorted, count, sizeof(DocNode *), compare_fields);
    for (size_t i = 1; i < count; i++) {
        if (doc_same_name(doc_key(sorted[i - 1]), doc_key(sorted[i]))) {
            return fail_repeated_key(sorted[i], sorted[i - 1], error);
        }
    }
    return true;
}

static bool fail_unknown_key(const DocNode *field, const char *const *names, Error *error)
{
    const char *nearest = str_nearest(names, doc_key(field));
    if (nearest) {
        return doc_fail(field, error, "unknown key '%.200s'; did you mean '%s'?", doc_key(field),
                        nearest);
    }
    const Error known = list_names(names);
    return doc_fail(field, error, "unknown key '%.200s'; expected %s", doc_key(field),
                    known.message);
}

bool doc_expect_fields(const DocNode *map, const char *const *names, Error *error)
{
    if (!doc_expect_map(map, error)) {
        return false;
    }
    for (size_t i = 0; i < doc_count(map); i++) {
        const DocNode *field = doc_at(map, i);
        if (doc_name_index(names, doc_key(field)) < 0) {
            return fail_unknown_key(field, names, error);
        }
        const DocNode *first = doc_field(map, doc_key(field));
        if (first != field) {
            return fail_repeated_key(field, first, error);
        }
    }
    return true;
}

size_t doc_item_count(const DocNode *node)
{
    if (doc_kind(node) == DOC_LIST) {
        return doc_count(node);
    }
    return doc_kind(node) == DOC_EMPTY ? 0 : 1;
}

const DocNode *doc_item(const DocNode *node, size_t index)
{
    return doc_kind(node) == DOC_LIST ? doc_at(node, index) : node;
}

bool doc_string(const DocNode *node, const char **string, Error *error)
{
    if (doc_kind(node) == DOC_SCALAR) {
        *string = doc_text(node);
        return true;
    }
    return doc_kind(node) == DOC_EMPTY || fail_expected(node, "text", error);
}

bool doc_strings(Arena *arena, const DocNode *node, Strings *appended, Error *error)
{
    for (size_t i = 0; i < doc_item_count(node); i++) {
        const DocNode *item = doc_item(node, i);
        if (doc_kind(item) != DOC_SCALAR) {
            return fail_expected(item, "text", error);
        }
        strings_push(arena, appended, doc_text(item));
    }
    return true;
}

bool doc_bool(const DocNode *node, bool *value, Error *error)
{
    static const char *const YES[] = {"true", "yes", "on", "y", "1", NULL};
    static const char *const NO[] = {"false", "no", "off", "n", "0", NULL};
    const bool yes = doc_name_index(YES, doc_text(node)) >= 0;
    if (yes || doc_name_index(NO, doc_text(node)) >= 0) {
        *value = yes;
        return true;
    }
    return !node || fail_expected(node, "true or false", error);
}

static bool read_signed(const char *text, int64_t *number)
{
    if (!text || !str_to_number(text + (*text == '-' || *text == '+'), number)) {
        return false;
    }
    *number = *text == '-' ? -*number : *number;
    return true;
}

bool doc_integer(const DocNode *node, int64_t least, int64_t most, int64_t *value, Error *error)
{
    int64_t number = 0;
    if (read_signed(doc_text(node), &number) && number >= least && number <= most) {
        *value = number;
        return true;
    }
    if (!node) {
        return true;
    }
    Error range;
    error_set(&range, "a whole number from %" PRId64 " to %" PRId64, least, most);
    return fail_expected(node, range.message, error);
}

bool doc_duration_ms(const DocNode *node, int64_t *milliseconds, Error *error)
{
    const char *text = doc_text(node);
    return !node || (text && quantity_duration_ms(text, milliseconds)) ||
           fail_expected(node, "a time such as 30, 90s or 5m", error);
}

bool doc_bytes(const DocNode *node, int64_t bare_unit, int64_t *bytes, Error *error)
{
    const char *text = doc_text(node);
    return !node || (text && quantity_bytes(text, bare_unit, bytes)) ||
           fail_expected(node, "a size such as 512MB or 2GB", error);
}

bool doc_choice(const DocNode *node, const char *const *choices, int *index, Error *error)
{
    const int found = doc_name_index(choices, doc_text(node));
    if (found >= 0) {
        *index = found;
        return true;
    }
    if (!node) {
        return true;
    }
    const Error known = list_names(choices);
    return fail_expected(node, known.message, error);
}
