#include "backends/docker/ownership.h"

#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char PREFIX[] = "bailiff-";

const char *ownership_label(Arena *arena, const Host *host)
{
    struct utsname machine = {0};
    (void)uname(&machine); /* fails only for a bad pointer */
    const char *owner =
        str_format(arena, "%s %u %s", machine.nodename, geteuid(), host->state_directory);
    return str_format(arena, "bailiff.owner=%s", sha256_hex(arena, owner, strlen(owner)));
}

const char *ownership_name(Arena *arena, const Scratch *scratch, const char *role)
{
    return str_format(arena, "%s%s-%s", PREFIX, role, path_name(scratch->path));
}

bool ownership_list(const Daemon *daemon, Strings *names, Error *error)
{
    Arena *arena = daemon->arena;
    const char *filter =
        str_format(arena, "--filter=label=%s", ownership_label(arena, daemon->host));
    const char *lines =
        daemon_ask(daemon, STRINGS(arena, "ps", "--all", filter, "--format={{.Names}}"), error);
    if (!lines) {
        return false;
    }
    const Strings found = strings_split(arena, lines, '\n');
    strings_extend(arena, names, &found);
    return true;
}

bool ownership_is_abandoned(Arena *arena, const Scratch *own, const char *name)
{
    const char *dash = str_starts_with(name, PREFIX) ? strchr(name + strlen(PREFIX), '-') : NULL;
    if (!dash) {
        return false;
    }
    const char *path = path_join(arena, path_parent(arena, own->path), dash + 1);
    AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return directory < 0 ? errno == ENOENT : flock(directory, LOCK_SH | LOCK_NB) == 0;
}
