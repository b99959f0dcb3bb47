/* Apart from file.c, which the build's own tools link without libsodium or the platform. */
#include "engine/base/file.h"

#include "engine/base/draft.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

/* An owner may be unable to keep the group. Nobody else may take the file from its owner. */
static bool copy_access(const char *path, int fd)
{
    struct stat old;
    return stat(path, &old) != 0 ||
           ((fchown(fd, old.st_uid, old.st_gid) == 0 || old.st_uid == geteuid()) &&
            fchmod(fd, old.st_mode & ACCESSPERMS) == 0);
}

bool file_replace(Arena *arena, const char *path, const Text *content, Error *error)
{
    const char *temporary = str_format(arena, "%s.%08x", path, randombytes_random());
    Draft draft;
    const bool written = draft_open(&draft, AT_FDCWD, temporary, PRIVATE_FILE_MODE) &&
                         copy_access(path, draft.fd) &&
                         fd_write_all(draft.fd, text_string(content), content->length) &&
                         fsync(draft.fd) == 0 && draft_publish(&draft, path, true);
    draft_close(&draft);
    return written || error_errno(error, "cannot write %s", path);
}
