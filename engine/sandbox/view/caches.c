#include "engine/sandbox/view/caches.h"

#include "engine/base/path.h"
#include "engine/sandbox/environment.h"

static const struct {
    const char *cache;
    const char *variable;
    const char *suffix;
} CACHE_VARIABLES[] = {
    {".cache", "XDG_CACHE_HOME", ""},    {".npm", "npm_config_cache", ""},
    {".yarn", "YARN_GLOBAL_FOLDER", ""}, {".ccache", "CCACHE_DIR", ""},
    {"go/pkg", "GOMODCACHE", "/mod"},
};

void view_announce_caches(Arena *arena, const Host *host, const FsView *view, Strings *environment)
{
    for (size_t i = 0; i < COUNT_OF(CACHE_VARIABLES); i++) {
        const char *path = path_join(arena, host->home, CACHE_VARIABLES[i].cache);
        const ViewEntry *cache = view_at(view, path);
        if (cache && cache->origin == ORIGIN_PRIVATE && str_equal(cache->path, path)) {
            environment_set(arena, environment, CACHE_VARIABLES[i].variable,
                            str_format(arena, "%s%s", cache->source, CACHE_VARIABLES[i].suffix));
        }
    }
}
