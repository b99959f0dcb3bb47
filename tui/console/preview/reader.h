/* A preview as one long document: its summary and output, then each change's diff. A part is read
 * only when it comes on screen, so a frame costs the same for one file as for thousands. */
#pragma once

#include "tui/change_text.h"
#include "tui/console/terminal/canvas.h"

typedef struct ReaderPart ReaderPart;

/* Part 0 is the summary, and part N the Nth of `files`. */
typedef struct {
    int part;
    int row;
} ReaderPlace;

typedef struct {
    Arena *arena;
    const StoredPreview *preview;
    VECTOR(const Change *) files; /* those with a diff of their own */

    ReaderPlace top;
    int pending_rows; /* to scroll by at the next frame, which knows the width */
    int page;         /* rows on screen */
    bool cuts;        /* long lines are cut, and not wrapped */
    int column;       /* the first on screen, while they are */

    ReaderPart *parts; /* the few that are laid out, the latest first */
    int wrap_width;    /* that they were laid out for */
} Reader;

/* It lives in the arena, and borrows the preview. */
Reader reader_open(Arena *arena, const StoredPreview *preview);

void reader_scroll(Reader *reader, int rows);

/* Puts the start of the next or previous part at the top. */
void reader_skip(Reader *reader, int direction);

/* Goes to the start, or with a positive direction to the end. */
void reader_jump(Reader *reader, int direction);

/* Fills `area`, and says on the lower border of `box` where that is in the whole. */
void reader_draw(Reader *reader, Canvas *canvas, Rect box, Rect area);
