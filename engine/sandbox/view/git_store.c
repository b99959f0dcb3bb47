#include "engine/sandbox/view/git_store.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/sandbox/environment.h"
#include "engine/workspace/git_config.h"

#include <string.h>

#define PARAMETERS "GIT_CONFIG_PARAMETERS"

static bool reads_a_store(const CapSet *access)
{
    for (size_t i = 0; i < access->count; i++) {
        if (access->items[i].kind == CAP_READ &&
            strstr(path_name(access->items[i].value), "cred")) {
            return capset_has_kind(access, CAP_NET);
        }
    }
    return false;
}

static void add_quoted(Text *text, const char *word)
{
    text_add_char(text, '\'');
    for (; *word; word++) {
        if (*word == '\'') {
            text_add(text, "'\\'");
        }
        text_add_char(text, *word);
    }
    text_add_char(text, '\'');
}

void git_store_keep_quiet(Arena *arena, const RunSpec *spec, Strings *environment)
{
    if (!reads_a_store(&spec->capabilities->access) || environment_get(environment, PARAMETERS)) {
        return;
    }
    const Places *places = spec->places;
    const GitSettings settings = git_config_read_effective(arena, places->host, &places->workspace);
    Text parameters = text_new(arena);
    text_add(&parameters, "'credential.helper='");
    bool has_store = false;
    for (size_t i = 0; i < settings.count; i++) {
        const char *key = settings.items[i].key;
        const char *helper = settings.items[i].value;
        if (!str_starts_with(key, "credential.") || !str_ends_with(key, ".helper")) {
            continue;
        }
        if (str_equal(helper, "store") || str_starts_with(helper, "store ")) {
            helper =
                str_format(arena, "!f() { test $1 != get || git credential-%s get; }; f", helper);
            has_store = true;
        }
        text_add_char(&parameters, ' ');
        add_quoted(&parameters, str_format(arena, "%s=%s", key, helper));
    }
    if (has_store) {
        environment_set(arena, environment, PARAMETERS, text_string(&parameters));
    }
}
