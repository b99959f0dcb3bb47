#include "engine/caps/variables.h"

#include "engine/base/path.h"
#include "engine/formats/bundle.h"

#include <fnmatch.h>
#include <string.h>

static bool name_matches(const char *pattern, const char *name)
{
    if (pattern[0] != name[0] && pattern[0] != '*' && pattern[0] != '?') {
        return false;
    }
    return path_has_glob(pattern) ? fnmatch(pattern, name, 0) == 0 : str_equal(pattern, name);
}

static bool is_listed(const char *list_name, const char *name)
{
    const DocNode *list = doc_get(bundle_find("data/environment.yaml"), list_name);
    for (size_t i = 0; i < doc_count(list); i++) {
        if (name_matches(doc_text(doc_at(list, i)), name)) {
            return true;
        }
    }
    return false;
}

static bool matches_any(const Strings *patterns, const char *name)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (name_matches(patterns->items[i], name)) {
            return true;
        }
    }
    return false;
}

static bool is_own(const char *name)
{
    return str_starts_with(name, "BAILIFF_");
}

bool variable_is_passed(const Config *config, const char *name)
{
    return !is_own(name) && (is_listed("restricted", name) || is_listed("toolchain", name) ||
                             matches_any(&config->allowed_variables, name));
}

static bool passes(const Capabilities *capabilities, const Strings *named, const char *name)
{
    if (is_own(name)) {
        return false;
    }
    if (capabilities->environment != ENVIRONMENT_RESTRICTED) {
        return capabilities->environment == ENVIRONMENT_FULL;
    }
    return is_listed("restricted", name) || matches_any(named, name) ||
           (capabilities->toolchain_variables && is_listed("toolchain", name));
}

Strings variables_for_run(Arena *arena, const Host *host, const Capabilities *capabilities)
{
    const Strings named = capset_values(arena, &capabilities->access, CAP_ENV);
    Strings passed = {0};
    for (size_t i = 0; i < host->environment.count; i++) {
        const char *entry = host->environment.items[i];
        if (passes(capabilities, &named, str_copy_n(arena, entry, strcspn(entry, "=")))) {
            strings_push(arena, &passed, entry);
        }
    }
    return passed;
}
