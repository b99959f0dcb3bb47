/* A request's preview, which covers the view that it was opened from: its state and keys
 * (preview.c), applying and undoing (apply_undo.c), and its drawing (draw.c). */
#pragma once

#include "engine/store/record.h"
#include "tui/console/console.h"
#include "tui/console/preview/reader.h"

typedef enum { STAGE_WAITING, STAGE_READY, STAGE_EMPTY } PreviewStage;

typedef struct {
    Arena *arena; /* holds this */
    Console *console;
    Record record; /* as of the last load */
    PreviewStage stage;
    int64_t opened_ms; /* on the wall clock */
    int hold;          /* keeps a waiting request from expiring; or -1 */
    StoredPreview preview;
    Reader reader;
    bool can_apply;
    Error why_not_apply;
    bool can_undo;
    Error why_not_undo;
    Error problem; /* why it is empty, or why the last apply or undo failed; or "" */
    bool naming;   /* the open question is about the protected names */
    Scroll names_scroll;
} PreviewView;

extern const View PREVIEW_VIEW;

/* Shows the request's stored preview, after asking for one if the request waits. */
void preview_view_open(Console *console, int64_t id);

/* Shows why something could not be done about the request, above its preview if it has one. */
void preview_view_report(Console *console, int64_t id, const Error *problem);

/* apply_undo.c */
void preview_view_ask_to_apply(Console *console, void *state, int argument);
Strings preview_view_protected_names(Arena *arena, const PreviewView *shown);

/* Asks about the request on screen, in any view. */
void preview_view_ask_to_undo(Console *console, void *state, int argument);

/* draw.c */
void preview_view_draw(void *state, Frame *frame, Rect area);
