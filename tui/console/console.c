/* State and keys. What it looks like is in frame.c. */
#include "tui/console/console.h"

#include "engine/base/clock.h"
#include "engine/base/escape.h"
#include "engine/base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { NOTICE_MS = 4000, FAILURE_NOTICE_MS = 15000, UTF8_TAIL_MASK = 0xc0, UTF8_TAIL = 0x80 };

static const char PASTE_IGNORED[] = "Pasted text never answers. Press one key at a time.";

Console *console_open(Arena *arena, Engine *engine, const Backend *backend, const Guide *guide)
{
    Console *console = ARENA_NEW(arena, Console);
    *console = (Console){.arena = arena,
                         .engine = engine,
                         .store = engine->store,
                         .backend = backend,
                         .guide = guide,
                         .slots = arena_array(arena, VIEW_COUNT, sizeof(ViewSlot)),
                         .outdated = true};
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        console->slots[i].state = arena_alloc(arena, VIEWS[i]->state_size);
    }
    return console;
}

void console_close(Console *console)
{
    console_uncover(console);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        if (VIEWS[i]->close) {
            VIEWS[i]->close(console->slots[i].state);
        }
    }
}

static void load_slot(Console *console, const View *view, ViewSlot *slot)
{
    Arena *fresh = arena_child(console->arena);
    Error error;
    if (view->load(console, slot->state, fresh, &error)) {
        arena_free(slot->loaded);
        slot->loaded = fresh;
    } else {
        arena_free(fresh);
        console_notify(console, ROLE_DANGER, "%s", error.message);
    }
}

void console_load(Console *console)
{
    console->outdated = false;
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        load_slot(console, VIEWS[i], &console->slots[i]);
    }
    if (console->covering) {
        load_slot(console, console->covering, &console->cover);
    }
}

const View *console_view(const Console *console)
{
    return console->covering ? console->covering : VIEWS[console->view];
}

void *console_state(const Console *console)
{
    return console->covering ? console->cover.state : console->slots[console->view].state;
}

void console_uncover(Console *console)
{
    if (console->covering) {
        console->covering->close(console->cover.state);
        arena_free(console->cover.loaded);
        console->covering = NULL;
        console->outdated = true;
        console_disarm(console);
    }
}

void console_cover(Console *console, const View *view, void *state)
{
    console_uncover(console);
    console->covering = view;
    console->cover = (ViewSlot){.state = state};
    console->outdated = true;
    console_disarm(console);
}

bool console_do_task(Console *console)
{
    const Task task = console->task;
    if (!task.run) {
        return false;
    }
    console->task = (Task){0};
    console->notice_until_ms = 0;
    const int64_t began_ms = clock_steady_ms();
    task.run(console, task.id, task.argument);

    /* Its notice counts from now, and what was typed meanwhile must not answer anything. */
    const int64_t took_ms = clock_steady_ms() - began_ms;
    console->steady_ms += took_ms;
    console->notice_until_ms += took_ms;
    console->outdated = true;
    console_disarm(console);
    return true;
}

bool console_work(Console *console)
{
    const View *view = console_view(console);
    return view->work && view->work(console, console_state(console));
}

size_t console_waiting(const Console *console)
{
    size_t count = 0;
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        count += VIEWS[i]->waiting ? VIEWS[i]->waiting(console->slots[i].state) : 0;
    }
    return count;
}

void console_disarm(Console *console)
{
    console->armed_ms = console->steady_ms + ARMING_MS;
}

bool console_is_arming(const Console *console)
{
    return console->subject != 0 && console->steady_ms < console->armed_ms;
}

/* Shortens a sleep so that it ends at `moment_ms`, if that is still to come. */
static int64_t wake_at(const Console *console, int64_t sleep_ms, int64_t moment_ms)
{
    const int64_t left = moment_ms - console->steady_ms;
    return left > 0 && (sleep_ms < 0 || left < sleep_ms) ? left : sleep_ms;
}

int64_t console_sleep_ms(const Console *console, const Frame *frame)
{
    const int64_t to_next_second = MS_PER_SECOND - frame->canvas.pen->wall_ms % MS_PER_SECOND;
    const int64_t sleep_ms =
        wake_at(console, frame->ticking ? to_next_second : -1, console->notice_until_ms);
    return console_is_arming(console) ? wake_at(console, sleep_ms, console->armed_ms) : sleep_ms;
}

void console_notify(Console *console, Style role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* What does not fit here would not fit on the screen either. */
    (void)vsnprintf(console->notice.message, sizeof console->notice.message, format, arguments);
    va_end(arguments);
    console->notice_role = role;
    console->notice_until_ms =
        console->steady_ms + (role == ROLE_DANGER ? FAILURE_NOTICE_MS : NOTICE_MS);
}

static void close_prompt(Console *console)
{
    arena_free(console->prompt_arena);
    console->prompt_arena = NULL;
}

void console_ask(Console *console, Prompt prompt, const char *format, ...)
{
    close_prompt(console);
    console->prompt_arena = arena_child(console->arena);
    console->prompt = prompt;
    console->question = text_new(console->prompt_arena);
    va_list arguments;
    va_start(arguments, format);
    text_addv(&console->question, format, arguments);
    va_end(arguments);
    console->prompt_subject = console->subject;
    console->prompt_stands_alone = false;
    console->typed = text_new(console->prompt_arena);
    console->typing = NULL;
}

static void accept_prompt(Console *console)
{
    /* Closed first, so that `accept` may ask again. */
    AUTO_ARENA Arena *asked = console->prompt_arena;
    (void)asked; /* held only to be freed */
    console->prompt_arena = NULL;
    console->prompt.accept(console, console_state(console), console->prompt.argument,
                           text_string(&console->typed));
}

static void report_typing(Console *console, const char *text)
{
    if (console->typing) {
        console->typing(console, console_state(console), text);
    }
}

static void edit(Console *console, uint32_t code)
{
    Text *typed = &console->typed;
    if (code == PRESS_CLEAR) {
        text_truncate(typed, 0);
    } else if (code == PRESS_BACKSPACE && typed->length > 0) {
        size_t length = typed->length - 1;
        while (length > 0 && (typed->bytes[length] & UTF8_TAIL_MASK) == UTF8_TAIL) {
            length--;
        }
        text_truncate(typed, length);
    } else if (code < PRESS_UP && !escape_is_invisible(code)) {
        if (typed->length < PROMPT_TEXT_SIZE) {
            utf8_add(typed, code);
        } else {
            console_notify(console, ROLE_DANGER, "The line is full: the rest was left out.");
        }
    }
}

static void press_in_live_prompt(Console *console, KeyPress key)
{
    const PromptKind kind = console->prompt.kind;
    const bool submits = key.code == (kind == PROMPT_KEY ? 'y' : PRESS_ENTER);
    if (key.origin == ORIGIN_PASTED && kind == PROMPT_TEXT) {
        edit(console, submits ? ' ' : key.code);
    } else if (key.origin == ORIGIN_PASTED || (submits && key.origin == ORIGIN_BURST)) {
        console_notify(console, ROLE_WARNING, "%s", PASTE_IGNORED);
    } else if (submits && kind == PROMPT_WORD && !str_equal(text_string(&console->typed), "yes")) {
        text_truncate(&console->typed, 0);
        console_notify(console, ROLE_WARNING, "Type yes in full, or press Esc.");
    } else if (submits) {
        accept_prompt(console);
    } else if (kind != PROMPT_KEY) {
        edit(console, key.code);
    } else if (key.code == 'n') {
        close_prompt(console);
    }
}

/* A prompt whose subject has gone stays open and swallows keys. If it closed, the rest of a message
 * being typed would answer the next request. */
static void press_in_prompt(Console *console, KeyPress key)
{
    const bool live = console->prompt_subject == console->subject;
    const bool dismisses = key.code == PRESS_ESCAPE || (!live && key.code == PRESS_ENTER);
    if (dismisses && key.origin != ORIGIN_PASTED) {
        close_prompt(console);
        report_typing(console, NULL);
        if (!live) {
            console_disarm(console);
        }
    } else if (live) {
        const size_t length = console->typed.length;
        press_in_live_prompt(console, key);
        if (console->prompt_arena && console->typed.length != length) {
            report_typing(console, text_string(&console->typed));
        }
    }
}

static void show_help(Console *console, void *state, int argument)
{
    (void)state;
    (void)argument;
    console->helping = true;
    console->help_scroll = (Scroll){0};
}

static void quit(Console *console, void *state, int argument)
{
    (void)state;
    (void)argument;
    console->quitting = true;
}

static const KeyBinding COMMON_BINDINGS[] = {
    {{'?'}, "?", "help", "Show these keys", BINDING_ACTS, 0, show_help, NULL},
    {{'q'}, "q", "quit", "Quit; requests go on waiting", BINDING_ACTS, 0, quit, NULL},
};

const KeyBinding *console_binding(const Console *console, size_t index)
{
    for (const KeyBinding *own = console_view(console)->bindings; own->label; own++) {
        if (index-- == 0) {
            return own;
        }
    }
    return index < COUNT_OF(COMMON_BINDINGS) ? &COMMON_BINDINGS[index] : NULL;
}

const char *console_obstacle(const Console *console, const KeyBinding *binding)
{
    if (binding_answers(binding) && console->subject == 0) {
        return "Nothing is on screen to answer.";
    }
    const void *state = console_state(console);
    return binding->obstacle ? binding->obstacle(state, binding->argument) : NULL;
}

const KeyBinding *console_binding_for(const Console *console, uint32_t code)
{
    const KeyBinding *found = NULL;
    const KeyBinding *binding = NULL;
    for (size_t i = 0; (binding = console_binding(console, i)); i++) {
        for (size_t k = 0; k < BINDING_KEYS && binding->keys[k]; k++) {
            /* Where rows share a key, one that does not work now gives way to the next. */
            if (binding->keys[k] == code && (!found || console_obstacle(console, found))) {
                found = binding;
            }
        }
    }
    return found;
}

static void press_binding(Console *console, const KeyBinding *binding)
{
    const char *obstacle = console_obstacle(console, binding);
    if (obstacle) {
        console_notify(console, ROLE_WARNING, "%s", obstacle);
    } else if (binding_answers(binding) && console_is_arming(console)) {
        console_disarm(console); /* so that a key held down never gets through */
        console_notify(console, ROLE_WARNING, "Ignored: this %s has only just appeared.",
                       console_view(console)->noun);
    } else {
        binding->act(console, console_state(console), binding->argument);
    }
}

void console_show_view(Console *console, size_t view)
{
    console_uncover(console);
    console->view = view;
    console->spots_current = false;
    console->helping = false;
    console->outdated = true; /* a view may load less while it is hidden */
    console_disarm(console);
}

/* Any key that does not scroll the help closes it. */
static void press_in_help(Console *console, uint32_t code)
{
    Scroll *scroll = &console->help_scroll;
    if (code == 'j' || code == PRESS_DOWN) {
        scroll->first++;
    } else if (code == 'k' || code == PRESS_UP) {
        scroll->first--;
    } else if (code == ' ' || code == PRESS_PAGE_DOWN) {
        scroll_turn(scroll, 1);
    } else if (code == 'b' || code == PRESS_PAGE_UP) {
        scroll_turn(scroll, -1);
    } else {
        console->helping = false;
    }
}

void console_press(Console *console, KeyPress key)
{
    if (console->task.run) {
        return; /* it is about what is on screen, which must stay */
    }
    console->spots_current = false;
    if (key.origin == ORIGIN_TYPED) {
        console->notice_until_ms = 0;
    } else {
        console_disarm(console); /* the end of a slow paste can look typed */
    }
    if (console->prompt_arena) {
        press_in_prompt(console, key);
        return;
    }
    const KeyBinding *binding = console_binding_for(console, key.code);
    const bool harmless =
        key.origin == ORIGIN_BURST && (!binding || binding->kind == BINDING_MOVES);
    if (key.origin != ORIGIN_TYPED && !harmless) {
        console_notify(console, ROLE_WARNING, "%s", PASTE_IGNORED);
    } else if (console->helping) {
        press_in_help(console, key.code);
    } else if (binding) {
        press_binding(console, binding);
    } else if (key.origin == ORIGIN_TYPED && key.code >= '1' && key.code < '1' + VIEW_COUNT) {
        console_show_view(console, key.code - '1');
    } else {
        console_disarm(console); /* these may be words that were meant for another window */
    }
}
