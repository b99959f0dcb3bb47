#include "engine/config/regex.h"

#include "engine/base/text.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    BASE_WORK = 200000,
    WORK_PER_BYTE = 64,
    HEAP_LIMIT_KB = 4096,
    PROBLEM_SIZE = 256,
};

struct Regex {
    pcre2_code *code;
};

typedef struct {
    size_t left;
    size_t position;
} Budget;

static void *allocate(size_t size, void *arena)
{
    return arena_buffer(arena, size);
}

static void leave_to_arena(void *memory, void *arena)
{
    (void)memory;
    (void)arena;
}

/* PCRE2 fails only when its allocator does, and an arena never returns NULL. */
static pcre2_general_context *context_in(Arena *arena)
{
    return pcre2_general_context_create(allocate, leave_to_arena, arena);
}

static const Regex *compile(Arena *arena, const char *pattern, uint32_t options, Error *error)
{
    int problem = 0;
    size_t offset = 0;
    Regex *regex = ARENA_NEW(arena, Regex);
    /* DOTALL, so that a newline in an argument does not slip past `.*`. */
    regex->code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | options, &problem, &offset,
                                pcre2_compile_context_create(context_in(arena)));
    if (regex->code) {
        return regex;
    }
    PCRE2_UCHAR text[PROBLEM_SIZE];
    const bool described = pcre2_get_error_message(problem, text, sizeof text) > 0;
    error_set(error, "%s at character %zu", described ? (const char *)text : "a fault", offset + 1);
    return NULL;
}

const char *regex_escape(Arena *arena, const char *text)
{
    Text pattern = text_new(arena);
    for (; *text; text++) {
        text_add(&pattern, strchr("\\^$.|?*+()[]{}", *text) ? "\\" : "");
        text_add_char(&pattern, *text);
    }
    return text_string(&pattern);
}

const Regex *regex_compile(Arena *arena, const char *pattern, Error *error)
{
    return compile(arena, pattern, PCRE2_AUTO_CALLOUT, error);
}

const Regex *regex_compile_linear(Arena *arena, const char *pattern, Error *error)
{
    return compile(arena, pattern, 0, error);
}

/* PCRE2's own match limit starts again at each position and does not count the characters that a
 * repeat scans, so it allows quadratic time. This counts both, over the whole search. */
static int spend(pcre2_callout_block *step, void *data)
{
    Budget *budget = data;
    const size_t position = step->current_position;
    const size_t cost = 1 + (position > budget->position ? position - budget->position : 0);
    budget->position = position;
    if (cost > budget->left) {
        return PCRE2_ERROR_CALLOUT;
    }
    budget->left -= cost;
    return 0;
}

RegexResult regex_search(Arena *arena, const Regex *regex, const char *subject)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const size_t length = strlen(subject);
    Budget budget = {.left = BASE_WORK + length * WORK_PER_BYTE};
    pcre2_general_context *memory = context_in(scratch);
    pcre2_match_context *limits = pcre2_match_context_create(memory);
    if (pcre2_set_callout(limits, spend, &budget) != 0 ||
        pcre2_set_heap_limit(limits, HEAP_LIMIT_KB) != 0) {
        return REGEX_GAVE_UP;
    }
    const int result = pcre2_match(regex->code, (PCRE2_SPTR)subject, length, 0, 0,
                                   pcre2_match_data_create(1, memory), limits);
    if (result >= 0) {
        return REGEX_MATCH;
    }
    return result == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_GAVE_UP;
}
