#include "engine/expression/expression.h"

#include "engine/base/file.h"
#include "engine/expression/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct Evaluation {
    Arena *arena;
    pid_t child;
    int ended; /* a pipe that only the child holds open */
    Reply *reply;
};

/* Signals are blocked across the fork, so that no handler of the parent's runs in the child. */
static bool start_child(Evaluation *evaluation, const char *source, const char *context)
{
    int ends[2];
    sigset_t all;
    sigset_t before;
    if (sigfillset(&all) != 0 || pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    AUTO_CLOSE int ended = ends[0];
    AUTO_CLOSE int held = ends[1];
    const pid_t parent = getpid();
    if (sigprocmask(SIG_SETMASK, &all, &before) != 0) {
        return false;
    }
    evaluation->child = fork();
    if (evaluation->child == 0) {
        if (expression_confine(parent, held, evaluation->reply)) {
            expression_interpret(source, context, evaluation->reply);
        }
        evaluation->reply->kind = REPLY_UNCONFINED;
        _exit(EXIT_FAILURE);
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL); /* the kernel gave this mask */
    if (evaluation->child < 0) {
        return false;
    }
    evaluation->ended = fd_take(&ended);
    return true;
}

static void release_reply(const Evaluation *evaluation)
{
    (void)munmap(evaluation->reply, sizeof(Reply)); /* a whole mapping: it cannot fail */
}

Evaluation *evaluation_start(Arena *arena, const char *expression, const json_t *context,
                             Error *error)
{
    Text source = text_new(arena);
    json_write_string(&source, expression);
    const char *variables = context ? json_line(arena, context) : "{}";
    Evaluation *evaluation = ARENA_NEW(arena, Evaluation);
    evaluation->arena = arena;
    evaluation->reply =
        mmap(NULL, sizeof(Reply), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (evaluation->reply == MAP_FAILED) {
        error_errno(error, "cannot make room for the expression's result");
        return NULL;
    }
    if (!start_child(evaluation, text_string(&source), variables)) {
        error_errno(error, "cannot start a process for the expression");
        release_reply(evaluation);
        return NULL;
    }
    return evaluation;
}

int evaluation_fd(const Evaluation *evaluation)
{
    return evaluation->ended;
}

/* Where SIGCHLD is ignored, waitpid() still waits for the end, and then fails. */
static void await_child(Evaluation *evaluation)
{
    (void)TEMP_FAILURE_RETRY(waitpid(evaluation->child, NULL, 0)); /* the reply says how it ended */
    fd_close(&evaluation->ended);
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

static json_t *finish(Evaluation *evaluation, const char **text, Error *error)
{
    await_child(evaluation);
    const ReplyKind kind = evaluation->reply->kind;
    *text = reply_text(evaluation->arena, evaluation->reply);
    release_reply(evaluation);
    return check_reply(evaluation->arena, kind, *text, error) ? parse(*text, error) : NULL;
}

json_t *evaluation_finish(Evaluation *evaluation, Error *error)
{
    const char *text = NULL;
    return finish(evaluation, &text, error);
}

json_t *expression_evaluate(Arena *arena, const char *expression, const json_t *context,
                            Error *error)
{
    Evaluation *evaluation = evaluation_start(arena, expression, context, error);
    return evaluation ? evaluation_finish(evaluation, error) : NULL;
}

const char *expression_evaluate_text(Arena *arena, const char *expression, const json_t *context,
                                     Error *error)
{
    const char *text = NULL;
    Evaluation *evaluation = evaluation_start(arena, expression, context, error);
    json_auto_t *value = evaluation ? finish(evaluation, &text, error) : NULL;
    return value ? text : NULL;
}
