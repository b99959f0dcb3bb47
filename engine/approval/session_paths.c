#include "engine/approval/session_paths.h"

#include "engine/base/encoding.h"
#include "engine/base/path.h"

#include <string.h>

enum { WORKSPACE_NAME_DIGITS = 32 };

static const char *hashed_directory(Arena *arena, const Host *host, const char *parent,
                                    const char *name, int digits)
{
    return str_format(arena, "%s/%s/%.*s", host->state_directory, parent, digits,
                      sha256_hex(arena, name, strlen(name)));
}

const char *session_tmp_directory(Arena *arena, const Host *host, const char *session)
{
    return hashed_directory(arena, host, "tmp", session, SESSION_NAME_DIGITS);
}

const char *session_agent_directory_of(Arena *arena, const Host *host, const char *word)
{
    return str_format(arena, "%s/tmp/%.*s.agent", host->state_directory, SESSION_NAME_DIGITS, word);
}

const char *session_agent_directory(Arena *arena, const Host *host, const char *session)
{
    const char *name = path_name(session_tmp_directory(arena, host, session));
    return session_agent_directory_of(arena, host, name);
}

const char *session_ports_directory(Arena *arena, const Host *host, const char *session)
{
    return path_join(arena, session_agent_directory(arena, host, session), "ports");
}

const char *workspace_cache_directory(Arena *arena, const Host *host, const char *workspace)
{
    return hashed_directory(arena, host, "cache", workspace, WORKSPACE_NAME_DIGITS);
}
