#include "backends/e2b/slot.h"

#include "engine/base/file.h"
#include "engine/formats/json.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_RECORD = 1024 * 1024 };

static const char *lock_path(Arena *arena, const char *slot)
{
    return str_format(arena, "%s.lock", slot);
}

int slot_lock(Arena *arena, const char *slot, bool wait)
{
    for (;;) {
        AUTO_CLOSE int lock =
            open(lock_path(arena, slot), O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE_MODE);
        struct stat status;
        if (lock < 0 || flock(lock, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 ||
            fstat(lock, &status) != 0) {
            return -1;
        }
        if (status.st_nlink > 0) { /* else its last holder removed it meanwhile */
            return fd_take(&lock);
        }
    }
}

void slot_unlock(Arena *arena, const char *slot, int *lock)
{
    if (*lock >= 0) {
        (void)unlink(lock_path(arena, slot)); /* one that stays is used again */
        (void)flock(*lock, LOCK_UN);          /* a forked child may have a copy */
        fd_close(lock);
    }
}

Sandbox slot_read(Arena *arena, const char *slot)
{
    Text content = text_new(arena);
    Error missing;
    if (!file_read(slot, LARGEST_RECORD, &content, &missing)) {
        return (Sandbox){0};
    }
    json_auto_t *record = json_loadb(text_string(&content), content.length, 0, NULL);
    const Sandbox sandbox = {
        .id = json_get_string(arena, record, "id"),
        .token = json_get_string(arena, record, "token"),
        .domain = json_get_string(arena, record, "domain"),
        .origin = json_get_string(arena, record, "origin"),
        .rules = json_get_string(arena, record, "rules"),
        .busy = json_get_bool(record, "busy"),
    };
    return sandbox.id && sandbox.token && sandbox.domain ? sandbox : (Sandbox){0};
}

bool slot_write(Arena *arena, const char *slot, const Sandbox *sandbox, Error *error)
{
    json_auto_t *record = json_new_object(arena);
    json_put_string(arena, record, "id", sandbox->id);
    json_put_string(arena, record, "token", sandbox->token);
    json_put_string(arena, record, "domain", sandbox->domain);
    json_put_string(arena, record, "origin", sandbox->origin);
    json_put_string(arena, record, "rules", sandbox->rules);
    json_put_bool(arena, record, "busy", sandbox->busy);
    const char *partial = str_format(arena, "%s.new", slot);
    return private_file_write(partial, json_line(arena, record), error) &&
           (rename(partial, slot) == 0 || error_errno(error, "cannot write %s", slot));
}

bool private_file_write(const char *path, const char *content, Error *error)
{
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE_MODE);
    return (file >= 0 && fd_write_all(file, content, strlen(content))) ||
           error_errno(error, "cannot write %s", path);
}
