/* Taking the hook out usually gives the old text. Where it would not, because the file had an empty
 * "hooks" of its own, say, the original is kept in the state directory until the hook goes. */
#include "tui/agent/setup/settings_save.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <unistd.h>

static const char *original_path(const Host *host, const Settings *settings)
{
    Arena *arena = settings->source.arena;
    return str_format(arena, "%s/settings/%s-%zx.json", host->state_directory,
                      settings->agent->name, str_hash(path_resolve(arena, settings->path)));
}

/* An empty file, which is there while Bailiff owns the setting that goes with the hook. */
static const char *extra_marker(const Host *host, const Settings *settings)
{
    return str_format(settings->source.arena, "%s.extra", original_path(host, settings));
}

static bool write_file(Arena *arena, const char *path, const char *bytes, Error *error)
{
    Text content = text_new(arena);
    text_add(&content, bytes);
    return directory_make(arena, path_parent(arena, path), error) &&
           file_replace(arena, path, &content, error);
}

/* A link stays a link: what it leads to is replaced. */
static bool save(const Settings *old, const char *bytes, Error *error)
{
    Arena *arena = old->source.arena;
    const char *target = path_resolve(arena, old->path);
    if (old->bytes && access(target, W_OK) != 0) {
        return error_errno(error, "cannot write %s", target);
    }
    if (!bytes) {
        return unlink(target) == 0 || error_errno(error, "cannot remove %s", target);
    }
    return write_file(arena, target, bytes, error);
}

static bool keep_original(const Host *host, const Settings *old, Settings connected,
                          const char *program, Error *error)
{
    if (settings_programs(old, program).count) {
        return true; /* an update: what was kept the first time still stands */
    }
    if (!settings_disconnect(&connected, program, error)) {
        return false;
    }
    const char *path = original_path(host, old);
    return str_equal(connected.bytes, old->bytes)
               ? tree_remove(path, error)
               : write_file(old->source.arena, path, old->bytes, error);
}

bool settings_install(const Host *host, const Settings *settings, const char *program,
                      const char **written, Error *error)
{
    Settings connected = *settings;
    if (!settings_connect(&connected, program, error)) {
        return false;
    }
    *written = connected.bytes;
    return str_equal(*written, settings->bytes) ||
           (keep_original(host, settings, connected, program, error) &&
            save(settings, *written, error) &&
            (!connected.owns_extra ||
             write_file(settings->source.arena, extra_marker(host, settings), "", error)));
}

/* The kept original, unless the file has since been changed in some other way. */
static const char *restored(const Host *host, const Settings *disconnected, const char *self)
{
    Settings original;
    Error unusable; /* the hook is removed all the same */
    if (!settings_read(disconnected->source.arena, disconnected->agent,
                       original_path(host, disconnected), &original, &unusable)) {
        return disconnected->bytes;
    }
    Settings replayed = original;
    const bool is_unchanged = settings_connect(&replayed, self, &unusable) &&
                              settings_disconnect(&replayed, self, &unusable) &&
                              str_equal(replayed.bytes, disconnected->bytes);
    return is_unchanged ? original.bytes : disconnected->bytes;
}

bool settings_uninstall(const Host *host, const Settings *settings, const char *self,
                        const char **written, Error *error)
{
    *written = settings->bytes;
    if (settings_programs(settings, self).count == 0) {
        return true;
    }
    const char *marker = extra_marker(host, settings);
    Settings disconnected = *settings;
    disconnected.owns_extra = file_exists(marker);
    if (!settings_disconnect(&disconnected, self, error)) {
        return false;
    }
    *written = restored(host, &disconnected, self);
    Arena *arena = settings->source.arena;
    const bool is_link =
        !str_equal(path_resolve(arena, settings->path), path_resolve_entry(arena, settings->path));
    if (!*written && is_link) {
        *written = "{}\n";
    }
    const char *original = original_path(host, settings);
    return save(settings, *written, error) && tree_remove(original, error) &&
           tree_remove(marker, error);
}
