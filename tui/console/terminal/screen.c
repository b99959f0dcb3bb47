#include "tui/console/terminal/screen.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "tui/console/terminal/mouse_report.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25,
    BURST_GAP_MS = 8,      /* keys closer together than this were not typed */
    PASTE_LAPSE_MS = 2000, /* in case the end of a paste is lost */
    PASTE_START = KEY_MAX + 1000,
    PASTE_END,
    MOUSE_DECIMAL,
    MOUSE_BYTES,
    RICH_COLOURS = 256,
    SELECTED_BACKGROUND = 237,
    SELECTED_TEXT = 255,
    BADGE_TEXT = 16,
    SEQUENCE_SIZE = 256,
};

typedef enum { LOOK_NORMAL, LOOK_BADGE, LOOK_SELECTED } Look;

/* The rich colours are mid-tones, which read on dark and light backgrounds alike. */
static const struct {
    short rich;
    short basic;
} COLOURS[ROLE_COUNT] = {
    [ROLE_PLAIN] = {-1, -1},
    [ROLE_QUIET] = {245, -1},
    [ROLE_BORDER] = {242, -1},
    [ROLE_ACCENT] = {32, COLOR_CYAN},
    [ROLE_GOOD] = {35, COLOR_GREEN},
    [ROLE_WARNING] = {172, COLOR_YELLOW},
    [ROLE_STRANGE] = {135, COLOR_MAGENTA},
    [ROLE_DANGER] = {203, COLOR_RED},
};

struct Screen {
    SCREEN *curses;
    bool ascii;
    bool coloured;
    bool rich;
    bool titled;
    size_t announced;
    int64_t pasting_until_ms;
    MouseReport report;
    bool cut_short; /* the last batch was full, so the next goes on with it */
};

/* Prepared beforehand, because a signal handler cannot call ncurses. */
static struct {
    bool ready; /* the console has the screen */
    struct termios modes;
    char sequence[SEQUENCE_SIZE];
} rescue;

/* Marks around a paste; the mouse's buttons and wheel; and those in decimal. */
static const char REPORTS_ON[] = "\033[?2004h\033[?1000h\033[?1006h";
static const char REPORTS_OFF[] = "\033[?1000l\033[?1006l\033[?2004l";
static const char SAVE_TITLE[] = "\033[22;2t";
static const char RESTORE_TITLE[] = "\033]2;\a\033[23;2t";

static void send_sequence(const char *sequence)
{
    /* A terminal that has gone is noticed when reading. */
    (void)!fd_write_all(STDOUT_FILENO, sequence, strlen(sequence));
}

static const char *capability(const char *name)
{
    const char *value = tigetstr(name);
    return value && (intptr_t)value != -1 ? value : "";
}

static short pair_for(Style role, Look look)
{
    return (short)(1 + look * ROLE_COUNT + role);
}

static void set_up_colours(Screen *screen, const Strings *environment)
{
    const char *refused = environment_get(environment, "NO_COLOR");
    screen->coloured =
        !(refused && *refused) && has_colors() && start_color() == OK && use_default_colors() == OK;
    screen->rich = screen->coloured && COLORS == RICH_COLOURS;
    for (Style role = 0; screen->coloured && role < ROLE_COUNT; role++) {
        const short rich = COLOURS[role].rich;
        if (!screen->rich) {
            init_pair(pair_for(role, LOOK_NORMAL), COLOURS[role].basic, -1);
            continue;
        }
        init_pair(pair_for(role, LOOK_NORMAL), rich, -1);
        init_pair(pair_for(role, LOOK_BADGE), BADGE_TEXT, rich);
        init_pair(pair_for(role, LOOK_SELECTED), (short)(rich < 0 ? SELECTED_TEXT : rich),
                  SELECTED_BACKGROUND);
    }
}

static void apply_style(const Screen *screen, Style style)
{
    Style role = style & STYLE_ROLE_MASK;
    attr_t attributes = style & STYLE_BOLD ? A_BOLD : A_NORMAL;
    attributes |= style & STYLE_UNDERLINED ? A_UNDERLINE : A_NORMAL;
    Look look = LOOK_NORMAL;
    if (style & STYLE_BADGE) {
        look = screen->rich && role != ROLE_PLAIN ? LOOK_BADGE : LOOK_NORMAL;
        attributes |= look == LOOK_BADGE ? A_NORMAL : A_REVERSE;
    } else if (style & STYLE_SELECTED) {
        look = screen->rich ? LOOK_SELECTED : LOOK_NORMAL;
        role = screen->rich ? role : ROLE_PLAIN;
        attributes |= screen->rich ? A_NORMAL : A_REVERSE;
    } else if (!screen->rich && (role == ROLE_QUIET || role == ROLE_BORDER)) {
        attributes |= A_DIM;
    }
    attr_set(attributes, (short)(screen->coloured ? pair_for(role, look) : 0), NULL);
}

static void take_screen(Screen *screen)
{
    send_sequence(REPORTS_ON);
    send_sequence(screen->titled ? SAVE_TITLE : "");
    screen->announced = SIZE_MAX;
    screen->report.form = REPORT_NONE;
    flushinp();
    rescue.ready = true;
}

void screen_release(Screen *screen)
{
    if (!rescue.ready) {
        return;
    }
    rescue.ready = false;
    send_sequence(REPORTS_OFF);
    flushinp(); /* or the rest of a paste would reach the shell */
    endwin();
    send_sequence(screen->titled ? RESTORE_TITLE : "");
}

bool screen_check(Error *error)
{
    return (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) ||
           error_set(error, "the console needs a terminal; without one, use `bailiff pending`, "
                            "`bailiff approve` and `bailiff deny`");
}

Screen *screen_open(Arena *arena, const Strings *environment, Error *error)
{
    if (!screen_check(error)) {
        return NULL;
    }
    if (tcgetattr(STDIN_FILENO, &rescue.modes) != 0) {
        error_errno(error, "cannot read the terminal's settings");
        return NULL;
    }
    Screen *screen = ARENA_NEW(arena, Screen);
    screen->ascii = !setlocale(LC_CTYPE, "") || !str_equal(nl_langinfo(CODESET), "UTF-8");
    const char *type = environment_get(environment, "TERM");
    screen->curses = type && *type ? newterm(type, stdout, stdin) : NULL;
    if (!screen->curses || !*capability("cup")) {
        if (screen->curses) {
            endwin();
            delscreen(screen->curses);
        }
        error_set(error, "cannot draw on a terminal of type '%s'; set TERM, say to xterm-256color",
                  type ? type : "");
        return NULL;
    }
    screen->titled = tigetflag("XT") > 0 || *capability("tsl") || str_starts_with(type, "screen");
    /* A sequence too long for the buffer is cut, which costs only tidiness after a crash. */
    (void)snprintf(rescue.sequence, sizeof rescue.sequence, "%s%s%s%s%s%s", REPORTS_OFF,
                   screen->titled ? RESTORE_TITLE : "", capability("sgr0"), capability("rmkx"),
                   capability("cnorm"), capability("rmcup"));

    /* What a terminal cannot do of these, the console does without. */
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    typeahead(-1);
    timeout(BURST_GAP_MS);
    set_escdelay(ESCAPE_DELAY_MS);
    define_key("\033[200~", PASTE_START);
    define_key("\033[201~", PASTE_END);
    /* ncurses knows only the form that terminfo names, which is often not the one that comes. */
    define_key(NULL, KEY_MOUSE);
    define_key("\033[<", MOUSE_DECIMAL);
    define_key("\033[M", MOUSE_BYTES);
    set_up_colours(screen, environment);
    take_screen(screen);
    return screen;
}

void screen_close(Screen *screen)
{
    screen_release(screen);
    delscreen(screen->curses);
}

void screen_rescue(void)
{
    if (rescue.ready) {
        send_sequence(rescue.sequence);
        tcsetattr(STDIN_FILENO, TCSAFLUSH, &rescue.modes);
    }
}

void screen_reset(Screen *screen)
{
    if (!rescue.ready) {
        refresh();
        take_screen(screen);
    }
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
        resize_term(size.ws_row, size.ws_col);
    }
    reset_prog_mode();
    clearok(curscr, true);
}

bool screen_is_ascii(const Screen *screen)
{
    return screen->ascii;
}

Rect screen_area(const Screen *screen)
{
    (void)screen;
    return (Rect){0, 0, COLS, LINES};
}

void screen_paint(Screen *screen, const Canvas *canvas)
{
    erase();
    const Cell *cell = canvas->cells;
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++, cell++) {
            if (cell->width > 0 && (cell->character != ' ' || cell->style != ROLE_PLAIN)) {
                const wchar_t character = (wchar_t)cell->character;
                apply_style(screen, cell->style);
                mvaddnwstr(y, x, &character, 1);
            }
        }
    }
    refresh();
}

void screen_announce(Screen *screen, size_t waiting, bool ring)
{
    if (screen->titled && waiting != screen->announced) {
        char title[SEQUENCE_SIZE];
        (void)snprintf(title, sizeof title, "\033]2;(%zu) bailiff\a", waiting); /* it fits */
        send_sequence(waiting > 0 ? title : "\033]2;bailiff\a");
        screen->announced = waiting;
    }
    if (ring) {
        beep();
    }
}

static uint32_t function_key(wint_t key)
{
    static const struct {
        wint_t key;
        uint32_t code;
    } CODES[] = {
        {KEY_UP, PRESS_UP},           {KEY_DOWN, PRESS_DOWN},           {KEY_PPAGE, PRESS_PAGE_UP},
        {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_HOME, PRESS_HOME},           {KEY_END, PRESS_END},
        {KEY_ENTER, PRESS_ENTER},     {KEY_BACKSPACE, PRESS_BACKSPACE}, {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},
    };
    for (size_t i = 0; i < COUNT_OF(CODES); i++) {
        if (CODES[i].key == key) {
            return CODES[i].code;
        }
    }
    return PRESS_OTHER;
}

static uint32_t character_key(wint_t character)
{
    if (character == '\r') {
        return PRESS_ENTER;
    }
    return character == '\b' ? PRESS_BACKSPACE : (uint32_t)character;
}

/* Reads a key, or a piece of a mouse report, for which `input` stays PRESS_NOTHING until the last.
 * False when nothing has come. */
static bool read_input(Screen *screen, Input *input)
{
    *input = (Input){0};
    wint_t key = 0;
    const bool reporting = screen->report.form != REPORT_NONE;
    const int kind = reporting ? getch() : get_wch(&key);
    if (kind == ERR) {
        return false;
    }
    const bool special = !reporting && kind == KEY_CODE_YES;
    const int64_t now_ms = clock_steady_ms();
    const bool pasted = now_ms < screen->pasting_until_ms || (special && key == PASTE_START);
    const bool ends_paste = special && key == PASTE_END;
    screen->pasting_until_ms = pasted && !ends_paste ? now_ms + PASTE_LAPSE_MS : 0;
    if (reporting) {
        mouse_report_add(&screen->report, kind == KEY_BACKSPACE ? PRESS_BACKSPACE : kind, input);
    } else if (special && !pasted && (key == MOUSE_DECIMAL || key == MOUSE_BYTES)) {
        screen->report = (MouseReport){.form = key == MOUSE_BYTES ? REPORT_BYTES : REPORT_DECIMAL};
    } else {
        input->key.code = special ? function_key(key) : character_key(key);
    }
    input->key.origin = pasted ? ORIGIN_PASTED : ORIGIN_TYPED;
    return true;
}

bool screen_read(Screen *screen, Input inputs[KEY_BATCH], size_t *count)
{
    *count = 0;
    while (*count < KEY_BATCH && read_input(screen, &inputs[*count])) {
        *count += inputs[*count].key.code != PRESS_NOTHING;
    }
    for (size_t i = 0; i < *count && (*count > 1 || screen->cut_short); i++) {
        KeyPress *key = &inputs[i].key;
        key->origin = key->origin == ORIGIN_TYPED ? ORIGIN_BURST : key->origin;
    }
    screen->cut_short = *count == KEY_BATCH;

    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) <= 0; /* with no events asked for, only a hang-up is reported */
}
