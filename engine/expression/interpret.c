#include "engine/base/arena.h"
#include "engine/base/platform.h"
#include "engine/base/quantity.h"
#include "engine/expression/child.h"

#include <duktape.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_SPAN = 0x400,
    FIRST_ASTRAL = 0x10000,
    LAST_CHARACTER = 0x10ffff,
    REPLACEMENT_CHARACTER = 0xfffd,
    LONGEST_MESSAGE = 200,
};

typedef struct {
    const char *source;
    const char *context;
    Reply *reply;
    size_t allocated;
    bool refused_memory;
    duk_codepoint_t high_surrogate; /* waits for its other half, or 0 */
} Interpreter;

static _Noreturn void conclude(const Interpreter *interpreter, ReplyKind kind)
{
    interpreter->reply->kind = kind;
    _exit(EXIT_SUCCESS);
}

static void release(void *data, void *block)
{
    Interpreter *interpreter = data;
    interpreter->allocated -= platform_block_size(block);
    free(block);
}

/* A refusal is not the end: Duktape collects its garbage and asks again. */
static void *reallocate(void *data, void *block, duk_size_t size)
{
    Interpreter *interpreter = data;
    const size_t limit = (size_t)EXPRESSION_MEMORY_MB * BYTES_PER_MB;
    if (size == 0) {
        release(data, block);
        return NULL;
    }
    const size_t others = interpreter->allocated - platform_block_size(block);
    void *moved = size <= limit && others <= limit - size ? realloc(block, size) : NULL;
    if (moved) {
        interpreter->allocated = others + platform_block_size(moved);
    } else {
        interpreter->refused_memory = true;
    }
    return moved;
}

static void *allocate(void *data, duk_size_t size)
{
    return reallocate(data, NULL, size);
}

static void give_up(void *data, const char *message)
{
    const Interpreter *interpreter = data;
    (void)message; /* about Duktape's insides */
    conclude(interpreter, interpreter->refused_memory ? REPLY_NO_MEMORY : REPLY_CRASHED);
}

static void write_byte(const Interpreter *interpreter, char byte)
{
    Reply *reply = interpreter->reply;
    if (reply->length == sizeof reply->text) {
        conclude(interpreter, REPLY_TOO_LARGE);
    }
    reply->text[reply->length++] = byte;
}

static void write_escape(const Interpreter *interpreter, duk_codepoint_t unit)
{
    write_byte(interpreter, '\\');
    write_byte(interpreter, 'u');
    for (int shift = 12; shift >= 0; shift -= 4) {
        write_byte(interpreter, "0123456789ABCDEF"[(unit >> shift) & 0xf]);
    }
}

static bool is_half(duk_codepoint_t character, duk_codepoint_t first)
{
    return character >= first && character < first + SURROGATE_SPAN;
}

/* Half of a surrogate pair is not text. Only strings hold one, so a quote always follows. */
static void write_character(void *data, duk_codepoint_t character)
{
    Interpreter *interpreter = data;
    const duk_codepoint_t high = interpreter->high_surrogate;
    const bool is_low = is_half(character, LOW_SURROGATE);
    interpreter->high_surrogate = 0;
    if (high) {
        write_escape(interpreter, is_low ? high : REPLACEMENT_CHARACTER);
    }
    if (character >= ' ' && character <= '~') {
        write_byte(interpreter, (char)character);
    } else if (is_half(character, HIGH_SURROGATE)) {
        interpreter->high_surrogate = character;
    } else if (character < 0 || character > LAST_CHARACTER || (is_low && !high)) {
        write_escape(interpreter, REPLACEMENT_CHARACTER);
    } else if (character >= FIRST_ASTRAL) {
        write_escape(interpreter, HIGH_SURROGATE + (character - FIRST_ASTRAL) / SURROGATE_SPAN);
        write_escape(interpreter, LOW_SURROGATE + character % SURROGATE_SPAN);
    } else {
        write_escape(interpreter, character);
    }
}

static void write_top_as_json(duk_context *js, Interpreter *interpreter)
{
    if (!duk_json_encode(js, -1)) {
        duk_push_string(js, "null");
    }
    duk_decode_string(js, -1, write_character, interpreter);
}

/* Leaves the standard library alone, and adds the one later method that conditions reach for. */
static void prepare_globals(duk_context *js)
{
    static const char *const HOST_OBJECTS[] = {"Duktape",     "CBOR",        "Buffer",
                                               "performance", "TextDecoder", "TextEncoder"};
    duk_push_global_object(js);
    for (size_t i = 0; i < COUNT_OF(HOST_OBJECTS); i++) {
        duk_del_prop_string(js, -1, HOST_OBJECTS[i]);
    }
    duk_eval_string_noresult(js, "Object.defineProperty(Array.prototype, 'includes', {value:"
                                 "function (item, from) {return this.indexOf(item, from) >= 0}})");
}

static void define_variables(duk_context *js, const char *context)
{
    duk_push_global_object(js);
    const duk_idx_t global = duk_get_top_index(js);
    duk_push_string(js, context);
    duk_json_decode(js, -1);
    duk_enum(js, -1, DUK_ENUM_OWN_PROPERTIES_ONLY);
    while (duk_next(js, -1, true)) {
        duk_def_prop(js, global, DUK_DEFPROP_HAVE_VALUE | DUK_DEFPROP_SET_WEC);
    }
}

/* As an expression if it is one, so that {a: 1} is an object; else as statements. The source came
 * through JSON so that an astral character is the same surrogate pair in it as in the context. */
static void compile(duk_context *js, const char *source)
{
    duk_push_string(js, source);
    duk_json_decode(js, -1);
    const duk_idx_t text = duk_get_top_index(js);
    duk_push_string(js, "(");
    duk_dup(js, text);
    duk_push_string(js, "\n)");
    duk_concat(js, 3);
    duk_push_string(js, "expression");
    if (duk_pcompile(js, DUK_COMPILE_EVAL) != 0) {
        duk_dup(js, text);
        duk_push_string(js, "expression");
        duk_compile(js, DUK_COMPILE_EVAL);
    }
}

static duk_ret_t evaluate(duk_context *js, void *data)
{
    Interpreter *interpreter = data;
    prepare_globals(js);
    define_variables(js, interpreter->context);
    compile(js, interpreter->source);
    duk_call(js, 0);
    write_top_as_json(js, interpreter);
    return 0;
}

void expression_interpret(const char *source, const char *context, Reply *reply)
{
    Interpreter interpreter = {.source = source, .context = context, .reply = reply};
    duk_context *js = duk_create_heap(allocate, reallocate, release, &interpreter, give_up);
    if (js && duk_safe_call(js, evaluate, &interpreter, 0, 1) == DUK_EXEC_SUCCESS) {
        conclude(&interpreter, REPLY_VALUE);
    }
    if (!js || interpreter.refused_memory) {
        conclude(&interpreter, REPLY_NO_MEMORY);
    }
    reply->length = 0;
    duk_safe_to_string(js, -1);
    duk_substring(js, -1, 0, LONGEST_MESSAGE);
    write_top_as_json(js, &interpreter);
    conclude(&interpreter, REPLY_THROWN);
}
