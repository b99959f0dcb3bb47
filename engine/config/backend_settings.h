/* The config's `backends:` section: a map for each backend, whose keys the backend declares. It is
 * checked when the engine opens, so reading a value cannot fail. Strings are lent. */
#pragma once

#include "engine/config/host.h"
#include "engine/formats/doc_value.h"

typedef enum {
    SETTING_TEXT,
    SETTING_LIST,
    SETTING_SWITCH,
    SETTING_DURATION,
    SETTING_CHOICE,
} SettingKind;

typedef struct {
    const char *name;
    SettingKind kind;
    const char *const *choices; /* NULL-terminated, for SETTING_CHOICE */
    /* Optional, for a text or each item of a list. On false, `why` says what is expected. */
    bool (*accepts)(const char *value, Error *why);
} BackendSetting;

/* `declared` ends with a zeroed row, and may be NULL. */
bool backend_settings_check(Arena *arena, const DocNode *map, const BackendSetting *declared,
                            Error *error) MUST_CHECK;

/* True when the config has an entry for this backend. */
bool backend_is_configured(const Host *host, const char *backend);

/* Each gives `usual` when the key is not set. */
const char *setting_text(const Host *host, const char *backend, const char *key, const char *usual);
bool setting_switch(const Host *host, const char *backend, const char *key, bool usual);
int64_t setting_duration_ms(const Host *host, const char *backend, const char *key, int64_t usual);

/* The position in `choices`; the first is the default. */
int setting_choice(const Host *host, const char *backend, const char *key,
                   const char *const *choices);
Strings setting_list(Arena *arena, const Host *host, const char *backend, const char *key);
