#include "engine/admin/gc.h"
#include "engine/base/quantity.h"
#include "tui/cli/commands.h"
#include "tui/cli/output.h"

#include <inttypes.h>

enum { BYTES_PER_KB = 1024 };

static const struct {
    const char *label;
    const char *why_kept;
} KINDS[SPACE_KINDS] = {
    [SPACE_CACHES] = {"workspaces' caches", "in use: see `bailiff ps`"},
    [SPACE_TMP] = {"sessions' /tmp and tickets", "`bailiff session end ID` removes one's"},
    [SPACE_SCRATCH] = {"runs' scratch files", "in use, or set aside for a week"},
    [SPACE_PREVIEWS] = {"previews", "recent; delete previews/ID to give up one"},
    [SPACE_SAVED] = {"saved versions", "recent; delete saved/ID to give up its undo"},
};

static const char *size_text(Arena *arena, int64_t bytes)
{
    return bytes < BYTES_PER_MB
               ? str_format(arena, "%" PRId64 " KB", (bytes + BYTES_PER_KB - 1) / BYTES_PER_KB)
               : str_format(arena, "%.1f MB", (double)bytes / BYTES_PER_MB);
}

static int64_t total_freed(const Collected *collected)
{
    int64_t total = 0;
    for (size_t kind = 0; kind < SPACE_KINDS; kind++) {
        total += collected->freed_bytes[kind];
    }
    return total;
}

static json_t *sizes_to_json(Arena *arena, const int64_t *bytes)
{
    json_t *sizes = json_new_object(arena);
    for (size_t kind = 0; kind < SPACE_KINDS; kind++) {
        json_put_number(arena, sizes, SPACE_NAMES[kind], bytes[kind]);
    }
    return sizes;
}

static void report_json(Arena *arena, const Collected *collected)
{
    json_t *report = json_new_object(arena);
    json_put_number(arena, report, "freed_bytes", total_freed(collected));
    json_put(arena, report, "freed", sizes_to_json(arena, collected->freed_bytes));
    json_put_number(arena, report, "outputs", collected->outputs);
    json_put(arena, report, "kept", sizes_to_json(arena, collected->kept_bytes));
    json_put_number(arena, report, "history_bytes", collected->history_bytes);
    print_json(arena, report);
}

static void report_freed(Arena *arena, const Collected *collected)
{
    const int64_t total = total_freed(collected);
    if (total) {
        print_line(arena, "Freed %s:", size_text(arena, total));
    }
    for (size_t kind = 0; kind < SPACE_KINDS; kind++) {
        if (collected->freed_bytes[kind]) {
            print_line(arena, "%10s  %s", size_text(arena, collected->freed_bytes[kind]),
                       KINDS[kind].label);
        }
    }
    if (collected->outputs) {
        print_line(arena, "Removed the old output of %" PRId64 " run%s.", collected->outputs,
                   collected->outputs == 1 ? "" : "s");
    } else if (!total) {
        print_line(arena, "There was nothing to free.");
    }
}

static void report_kept(Arena *arena, const Host *host, const Collected *collected)
{
    print_line(arena, "Kept in %s:", host->state_directory);
    for (size_t kind = 0; kind < SPACE_KINDS; kind++) {
        if (collected->kept_bytes[kind]) {
            print_line(arena, "%10s  %s (%s)", size_text(arena, collected->kept_bytes[kind]),
                       KINDS[kind].label, KINDS[kind].why_kept);
        }
    }
    print_line(arena, "%10s  the history (`bailiff audit prune --before 90d` makes room in it)",
               size_text(arena, collected->history_bytes));
}

static int gc(Cli *cli)
{
    Collected collected;
    const bool complete = gc_collect(cli->engine, cli->arena, &collected, &cli->error);
    if (cli_has(cli, "--json")) {
        report_json(cli->arena, &collected);
    } else {
        report_freed(cli->arena, &collected);
        if (collected.history_bytes) {
            report_kept(cli->arena, &cli->engine->host, &collected);
        }
    }
    return complete ? STATUS_OK : cli_fail(cli);
}

const Command GC_COMMAND = {
    .name = "gc",
    .summary = "Remove idle caches and old output; works on a full disk",
    .options = JSON_ONLY_OPTIONS,
    .examples = "bailiff gc",
    .run = gc,
};
