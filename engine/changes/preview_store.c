#include "engine/changes/preview_store.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/changes/preview_manifest.h"
#include "engine/changes/scan.h"
#include "engine/store/database.h"
#include "engine/store/retention_clock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    MANIFEST_LIMIT = 1024 * BYTES_PER_MB,
    FIRST_LINE_LIMIT = 128,
    SECONDS_PER_DAY = 24 * 60 * 60,
    TICK_POLL_NS = 250000,
    TICK_POLLS = 200,
};

typedef struct {
    int64_t id;
    int64_t time_ms;
    int64_t bytes; /* 0 until it is sealed */
} Kept;

static const char *previews_directory(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "previews");
}

const char *preview_store_directory(Arena *arena, const Host *host, int64_t id)
{
    return str_format(arena, "%s/%" PRId64, previews_directory(arena, host), id);
}

static const char *manifest_in(Arena *arena, const char *directory)
{
    return path_join(arena, directory, "manifest");
}

static StoredPreview empty_preview(Arena *arena, const Host *host, int64_t id)
{
    const char *directory = preview_store_directory(arena, host, id);
    return (StoredPreview){.id = id,
                           .directory = directory,
                           .work = path_join(arena, directory, "work"),
                           .out = text_new(arena),
                           .err = text_new(arena),
                           .set.files = path_join(arena, directory, "upper")};
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    (void)clock_gettime(clock, &now); /* these clocks always exist */
    return ((int64_t)now.tv_sec * NS_PER_SECOND) + now.tv_nsec;
}

/* Files are stamped by a clock that lags by a tick or so. Once it has passed `moment`, whatever
 * changes is stamped later than that. */
static void await_file_clock(int64_t moment)
{
    for (int i = 0; i < TICK_POLLS && read_clock(CLOCK_REALTIME_COARSE) <= moment; i++) {
        (void)nanosleep(&(struct timespec){.tv_nsec = TICK_POLL_NS}, NULL); /* may wake early */
    }
}

int64_t preview_store_past_moment(void)
{
    const int64_t moment = read_clock(CLOCK_REALTIME);
    await_file_clock(moment);
    return moment;
}

bool preview_store_begin(Arena *arena, const Host *host, int64_t id, const char *workspace,
                         StoredPreview *preview, Error *error)
{
    *preview = empty_preview(arena, host, id);
    preview->set.workspace = workspace;
    preview->began_ns = read_clock(CLOCK_REALTIME);
    if (!preview_store_remove(arena, host, id, error) ||
        !directory_make(arena, preview->work, error) ||
        !directory_make(arena, preview->set.files, error)) {
        return false;
    }
    await_file_clock(preview->began_ns);
    struct stat status;
    if (stat(workspace, &status) != 0) {
        return error_errno(error, "cannot preview in %s", workspace);
    }
    return chmod(preview->set.files, status.st_mode & NODE_MODE_BITS) == 0 ||
           error_errno(error, "cannot set the mode of %s", preview->set.files);
}

static void keep_end(Arena *arena, Text *stream, bool *cut)
{
    if (stream->length > PREVIEW_OUTPUT_LIMIT) {
        Text end = text_new(arena);
        text_add_bytes(&end, stream->bytes + stream->length - PREVIEW_OUTPUT_LIMIT,
                       PREVIEW_OUTPUT_LIMIT);
        *stream = end;
        *cut = true;
    }
}

bool preview_store_seal(Arena *arena, const Places *places, StoredPreview *preview, Error *error)
{
    AUTO_KEY Key key = {0};
    if (!store_load_key(arena, places->host, &key, error) ||
        !scan_overlay(arena, places, preview->set.files, preview->began_ns, &preview->set, error) ||
        !tree_remove(preview->work, error)) {
        return false;
    }
    keep_end(arena, &preview->out, &preview->output_cut);
    keep_end(arena, &preview->err, &preview->output_cut);
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const Text manifest = preview_manifest_encode(scratch, &key, preview);
    if (!file_replace(scratch, manifest_in(scratch, preview->directory), &manifest, error)) {
        return false;
    }
    Error untidy;
    if (!preview_store_prune(scratch, places->host, preview->id, &untidy)) {
        strings_push(arena, &preview->notes, str_copy(arena, untidy.message));
    }
    return true;
}

bool preview_store_exists(Arena *arena, const Host *host, int64_t id)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    return file_exists(manifest_in(scratch, preview_store_directory(scratch, host, id)));
}

bool preview_store_load(Arena *arena, const Host *host, int64_t id, StoredPreview *preview,
                        Error *error)
{
    *preview = empty_preview(arena, host, id);
    if (!preview_store_exists(arena, host, id)) {
        return file_exists(preview->directory)
                   ? error_set(error, "preview %" PRId64 " has not finished", id)
                   : error_set(error, "request %" PRId64 " has no preview, or it is no longer kept",
                               id);
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text manifest = text_new(scratch);
    AUTO_KEY Key key = {0};
    return file_read(manifest_in(scratch, preview->directory), MANIFEST_LIMIT, &manifest, error) &&
           store_load_key(scratch, host, &key, error) &&
           preview_manifest_decode(arena, &key, &manifest, preview, error);
}

bool preview_store_remove(Arena *arena, const Host *host, int64_t id, Error *error)
{
    /* The manifest goes first, so that half a preview is never loaded. */
    const char *directory = preview_store_directory(arena, host, id);
    return tree_remove(manifest_in(arena, directory), error) && tree_remove(directory, error);
}

static bool describe_kept(Arena *arena, const Host *host, const char *name, Kept *kept)
{
    struct stat status;
    if (!str_to_number(name, &kept->id)) {
        return false;
    }
    const char *directory = preview_store_directory(arena, host, kept->id);
    if (lstat(directory, &status) != 0) {
        return false;
    }
    kept->time_ms = ((int64_t)status.st_mtim.tv_sec * MS_PER_SECOND) +
                    (status.st_mtim.tv_nsec / (NS_PER_SECOND / MS_PER_SECOND));
    char start[FIRST_LINE_LIMIT] = {0};
    AUTO_CLOSE int manifest = open(manifest_in(arena, directory), O_RDONLY | O_CLOEXEC);
    const bool is_sealed = manifest >= 0 && read(manifest, start, sizeof start - 1) > 0;
    kept->bytes = is_sealed ? preview_manifest_claimed_bytes(arena, start) : 0;
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const Kept *first = left;
    const Kept *second = right;
    if (first->time_ms != second->time_ms) {
        return first->time_ms > second->time_ms ? -1 : 1;
    }
    return (first->id < second->id) - (first->id > second->id);
}

bool preview_store_prune(Arena *arena, const Host *host, int64_t spared, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Strings names = {0};
    if (!directory_list(scratch, previews_directory(scratch, host), &names, error)) {
        return false;
    }
    Kept *kept = arena_array(scratch, names.count + 1, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++) {
        count += describe_kept(scratch, host, names.items[i], &kept[count]);
    }
    qsort(kept, count, sizeof *kept, newest_first);
    const int64_t oldest_ms = retention_clock_ms(scratch, host) -
                              ((int64_t)PREVIEW_DAYS * SECONDS_PER_DAY * MS_PER_SECOND);
    int64_t room = (int64_t)PREVIEW_TOTAL_MB * BYTES_PER_MB;
    bool removed_all = true;
    for (size_t i = 0; i < count; i++) {
        const bool fits = kept[i].bytes <= room;
        if (kept[i].id != spared && (!fits || kept[i].time_ms < oldest_ms)) {
            removed_all = preview_store_remove(scratch, host, kept[i].id, error) && removed_all;
        } else if (fits) {
            room -= kept[i].bytes;
        }
    }
    return removed_all;
}
