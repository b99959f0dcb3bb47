#include "engine/store/export.h"

#include "engine/base/escape.h"
#include "engine/base/file.h"
#include "engine/store/database.h"

#include <fcntl.h>
#include <string.h>

enum { RECORDS_PER_STEP = 32 };

const char *const EXPORT_FORMAT_NAMES[] = {"jsonl", "csv", NULL};

/* Fields of record_to_json(). New ones go at the end. */
static const char *const COLUMNS[] = {
    "id",          "time",    "command",     "tool",    "cwd",          "session",     "risk",
    "decision",    "reasons", "answered_by", "scope",   "capabilities", "backend",     "exit_code",
    "duration_ms", "outcome", "message",     "altered", "during",       "connections", NULL};

static void add_cell(Text *row, const json_t *value)
{
    Arena *arena = row->arena;
    if (json_is_null(value)) {
        return;
    }
    if (json_is_integer(value) || json_is_boolean(value)) {
        text_add(row, json_line(arena, value));
        return;
    }
    const char *cell = json_is_string(value) ? escape_visible(arena, json_as_string(arena, value))
                                             : json_line(arena, value);
    /* A spreadsheet would run such a cell as a formula. Tabs and returns are escaped already. */
    const char first = cell[strspn(cell, " ")];
    text_add(row, first && strchr("=+-@", first) ? "\"'" : "\"");
    for (; *cell; cell++) {
        if (*cell == '"') {
            text_add_char(row, '"');
        }
        text_add_char(row, *cell);
    }
    text_add_char(row, '"');
}

const char *export_header(Arena *arena, ExportFormat format)
{
    const Strings names = strings_from_array(arena, COLUMNS);
    return format == EXPORT_CSV ? str_format(arena, "%s\r\n", strings_join(arena, &names, ","))
                                : "";
}

const char *export_row(Arena *arena, ExportFormat format, const Record *record)
{
    json_auto_t *object = record_to_json(arena, record);
    if (format == EXPORT_JSONL) {
        return str_format(arena, "%s\n", json_line(arena, object));
    }
    Text row = text_new(arena);
    for (size_t i = 0; COLUMNS[i]; i++) {
        text_add(&row, i ? "," : "");
        add_cell(&row, json_object_get(object, COLUMNS[i]));
    }
    text_add(&row, "\r\n");
    return text_string(&row);
}

static bool write_text(const Export *export, const char *text, Error *error)
{
    return fd_write_all(export->draft.fd, text, strlen(text)) ||
           error_errno(error, "cannot write %s", export->path);
}

bool export_open(Store *store, Arena *arena, const HistoryFilter *filter, const char *path,
                 Export *export, Error *error)
{
    const bool csv = str_ends_with(path, ".csv");
    if (!csv && !str_ends_with(path, ".jsonl")) {
        return error_set(error, "the name must end in .jsonl or .csv");
    }
    if (file_exists(path)) {
        return error_set(error, "that file exists already: %s", path);
    }
    HistoryExtent extent;
    if (!history_extent(store, &extent, error)) {
        return false;
    }
    *export = (Export){.store = store,
                       .filter = *filter,
                       .format = csv ? EXPORT_CSV : EXPORT_JSONL,
                       .path = path,
                       .sweep = {extent.first, extent.last, false}};
    if (!draft_open(&export->draft, AT_FDCWD, str_format(arena, "%s.partial", path),
                    PRIVATE_FILE_MODE)) {
        return error_errno(error, "cannot create %s", export->draft.temporary);
    }
    if (!write_text(export, export_header(arena, export->format), error)) {
        export_close(export);
        return false;
    }
    return true;
}

bool export_step(Export *export, Error *error)
{
    AUTO_ARENA Arena *arena = arena_child(export->store->arena);
    HistoryEntries entries = {0};
    if (!history_sweep(export->store, arena, &export->filter, &export->sweep, RECORDS_PER_STEP,
                       &entries, error)) {
        return false;
    }
    for (size_t i = 0; i < entries.count; i++) {
        AUTO_ARENA Arena *scratch = arena_child(arena);
        Record record;
        if (!history_get(export->store, scratch, entries.items[i].id, &record, error) ||
            !write_text(export, export_row(scratch, export->format, &record), error)) {
            return false;
        }
        export->written++;
    }
    return !sweep_is_over(&export->sweep) || draft_publish(&export->draft, export->path, false) ||
           error_errno(error, "cannot create %s", export->path);
}

void export_close(Export *export)
{
    draft_close(&export->draft);
}
