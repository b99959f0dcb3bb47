#include "engine/config/backend_settings.h"

static bool check_texts(const DocNode *node, const BackendSetting *setting, Error *error)
{
    for (size_t i = 0; setting->accepts && i < doc_item_count(node); i++) {
        const DocNode *item = doc_item(node, i);
        if (doc_text(item) && !setting->accepts(doc_text(item), error)) {
            return doc_fail(item, error, "%s: %s", setting->name, error->message);
        }
    }
    return true;
}

static bool check_value(Arena *arena, const DocNode *node, const BackendSetting *setting,
                        Error *error)
{
    switch (setting->kind) {
    case SETTING_TEXT:
        return doc_expect_value(node, error) && doc_string(node, &(const char *){NULL}, error) &&
               check_texts(node, setting, error);
    case SETTING_LIST:
        return doc_strings(arena, node, &(Strings){0}, error) && check_texts(node, setting, error);
    case SETTING_SWITCH:
        return doc_bool(node, &(bool){false}, error);
    case SETTING_DURATION:
        return doc_duration_ms(node, &(int64_t){0}, error);
    case SETTING_CHOICE:
        return doc_choice(node, setting->choices, &(int){0}, error);
    }
    return false;
}

bool backend_settings_check(Arena *arena, const DocNode *map, const BackendSetting *declared,
                            Error *error)
{
    if (!declared) {
        return doc_kind(map) != DOC_SCALAR && doc_count(map) == 0
                   ? true
                   : doc_fail(map, error, "%s: this backend has no settings", doc_key(map));
    }
    Strings names = {0};
    for (const BackendSetting *setting = declared; setting->name; setting++) {
        strings_push(arena, &names, setting->name);
    }
    strings_push(arena, &names, NULL);
    if (!doc_expect_fields(map, names.items, error)) {
        return false;
    }
    for (const BackendSetting *setting = declared; setting->name; setting++) {
        if (!check_value(arena, doc_field(map, setting->name), setting, error)) {
            return false;
        }
    }
    return true;
}

bool backend_is_configured(const Host *host, const char *backend)
{
    return doc_field(host->backend_settings, backend) != NULL;
}

static const DocNode *find(const Host *host, const char *backend, const char *key)
{
    return doc_field(doc_field(host->backend_settings, backend), key);
}

const char *setting_text(const Host *host, const char *backend, const char *key, const char *usual)
{
    const char *value = usual;
    return doc_string(find(host, backend, key), &value, &(Error){0}) ? value : usual;
}

bool setting_switch(const Host *host, const char *backend, const char *key, bool usual)
{
    bool value = usual;
    return doc_bool(find(host, backend, key), &value, &(Error){0}) ? value : usual;
}

int64_t setting_duration_ms(const Host *host, const char *backend, const char *key, int64_t usual)
{
    int64_t value = usual;
    return doc_duration_ms(find(host, backend, key), &value, &(Error){0}) ? value : usual;
}

int setting_choice(const Host *host, const char *backend, const char *key,
                   const char *const *choices)
{
    int index = 0;
    return doc_choice(find(host, backend, key), choices, &index, &(Error){0}) ? index : 0;
}

Strings setting_list(Arena *arena, const Host *host, const char *backend, const char *key)
{
    Strings list = {0};
    return doc_strings(arena, find(host, backend, key), &list, &(Error){0}) ? list : (Strings){0};
}
