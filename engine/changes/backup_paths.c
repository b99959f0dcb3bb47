#include "engine/changes/backup_paths.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <inttypes.h>

const char *backups_root(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "saved");
}

const char *backup_directory(Arena *arena, const Host *host, int64_t id)
{
    return str_format(arena, "%s/%" PRId64, backups_root(arena, host), id);
}

const char *backup_path(Arena *arena, const Host *host, int64_t id, const char *name)
{
    const char *directory = backup_directory(arena, host, id);
    return str_equal(name, ".") ? directory : path_join(arena, directory, name);
}
