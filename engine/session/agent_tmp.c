#include "engine/session/agent_tmp.h"

#include "engine/approval/session_paths.h"
#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/sandbox/direct.h"
#include "engine/sandbox/scratch.h"
#include "engine/store/key.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 64 * BYTES_PER_MB, LARGEST_NOTE = 8 * PATH_MAX };

#define NO_FILE "none"

/* What is known of one path. Notes are kept beside the session's /tmp, out of a command's reach. */
typedef struct {
    const char *path;
    const char *stamp; /* of the host's file, when it was last looked at */
    bool shared;       /* a copy has been made, in either direction */
    bool written;      /* a tool has been allowed to write it */
} Note;

typedef struct {
    Arena *arena;
    const char *private_tmp;
    const char *notes;
} Exchange;

static Exchange exchange_of(Arena *arena, const Host *host, const char *session)
{
    return (Exchange){arena, session_tmp_directory(arena, host, session),
                      path_join(arena, session_agent_directory(arena, host, session), "files")};
}

/* Hooks run side by side, and take turns. -1 and errno on failure. */
static int take_turn(const Exchange *exchange)
{
    AUTO_CLOSE int fd = open(exchange->notes, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0 ? fd_take(&fd) : -1;
}

static const char *private_path(const Exchange *exchange, const char *path)
{
    return path_join(exchange->arena, exchange->private_tmp, path_below("/tmp", path));
}

static const char *note_path(const Exchange *exchange, const char *path)
{
    return path_join(exchange->arena, exchange->notes,
                     sha256_hex(exchange->arena, path, strlen(path)));
}

static bool load_note(Arena *arena, const char *file, Note *note)
{
    Text content = text_new(arena);
    Error missing;
    if (!file_read(file, LARGEST_NOTE, &content, &missing)) {
        return false;
    }
    json_auto_t *fields = json_loads(text_string(&content), 0, NULL);
    *note = (Note){json_get_string(arena, fields, "path"), json_get_string(arena, fields, "stamp"),
                   json_get_bool(fields, "shared"), json_get_bool(fields, "written")};
    return note->path && note->stamp && path_within("/tmp", note->path);
}

static bool save_note(const Exchange *exchange, const Note *note, Error *error)
{
    Arena *arena = exchange->arena;
    json_auto_t *fields = json_new_object(arena);
    json_put_string(arena, fields, "path", note->path);
    json_put_string(arena, fields, "stamp", note->stamp);
    json_put_bool(arena, fields, "shared", note->shared);
    json_put_bool(arena, fields, "written", note->written);
    Text content = text_new(arena);
    text_add(&content, json_line(arena, fields));
    return file_replace(arena, note_path(exchange, note->path), &content, error);
}

static const char *stamp_of(Arena *arena, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return NO_FILE;
    }
    return str_format(arena, "%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                      (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static bool read_plain_file(Arena *arena, const char *path, Text *content)
{
    return scratch_read_plain(arena, path, LARGEST_FILE, content);
}

/* A link or a read-only file that a command left under the name must not keep the new one out. */
static void clear_the_way(Arena *arena, const char *path)
{
    AUTO_CLOSE int directory = scratch_open_directory(path_parent(arena, path));
    if (directory >= 0) {
        (void)unlinkat(directory, path_name(path), 0); /* the write reports what is left */
    }
}

static bool bring_in(const Exchange *exchange, Note *note, Error *error)
{
    AUTO_ARENA Arena *scratch = arena_child(exchange->arena);
    const char *stamp = stamp_of(exchange->arena, note->path);
    Text content = text_new(scratch);
    if (!note->written || str_equal(stamp, note->stamp) ||
        !read_plain_file(scratch, note->path, &content)) {
        return true;
    }
    const char *copy = private_path(exchange, note->path);
    if (!directory_make(scratch, exchange->private_tmp, error)) {
        return false;
    }
    if (!direct_write(scratch, copy, &content, error)) {
        clear_the_way(scratch, copy);
        if (!direct_write(scratch, copy, &content, error)) {
            return false;
        }
    }
    note->stamp = stamp;
    note->shared = true;
    return save_note(exchange, note, error);
}

/* Only a name that is free, or still holds the last copy, is written on the host. */
static bool put_out(const Exchange *exchange, Note *note, Error *error)
{
    Arena *arena = exchange->arena;
    const char *stamp = stamp_of(arena, note->path);
    const bool ours = str_equal(stamp, NO_FILE) || (note->shared && str_equal(stamp, note->stamp));
    Text content = text_new(arena);
    Text present = text_new(arena);
    if (!ours || !read_plain_file(arena, private_path(exchange, note->path), &content)) {
        return true;
    }
    if (read_plain_file(arena, note->path, &present) && present.length == content.length &&
        memcmp(text_string(&present), text_string(&content), content.length) == 0) {
        return true; /* agents refuse to edit a file whose time has changed since they read it */
    }
    if (!direct_write(arena, note->path, &content, error)) {
        return false;
    }
    note->stamp = stamp_of(arena, note->path);
    note->shared = true;
    return true;
}

static Place place_of(const Places *usual, const char *path, bool private_tmp)
{
    Places places = *usual;
    places.private_tmp = private_tmp;
    return places_classify(&places, path, true);
}

bool agent_tmp_share(Arena *arena, const Places *places, const char *session, const char *path,
                     bool writing, Error *error)
{
    const Host *host = places->host;
    path = path_resolve(arena, path_join(arena, host->cwd, path));
    if (!str_starts_with(path, "/tmp/") || place_of(places, path, false) != PLACE_OUTSIDE) {
        return true;
    }
    const Exchange exchange = exchange_of(arena, host, session);
    if (!directory_make(arena, exchange.notes, error)) {
        return false;
    }
    AUTO_CLOSE int turn = take_turn(&exchange);
    if (turn < 0) {
        return error_errno(error, "cannot lock %s", exchange.notes);
    }
    Note note;
    if (!load_note(arena, note_path(&exchange, path), &note)) {
        note = (Note){.path = path, .stamp = stamp_of(arena, path)};
    }
    /* Reading is no way to plant a file in a directory of the host's own. */
    const bool is_private = place_of(places, path, true) == PLACE_PRIVATE;
    if (!bring_in(&exchange, &note, error) || (is_private && !put_out(&exchange, &note, error))) {
        return false;
    }
    note.written = note.written || writing;
    return !(note.written || note.shared) || save_note(&exchange, &note, error);
}

static bool is_requested(const CapSet *requested, const char *path)
{
    for (size_t i = 0; i < requested->count; i++) {
        if (capability_includes(&requested->items[i], &(Capability){CAP_READ, path})) {
            return true;
        }
    }
    return false;
}

Strings agent_tmp_collect(Arena *arena, const Host *host, const char *session,
                          const CapSet *requested)
{
    const Exchange exchange = exchange_of(arena, host, session);
    Strings shared = {0};
    Strings names = {0};
    Error unshared; /* the file is then the host's like any other, and is asked about */
    AUTO_CLOSE int turn = take_turn(&exchange);
    if (turn < 0 || !directory_list(arena, exchange.notes, &names, &unshared)) {
        return shared;
    }
    for (size_t i = 0; i < names.count; i++) {
        Note note;
        if (load_note(arena, path_join(arena, exchange.notes, names.items[i]), &note) &&
            bring_in(&exchange, &note, &unshared) && note.shared &&
            !is_requested(requested, note.path)) {
            strings_push(arena, &shared, note.path);
        }
    }
    return shared;
}
