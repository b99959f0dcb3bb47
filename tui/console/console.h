/* The console's state, apart from any terminal:
 *
 *   console_open -> { console_load | console_draw | console_press } ... -> console_close
 *
 * It lives in the arena that it was opened in. A view is one file that defines a View, and a row
 * in views.c. */
#pragma once

#include "engine/pipeline/engine.h"
#include "tui/console/pane.h"
#include "tui/console/terminal/key.h"

enum { ARMING_MS = 500, BINDING_KEYS = 3, PROMPT_TEXT_SIZE = 512 };

typedef struct Console Console;
typedef struct TypedRun TypedRun;

typedef enum {
    BINDING_MOVES,          /* harmless, so it also works in a burst of keys */
    BINDING_ACTS,           /* it works only when typed */
    BINDING_ANSWERS,        /* and only once its subject has been on screen for ARMING_MS */
    BINDING_ANSWERS_RARELY, /* the same, but the footer leaves it out while it does not work */
} BindingKind;

/* A row of a key table, which also makes the footer and the help. `state` is the view's. */
typedef struct {
    uint32_t keys[BINDING_KEYS];
    const char *label; /* how the keys are written */
    const char *hint;  /* for the footer, or NULL */
    const char *help;
    BindingKind kind;
    int argument;
    void (*act)(Console *console, void *state, int argument);
    /* Why it does not work now, or NULL. The function may be NULL too. */
    const char *(*obstacle)(const void *state, int argument);
} KeyBinding;

static inline bool binding_answers(const KeyBinding *binding)
{
    return binding->kind >= BINDING_ANSWERS;
}

/* A canvas, and what the view that drew on it has to report. */
typedef struct {
    Canvas canvas;
    int64_t subject; /* what an answer would be about: a request's id, below 0 for anything else, or
                        0. Another number disarms the keys */
    bool ticking;    /* it shows a time that changes each second */
} Frame;

typedef struct {
    const char *name;
    const char *noun;           /* what its subjects are: "request" */
    const char *waiting_noun;   /* follows the count on its tab, or NULL */
    const char *when_gone;      /* replaces a question whose subject has left the screen */
    size_t state_size;          /* its state starts zeroed */
    const KeyBinding *bindings; /* ends with a zeroed one */
    /* Reads the store into `arena`, which replaces that of the last load if it succeeds. On
     * failure it must leave the state as it was. */
    bool (*load)(Console *console, void *state, Arena *arena, Error *error);
    void (*draw)(void *state, Frame *frame, Rect area);
    /* How many things wait for the owner, for its tab and the window's title. May be NULL. */
    size_t (*waiting)(const void *state);
    /* Does a few milliseconds of a long job, while the view is showing. False when there was
     * nothing to do. May be NULL. */
    bool (*work)(Console *console, void *state);
    /* True while Up and Down move something other than the selected row. May be NULL. */
    bool (*holds_selection)(const void *state);
    /* Undoes what it has left half done outside the arena. May be NULL. */
    void (*close)(void *state);
} View;

extern const View *const VIEWS[];
extern const size_t VIEW_COUNT;

typedef enum {
    PROMPT_KEY,  /* y confirms */
    PROMPT_WORD, /* yes and Enter confirm */
    PROMPT_TEXT, /* any text, and Enter */
} PromptKind;

/* A question on the status line, about the subject that was on screen when it was asked. */
typedef struct {
    PromptKind kind;
    Style role;
    int argument;
    void (*accept)(Console *console, void *state, int argument, const char *text);
} Prompt;

/* Told a prompt's text whenever it changes, and NULL if the owner backs out. */
typedef void (*TypingListener)(Console *console, void *state, const char *text);

/* Lets the demo talk the owner through it. */
typedef struct {
    const char *label; /* for the header */
    void *context;
    const char *(*advise)(void *context, Arena *arena, const View *view, int64_t subject);
} Guide;

typedef struct {
    void *state;
    Arena *loaded;
} ViewSlot;

/* The request of the latest command that was typed here. */
typedef struct {
    int64_t id; /* or 0 */
    bool shown;
} Followed;

/* A job that cannot be done in slices. It starts once a frame has shown the notice about it. */
typedef struct {
    void (*run)(Console *console, int64_t id, int argument); /* NULL for none */
    int64_t id;
    int argument;
} Task;

struct Console {
    Arena *arena;
    Engine *engine;
    Store *store;
    const Backend *backend; /* NULL when there is no sandbox */
    const Guide *guide;     /* or NULL */
    int64_t steady_ms;      /* the caller keeps this current */

    ViewSlot *slots;
    size_t view;
    const View *covering; /* shown in place of that view, or NULL */
    ViewSlot cover;
    Task task;
    bool helping;
    Scroll help_scroll;

    Spots spots;        /* of the last frame */
    bool spots_current; /* nothing can have moved the selection since */
    Wheel wheel;

    int64_t subject; /* of the last frame */
    int64_t armed_ms;

    Arena *prompt_arena; /* NULL unless a prompt is open */
    Prompt prompt;
    Text question;
    int64_t prompt_subject;
    bool prompt_stands_alone; /* it is about no subject, and outlasts a change of subject */
    Text typed;
    TypingListener typing; /* or NULL */

    TypedRun *launches; /* see launcher.h */
    Followed followed;

    Error notice;
    Style notice_role;
    int64_t notice_until_ms;

    /* For the caller to act on. */
    bool outdated; /* it needs console_load() */
    bool ringing;
    bool quitting;
};

/* Borrows the engine, which must have its store open. */
Console *console_open(Arena *arena, Engine *engine, const Backend *backend, const Guide *guide);

/* Abandons the views' unfinished jobs. */
void console_close(Console *console);

/* Reads every view's data again. A failure becomes a notice, and the old data stays. */
void console_load(Console *console);

/* Does a slice of the current view's long job. False when there is none, and the caller may sleep.
 */
bool console_work(Console *console);

Frame console_draw(Console *console, const Pen *pen, int width, int height);
void console_press(Console *console, KeyPress key);

/* How long the frame stays true if nothing happens, or -1 for ever. */
int64_t console_sleep_ms(const Console *console, const Frame *frame);

size_t console_waiting(const Console *console);

void console_show_view(Console *console, size_t view);

/* Shows a view that has no tab, until console_uncover() or another view calls its `close`. */
void console_cover(Console *console, const View *view, void *state);
void console_uncover(Console *console);

/* The view on screen, and its state. */
const View *console_view(const Console *console);
void *console_state(const Console *console);

/* Call it after painting a frame. False when there was no task. */
bool console_do_task(Console *console);

/* Starts the arming delay again, for when the screen has been out of sight. */
void console_disarm(Console *console);

/* For views. A notice shows on the status line for a few seconds.  */
void console_notify(Console *console, Style role, const char *format, ...) PRINTF_LIKE(3, 4);
void console_ask(Console *console, Prompt prompt, const char *format, ...) PRINTF_LIKE(3, 4);

/* For the drawing: the keys of the current view and then of all views, or NULL past the last. */
const KeyBinding *console_binding(const Console *console, size_t index);
const KeyBinding *console_binding_for(const Console *console, uint32_t code);
const char *console_obstacle(const Console *console, const KeyBinding *binding);
bool console_is_arming(const Console *console);
