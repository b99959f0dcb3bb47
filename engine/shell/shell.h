/* Bash text -> the simple commands in it, with their words resolved as far as can be known.
 * Nothing is run and no file is looked at. Results live in the arena. */
#pragma once

#include "engine/base/vector.h"

enum { SHELL_MAX_BYTES = 1024 * 1024, SHELL_MAX_DEPTH = 100 };

/* Byte offsets into the text that was read. */
typedef struct {
    size_t start;
    size_t end;
} Span;

typedef enum {
    WORD_LITERAL,  /* exactly `text` */
    WORD_GLOB,     /* the files that match `pattern`, or `text` when none does */
    WORD_COMPUTED, /* partly known only at run time */
    WORD_PIPE,     /* a process substitution: a /dev/fd name */
} WordKind;

typedef struct {
    WordKind kind;
    const char *text;    /* expanded and unquoted; unknown pieces stay as written, such as "$x" */
    const char *pattern; /* for fnmatch: all that it could be, with * for an unknown piece */
    size_t known_length; /* how much of the start of `text` is certain */
    bool may_split;      /* it could become several words, or none. Those after the first of a
                          * WORD_COMPUTED need not match `pattern` */
    Span span;
} ShellWord;

typedef VECTOR(ShellWord) ShellWords;

typedef struct {
    const char *name;
    ShellWord value;
} ShellAssignment;

typedef VECTOR(ShellAssignment) ShellAssignments;

typedef enum {
    REDIRECT_READ,       /* < */
    REDIRECT_WRITE,      /* >  >>  >|  &>  &>>  <>  >&file */
    REDIRECT_DESCRIPTOR, /* 2>&1  <&-  and their like */
    REDIRECT_TEXT,       /* a here-document or here-string: `target` is its body */
} RedirectKind;

typedef struct {
    RedirectKind kind;
    int descriptor; /* the one redirected; -1 for {name}> */
    ShellWord target;
} ShellRedirect;

typedef VECTOR(size_t) ShellIndexes;

typedef struct {
    /* Empty for a bare assignment, and for the redirections of a compound command. */
    ShellWords words;
    /* Its own, then every variable that the line changed earlier and that it inherits: exported
     * ones, and those that were already in the environment. */
    ShellAssignments assignments;
    ShellAssignments unexported; /* the line's other variables, when a word is `eval` */
    VECTOR(ShellRedirect) redirects;
    Strings directories;     /* every directory that it could run in, normalised */
    bool directory_unknown;  /* it could also run elsewhere: after `cd "$x"` */
    ShellIndexes input_from; /* the commands whose output reaches its stdin directly */
    ShellIndexes words_from; /* those substituted into its words, also through a variable */
    const char *function;    /* the function whose body it is in, or NULL */
    bool calls_function;     /* its name is certainly a function that the line defined */
    bool forks;              /* in a pipeline or in the background */
    bool variables_unknown;  /* any variable could have changed, as after eval or source */
    Span span;
} ShellCommand;

/* What a shell knows when it starts. */
typedef struct {
    Strings directories;
    bool directory_unknown;
    const char *home;
    Strings environment;          /* NAME=value, for the variables whose value may be used */
    ShellAssignments assignments; /* on top of those, as for `X=1 bash -c ...` */
    ShellAssignments unexported;  /* those that only eval inherits */
    bool variables_unknown;       /* neither `home` nor `environment` can be relied on */
    ShellWords parameters;        /* $0, $1, ... Unknown when empty */
    size_t depth;                 /* nesting already used by enclosing shells */
} ShellContext;

typedef enum { SHELL_OK, SHELL_SYNTAX_ERROR, SHELL_TOO_LARGE } ShellStatus;

typedef struct {
    ShellStatus status;
    const char *problem; /* unless SHELL_OK: one line, with the position */
    /* In the order that they could start. After a syntax error, those that bash would run first. */
    VECTOR(ShellCommand) commands;
    Strings variables; /* those that it reads without having set them */
    /* Set when it parses, but bash could run code that is not in `commands`, as through ${x@P} or
     * arithmetic on unknown text. It says what, in plain words. */
    const char *opaque;
    bool plain; /* no redirection, substitution, assignment or function anywhere */
} ShellScript;

ShellScript shell_read(Arena *arena, const char *text, const ShellContext *context);

/* A word that is exactly `text`, as in an argv that no shell reads. */
ShellWord shell_literal(Arena *arena, const char *text);
