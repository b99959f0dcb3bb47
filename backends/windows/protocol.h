/* What Bailiff tells its Windows helper. A request is a list of UTF-8 fields, each a tag letter, a
 * value and a NUL. It travels in hexadecimal, in the variables BAILIFF_REQUEST_0, _1, ...: no other
 * user can list those, and nothing on the way requotes or recodes them. */
#pragma once

#define REQUEST_VARIABLE "BAILIFF_REQUEST_"

enum { REQUEST_PIECE_DIGITS = 16000 };

typedef enum {
    FIELD_ACTION = 'a',
    FIELD_RUN = 'r', /* a name for the run */
    FIELD_PROGRAM = 'x',
    FIELD_COMMAND_LINE = 'c',
    FIELD_DIRECTORY = 'd',
    FIELD_VARIABLE = 'e',        /* NAME=value; repeats */
    FIELD_USUAL_VARIABLES = 'u', /* present when Windows' own PATH and its like are wanted */
    FIELD_WRITABLE = 'w',        /* a path; repeats */
    FIELD_PROTECTED = 'p',       /* a path inside a writable one; repeats */
    FIELD_MEMORY_MB = 'm',       /* this and the next two: 0 is no limit */
    FIELD_PROCESSES = 'n',
    FIELD_DEADLINE_MS = 't',
} FieldTag;

#define ACTION_CHECK "check" /* can a job and a token be made, and the paths be labelled? */
#define ACTION_RUN "run"
/* Ends FIELD_RUN, if given, puts back the labels of ended runs, and prints their paths. */
#define ACTION_RESTORE "restore"
