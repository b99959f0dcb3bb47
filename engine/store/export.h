/* The history as JSON lines or CSV: row by row, or into a new file a little at a time. */
#pragma once

#include "engine/base/draft.h"
#include "engine/store/history.h"

typedef enum { EXPORT_JSONL, EXPORT_CSV } ExportFormat;

extern const char *const EXPORT_FORMAT_NAMES[];

/* Each includes its line ending. JSON lines have an empty header. */
const char *export_header(Arena *arena, ExportFormat format);
const char *export_row(Arena *arena, ExportFormat format, const Record *record);

/* export_open -> export_step ... until the sweep is over -> export_close
 *
 * The file gets its name only once it is whole, so that a part is never taken for all of it. */
typedef struct {
    Store *store;
    HistoryFilter filter;
    ExportFormat format;
    const char *path;
    Draft draft;
    Sweep sweep;
    int64_t written; /* requests */
} Export;

/* The path's ending chooses the format. It borrows the path and the filter's strings, replaces no
 * file, and leaves nothing to close if it fails. */
bool export_open(Store *store, Arena *arena, const HistoryFilter *filter, const char *path,
                 Export *export, Error *error) MUST_CHECK;
bool export_step(Export *export, Error *error) MUST_CHECK;

/* Removes the file, unless it is whole. */
void export_close(Export *export);
