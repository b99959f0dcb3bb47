#include "engine/expression/expression.h"

#include "engine/expression/child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Signals are blocked across the fork, so that no handler of the parent's runs in the child. */
static bool run_child(const char *source, const char *context, Reply *reply)
{
    sigset_t all;
    sigset_t before;
    const pid_t parent = getpid();
    if (sigfillset(&all) != 0 || sigprocmask(SIG_SETMASK, &all, &before) != 0) {
        return false;
    }
    const pid_t child = fork();
    if (child == 0) {
        if (expression_confine(parent, reply)) {
            expression_interpret(source, context, reply);
        }
        reply->kind = REPLY_UNCONFINED;
        _exit(EXIT_FAILURE);
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    if (child > 0) {
        /* The reply says how it ended. Where SIGCHLD is ignored, this still waits, and then fails.
         */
        (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
    return child > 0;
}

/* The child ran hostile code, so nothing in its reply is taken on trust. */
static const char *reply_text(Arena *arena, const Reply *reply)
{
    if (reply->length > sizeof reply->text) {
        return "";
    }
    for (size_t i = 0; i < reply->length; i++) {
        if (reply->text[i] < ' ' || reply->text[i] > '~') {
            return "";
        }
    }
    return str_copy_n(arena, reply->text, reply->length);
}

/* Whole numbers stay integers, unless one is too large for that. */
static json_t *parse(const char *text, Error *error)
{
    const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
    json_error_t problem;
    json_t *value = json_loads(text, flags, &problem);
    if (!value && json_error_code(&problem) == json_error_numeric_overflow) {
        value = json_loads(text, flags | JSON_DECODE_INT_AS_REAL, &problem);
    }
    if (!value) {
        error_set(error, "the expression's result cannot be read: %s", problem.text);
    }
    return value;
}

static bool explain_throw(Arena *arena, const char *text, Error *error)
{
    json_auto_t *thrown = parse(text, error);
    const char *message = json_as_string(arena, thrown);
    return error_set(error, "the expression threw %s", message && *message ? message : "an error");
}

static bool check_reply(Arena *arena, ReplyKind kind, const char *text, Error *error)
{
    switch (kind) {
    case REPLY_VALUE:
        return true;
    case REPLY_THROWN:
        return explain_throw(arena, text, error);
    case REPLY_UNFINISHED:
        return error_set(error, "the expression passed its time limit of %d s", EXPRESSION_SECONDS);
    case REPLY_NO_MEMORY:
        return error_set(error, "the expression passed its memory limit of %d MB",
                         EXPRESSION_MEMORY_MB);
    case REPLY_TOO_LARGE:
        return error_set(error, "the expression's result is over the limit of %d MB",
                         EXPRESSION_RESULT_MB);
    case REPLY_UNCONFINED:
        return error_set(error, "the expression was not run: its process cannot be confined here");
    default:
        return error_set(error, "the expression crashed its interpreter, or recursed too deeply");
    }
}

/* The result as the child wrote it, or NULL. */
static const char *evaluate(Arena *arena, const char *expression, const json_t *context,
                            Error *error)
{
    Text source = text_new(arena);
    json_write_string(&source, expression);
    const char *variables = context ? json_line(arena, context) : "{}";
    Reply *reply =
        mmap(NULL, sizeof(Reply), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (reply == MAP_FAILED) {
        error_errno(error, "cannot make room for the expression's result");
        return NULL;
    }
    const bool ran = run_child(text_string(&source), variables, reply) ||
                     error_errno(error, "cannot start a process for the expression");
    const ReplyKind kind = reply->kind;
    const char *text = reply_text(arena, reply);
    (void)munmap(reply, sizeof(Reply)); /* a whole mapping: it cannot fail */
    return ran && check_reply(arena, kind, text, error) ? text : NULL;
}

json_t *expression_evaluate(Arena *arena, const char *expression, const json_t *context,
                            Error *error)
{
    const char *text = evaluate(arena, expression, context, error);
    return text ? parse(text, error) : NULL;
}

const char *expression_evaluate_text(Arena *arena, const char *expression, const json_t *context,
                                     Error *error)
{
    const char *text = evaluate(arena, expression, context, error);
    json_auto_t *value = text ? parse(text, error) : NULL;
    return value ? text : NULL;
}
