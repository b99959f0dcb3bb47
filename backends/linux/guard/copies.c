#include "backends/linux/guard/copies.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

enum { LARGEST_COPY = 256 * 1024 };

bool copy_take(const char *path, Text *content)
{
    AUTO_CLOSE int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    text_truncate(content, 0);
    return file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size <= LARGEST_COPY && fd_read_all(file, LARGEST_COPY, content);
}

/* Nothing is replaced, so a save that the owner makes meanwhile stays. */
void copy_put_back(Arena *arena, const Guarded *guard, bool is_latest, Strings *notes)
{
    const char *path = guard->entry.path;
    const char *name = path_name(path);
    const char *aside = path_name(scratch_name_beside(arena, path, "blocked"));
    AUTO_CLOSE int directory = scratch_open_directory(path_parent(arena, path));
    struct stat status;
    if (directory < 0 || fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !scratch_rename(directory, name, directory, aside)) {
        strings_push(arena, notes,
                     str_format(arena, "cannot move %s aside (%s): check it before you use it",
                                path, strerror(errno)));
        return;
    }
    AUTO_CLOSE int file = guard->has_copy
                              ? openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                       status.st_mode & ACCESSPERMS)
                              : -1;
    const char *outcome = "was not put back";
    if (file >= 0 && fd_write_all(file, guard->copy.bytes, guard->copy.length)) {
        outcome = is_latest ? "is back as it was saved"
                            : "is back as it was before that save, so save it again";
    }
    strings_push(arena, notes,
                 str_format(arena, "%s %s; what it held when the run stopped is in %s", path,
                            outcome, aside));
}
