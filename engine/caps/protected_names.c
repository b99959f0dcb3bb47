#include "engine/base/path.h"
#include "engine/caps/places.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

/* `directory` starts with the name of the directory that holds `name`. */
static bool is_setting(const Places *places, const char *directory, const char *name)
{
    if (!name_patterns_match(places->setting_names, name)) {
        return false;
    }
    for (size_t i = 0; i < places->protected_settings.count; i++) {
        const char *setting = places->protected_settings.items[i];
        const char *glob = path_name(setting);
        if (strncmp(setting, directory, (size_t)(glob - setting)) == 0 &&
            fnmatch(glob, name, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool places_has_protected_name(const Places *places, const char *relative)
{
    /* Packages come with their authors' editor settings, which nobody opens. */
    bool is_dependency = false;
    const char *directory = "";
    while (*relative) {
        char name[NAME_MAX + 1] = "";
        const size_t length = strcspn(relative, "/");
        memcpy(name, relative, length < sizeof name ? length : 0);
        if (strings_contain(&places->protected_names, name) ||
            (!is_dependency && is_setting(places, directory, name))) {
            return true;
        }
        is_dependency = is_dependency || name_patterns_match(places->dependency_folders, name);
        directory = relative;
        relative += length + strspn(relative + length, "/");
    }
    return false;
}
