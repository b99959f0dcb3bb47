#include "engine/foreign/packages_filter.h"

#include "engine/formats/bundle.h"
#include "engine/workspace/secret_addresses.h"

#include <fnmatch.h>
#include <string.h>

static const char *const TOOL_NAMES[PACKAGE_TOOLS] = {"npm", "pip", "uv", "cargo", "go"};

Strings packages_data(Arena *arena, PackageTool tool, const char *list)
{
    return bundle_strings(
        arena, doc_get(doc_get(bundle_find("data/packages.yaml"), TOOL_NAMES[tool]), list));
}

static bool is_listed(Arena *arena, PackageTool tool, const char *kind, const Setting *setting)
{
    const DocNode *list =
        doc_get(doc_get(bundle_find("data/packages.yaml"), TOOL_NAMES[tool]), kind);
    const char *name = strings_join(arena, &setting->names, ".");
    for (size_t i = 0; list && i < doc_count(list); i++) {
        if (fnmatch(doc_text(doc_at(list, i)), name, 0) == 0) {
            return true;
        }
    }
    return false;
}

/* What stands between the addresses in one value. */
static const char *separators(PackageTool tool)
{
    return tool == TOOL_GO ? " \t\r\n,|" : " \t\r\n";
}

static bool starts_with_host(const char *text)
{
    const char *rest = text[0] == '[' ? text + strcspn(text, "]") : text;
    rest += strcspn(rest, ":/");
    if (*rest == ':') {
        rest += 1 + strspn(rest + 1, "0123456789");
    }
    return !*rest || *rest == '/';
}

/* A password that was not encoded may hold any character, so all before the last @ goes, unless
 * that starts a name in the path. False when what is left may still be part of one. */
static bool add_clean_address(Text *clean, const char *address)
{
    const char *mark = strstr(address, "://");
    const char *host = mark ? mark + strlen("://") : address;
    text_add_bytes(clean, address, (size_t)(host - address));
    if (str_starts_with(address, "ssh://git@")) {
        host += strlen("git@"); /* a user that everyone shares */
        text_add(clean, "git@");
    }
    const bool has_plain_start = starts_with_host(host);
    for (const char *at = host; host[0] != '/' && (at = strchr(at, '@')); at++) {
        if (at == host || at[-1] != '/' || !has_plain_start) {
            host = at + 1;
        }
    }
    text_add_bytes(clean, host, strcspn(host, "?#"));
    return starts_with_host(host);
}

/* An .npmrc may take a whole address from a variable. One further in may be a token, and stays. */
static const char *expand_leading_variable(Arena *arena, const Host *host, const char *value)
{
    const size_t end = strcspn(value, "}");
    if (!str_starts_with(value, "${") || !value[end]) {
        return value;
    }
    const char *set = environment_get(&host->environment, str_copy_n(arena, value + 2, end - 2));
    const bool is_place = set && (strstr(set, "://") || set[0] == '/');
    return is_place ? str_format(arena, "%s%s", set, value + end + 1) : value;
}

static const char *clean_addresses(Arena *arena, PackageTool tool, const char *value)
{
    Text clean = text_new(arena);
    while (*value) {
        const size_t length = strcspn(value, separators(tool));
        const size_t gap = strspn(value + length, separators(tool));
        if (!add_clean_address(&clean, str_copy_n(arena, value, length))) {
            /* Without the setting, the tool would turn to its public registry. */
            return "unreadable-address:";
        }
        text_add_bytes(&clean, value + length, gap);
        value += length + gap;
    }
    char *addresses = str_copy(arena, text_string(&clean));
    secret_cut_path_tokens(addresses);
    return addresses;
}

Settings packages_filter(Arena *arena, const Host *host, PackageTool tool, const Settings *all)
{
    Settings kept = {0};
    for (size_t i = 0; i < all->count; i++) {
        Setting setting = all->items[i];
        const bool is_address = is_listed(arena, tool, "addresses", &setting);
        if (!is_address && !is_listed(arena, tool, "plain", &setting) &&
            !is_listed(arena, tool, "paths", &setting)) {
            continue;
        }
        setting.values = (Strings){0};
        for (size_t j = 0; j < all->items[i].values.count; j++) {
            const char *value = all->items[i].values.items[j];
            value = tool == TOOL_NPM ? expand_leading_variable(arena, host, value) : value;
            strings_push(arena, &setting.values,
                         is_address ? clean_addresses(arena, tool, value) : value);
        }
        VECTOR_PUSH(arena, &kept, setting);
    }
    return kept;
}

static bool is_overridden(const Settings *settings, size_t index)
{
    const Setting *setting = &settings->items[index];
    for (size_t i = index + 1; i < settings->count && !setting->table && !setting->is_list; i++) {
        if (strings_equal(&settings->items[i].names, &setting->names)) {
            return true;
        }
    }
    return false;
}

/* The words of the settings of one kind that are in force. */
static Strings words_of(Arena *arena, const Packages *packages, const char *kind)
{
    Strings words = {0};
    for (size_t i = 0; i < packages->settings.count; i++) {
        const Setting *setting = &packages->settings.items[i];
        if (!is_listed(arena, packages->tool, kind, setting) ||
            is_overridden(&packages->settings, i)) {
            continue;
        }
        const char *between = str_equal(kind, "paths") ? "\n" : separators(packages->tool);
        for (const char *rest = strings_join(arena, &setting->values, "\n"); *rest;) {
            const size_t length = strcspn(rest, between);
            strings_push(arena, &words, str_copy_n(arena, rest, length));
            rest += length + strspn(rest + length, between);
        }
    }
    return words;
}

Strings packages_addresses(Arena *arena, const Packages *packages)
{
    const Strings words = words_of(arena, packages, "addresses");
    Strings addresses = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *scheme = strstr(word, "://");
        if (scheme) {
            /* Cargo writes sparse+URL, and uv NAME=URL. */
            while (scheme > word && !strchr("+=", scheme[-1])) {
                scheme--;
            }
            strings_push_unique(arena, &addresses, scheme);
        } else if (packages->tool == TOOL_GO && strchr(word, '.')) {
            strings_push_unique(arena, &addresses,
                                str_format(arena, "https://%.*s", (int)strcspn(word, "+"), word));
        }
    }
    return addresses;
}

Strings packages_paths(Arena *arena, const Packages *packages)
{
    Strings words = words_of(arena, packages, "paths");
    const Strings addresses = words_of(arena, packages, "addresses");
    strings_extend(arena, &words, &addresses);
    Strings paths = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        word += str_starts_with(word, "file://") ? strlen("file://") : 0;
        if (word[0] == '/') {
            strings_push_unique(arena, &paths, word);
        }
    }
    return paths;
}

static void add_toml_words(Text *text, const char *const *words, size_t count, const char *between)
{
    for (size_t i = 0; i < count; i++) {
        text_addf(text, "%s\"", i ? between : "");
        for (const char *letter = words[i]; *letter; letter++) {
            if (*letter == '"' || *letter == '\\' || (unsigned char)*letter < ' ') {
                text_addf(text, "\\u%04x", (unsigned)*letter);
            } else {
                text_add_char(text, *letter);
            }
        }
        text_add_char(text, '"');
    }
}

/* Numbers, booleans and dates. Anything else could be read back as more than a value. */
static bool needs_no_quotes(const Setting *setting)
{
    bool plain = setting->is_bare;
    for (size_t i = 0; plain && i < setting->values.count; i++) {
        const char *value = setting->values.items[i];
        plain = *value && fnmatch("*[!0-9A-Za-z_.: +-]*", value, 0) == FNM_NOMATCH;
    }
    return plain;
}

static void add_toml_pair(Text *text, const Setting *setting)
{
    const size_t skipped = setting->table ? setting->names.count - 1 : 0;
    add_toml_words(text, setting->names.items + skipped, setting->names.count - skipped, ".");
    text_add(text, setting->is_list ? " = [" : " = ");
    if (needs_no_quotes(setting)) {
        text_add(text, strings_join(text->arena, &setting->values, ", "));
    } else {
        add_toml_words(text, setting->values.items, setting->values.count, ", ");
    }
    text_add(text, setting->is_list ? "]\n" : "\n");
}

static const char *format_toml(Arena *arena, const Settings *settings)
{
    Text top = text_new(arena);
    Text tables = text_new(arena);
    size_t table = 0;
    for (size_t i = 0; i < settings->count; i++) {
        const Setting *setting = &settings->items[i];
        if (setting->table && setting->table != table) {
            table = setting->table;
            text_add(&tables, "[[");
            add_toml_words(&tables, setting->names.items, setting->names.count - 1, ".");
            text_add(&tables, "]]\n");
        }
        add_toml_pair(setting->table ? &tables : &top, setting);
    }
    text_add(&top, text_string(&tables));
    return text_string(&top);
}

const char *packages_format(Arena *arena, PackageTool tool, const Settings *settings)
{
    if (tool == TOOL_CARGO || tool == TOOL_UV) {
        return format_toml(arena, settings);
    }
    Text text = text_new(arena);
    const char *section = NULL;
    for (size_t i = 0; i < settings->count; i++) {
        const Strings *names = &settings->items[i].names;
        if (names->count > 1 && !str_equal(section, names->items[0])) {
            section = names->items[0];
            text_addf(&text, "[%s]\n", section);
        }
        text_addf(&text, "%s=%s\n", names->items[names->count - 1],
                  strings_join(arena, &settings->items[i].values, "\n    "));
    }
    return text_string(&text);
}
