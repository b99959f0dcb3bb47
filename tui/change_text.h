/* A preview in words, as typed lines that the command line and the console colour in their own
 * ways. Each function appends to `lines`. The text is in the arena, and is ALREADY escaped. */
#pragma once

#include "engine/changes/preview_store.h"

typedef enum {
    SHOWN_PLAIN,   /* output, and a diff's context */
    SHOWN_HEADING, /* totals, and the start of a file's diff */
    SHOWN_HUNK,
    SHOWN_ADDED, /* a line, or a file in the list */
    SHOWN_REMOVED,
    SHOWN_MODIFIED,
    SHOWN_REMARK,  /* binary files, modes, links, .git */
    SHOWN_WARNING, /* notes, protected names, conflicts */
} ShownKind;

typedef struct {
    ShownKind kind;
    const char *text;     /* one line, with tabs expanded */
    const Change *change; /* the one that it is about, or NULL */
} ShownLine;

typedef VECTOR(ShownLine) ShownLines;

/* "1 added, 2 modified, 1 deleted, +10 -3", or "No changes". The details of .git do not count. */
const char *change_text_totals(Arena *arena, const ChangeSet *set);

/* A line a change, and one for all the details of .git. Reads no file. */
void change_text_list(Arena *arena, const ChangeSet *set, ShownLines *lines);

/* The exit status, the notes, the totals and the list. Reads no file. */
void change_text_summary(Arena *arena, const StoredPreview *preview, ShownLines *lines);

/* Each stream that is not empty, under a heading: at most its last `most_lines` lines. */
void change_text_output(Arena *arena, const StoredPreview *preview, size_t most_lines,
                        ShownLines *lines);

/* One change's heading and diff, or what stands for it. It reads the two files, so call it only for
 * what is about to be shown. Appends nothing for a detail of .git. */
void change_text_diff(Arena *arena, const ChangeSet *set, const Change *change, ShownLines *lines);
