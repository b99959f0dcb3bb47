#include "engine/risk/catalogue/entry.h"

#include "engine/base/text.h"
#include "engine/formats/doc_value.h"
#include "engine/risk/implied_needs/implied_needs.h"

#include <fnmatch.h>
#include <string.h>

#define EFFECT_KEYS                                                                                \
    "level", "reason", "runs_code", "writes_workspace", "git", "net", "implies", "operands",       \
        "default", "stem", "wipes", "server"

enum { MOST_STEM_OPERANDS = 9 };

static const char *const ROLE_NAMES[] = {
    "data",      "argument",    "list",         "read",        "key",        "at-file",
    "directory", "variable",    "source",       "placeholder", "assignment", "git-branch",
    "git-start", "write",       "change",       "remove",      "move",       "into",
    "target",    "url",         "host",         "server",      "connection", "port",
    "socket",    "listen",      "git-remote",   "git-new",     "code",       "sql",
    "sed",       "awk",         "shell",        "script",      "module",     "command",
    "xargs",     "shell-words", "shell-script", NULL};
static const char *const STYLE_NAMES[] = {"ordered", "words",   "bundled",  "no-flags",
                                          "inherit", "builtin", "any-path", "runner",
                                          "find",    "git",     NULL};
static const char *const GIT_NAMES[] = {"data", "config", "hooks", "worktrees", "modules", NULL};
static const char *const INPUT_NAMES[] = {"data", "code", "sql", "shell", NULL};

_Static_assert(COUNT_OF(ROLE_NAMES) == ROLE_SHELL_SCRIPT + 2, "every role has a name");
_Static_assert(COUNT_OF(STYLE_NAMES) == STYLE_COUNT + 1, "every style has a name");

bool globs_match(const Strings *globs, const char *text)
{
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];
        if ((glob[0] == text[0] || strchr("*?[\\", glob[0])) && fnmatch(glob, text, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool entry_read_words(Arena *arena, const DocNode *node, Strings *words, Error *error)
{
    Strings lines = {0};
    if (!doc_strings(arena, node, &lines, error)) {
        return false;
    }
    for (size_t i = 0; i < lines.count; i++) {
        const Strings more = strings_split(arena, lines.items[i], ' ');
        strings_extend(arena, words, &more);
    }
    return true;
}

/* The position of `word` in `names`, or -1 with an error. */
static int choose(const DocNode *node, const char *const *names, const char *word, Error *error)
{
    const int index = doc_name_index(names, word);
    if (index < 0) {
        const char *nearest = str_nearest(names, word);
        doc_fail(node, error, "%s: unknown word '%.200s'%s%s%s", doc_key(node), word,
                 nearest ? "; did you mean '" : "", nearest ? nearest : "", nearest ? "'?" : "");
    }
    return index;
}

static bool read_pattern(Arena *arena, const DocNode *node, Pattern *pattern, Error *error)
{
    Strings words = {0};
    if (!entry_read_words(arena, node, &words, error)) {
        return false;
    }
    bool marked = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const bool repeats = str_ends_with(word, "...");
        pattern->optional = words.count == 1 && str_ends_with(word, "?");
        if (repeats || pattern->optional) {
            word = str_copy_n(arena, word, strlen(word) - (repeats ? strlen("...") : 1));
        }
        const int role = choose(node, ROLE_NAMES, word, error);
        if (role < 0) {
            return false;
        }
        if (repeats && marked) {
            return doc_fail(node, error, "%s: only one role may repeat", doc_key(node));
        }
        if (role >= ROLE_MODULE && i + 1 < words.count) {
            return doc_fail(node, error, "%s: '%s' must come last", doc_key(node), word);
        }
        pattern->repeated = marked ? pattern->repeated : i;
        marked = marked || repeats;
        VECTOR_PUSH(arena, &pattern->roles, (Role)role);
    }
    return true;
}

static bool read_implied(Arena *arena, const DocNode *map, ImpliedWords *implied, Error *error)
{
    if (!doc_expect_names(arena, map, error)) {
        return false;
    }
    for (size_t i = 0; i < doc_count(map); i++) {
        const DocNode *field = doc_at(map, i);
        const int role = choose(map, ROLE_NAMES, doc_key(field), error);
        Strings words = {0};
        if (role < 0 || !doc_strings(arena, field, &words, error)) {
            return false;
        }
        if (role >= ROLE_MODULE) {
            return doc_fail(field, error, "implies: '%s' cannot be implied", doc_key(field));
        }
        for (size_t k = 0; k < words.count; k++) {
            VECTOR_PUSH(arena, implied, (ImpliedWord){(Role)role, words.items[k]});
        }
    }
    return true;
}

static bool read_server(Arena *arena, const DocNode *map, Effect *effect, Error *error)
{
    static const char *const KEYS[] = {"host", "port", "sockets", "socket_host", "variables", NULL};
    if (!map) {
        return true;
    }
    Server *server = ARENA_NEW(arena, Server);
    effect->server = server;
    return doc_expect_fields(map, KEYS, error) &&
           doc_string(doc_field(map, "host"), &server->host, error) &&
           doc_string(doc_field(map, "port"), &server->port, error) &&
           entry_read_words(arena, doc_field(map, "sockets"), &server->sockets, error) &&
           doc_string(doc_field(map, "socket_host"), &server->socket_host, error) &&
           read_implied(arena, doc_field(map, "variables"), &server->variables, error);
}

static bool read_stem(const DocNode *node, int *stem, Error *error)
{
    int64_t count = STEM_UNSET;
    if (doc_same_name(doc_text(node), "none")) {
        count = STEM_NONE;
    } else if (!doc_integer(node, 0, MOST_STEM_OPERANDS, &count, error)) {
        return false;
    }
    *stem = (int)count;
    return true;
}

static bool read_git(Arena *arena, const DocNode *node, Strings *names, Error *error)
{
    bool valid = entry_read_words(arena, node, names, error);
    for (size_t i = 0; valid && i < names->count; i++) {
        const int index = choose(node, GIT_NAMES, names->items[i], error);
        valid = index >= 0;
        names->items[i] = valid ? GIT_NAMES[index] : names->items[i];
    }
    return valid;
}

static bool read_effect(Arena *arena, const DocNode *map, Effect *effect, Error *error)
{
    int level = RISK_SAFE;
    if (!doc_choice(doc_field(map, "level"), RISK_NAMES, &level, error) ||
        !doc_string(doc_field(map, "reason"), &effect->reason, error) ||
        !doc_bool(doc_field(map, "runs_code"), &effect->runs_code, error) ||
        !doc_bool(doc_field(map, "writes_workspace"), &effect->writes_workspace, error) ||
        !read_git(arena, doc_field(map, "git"), &effect->git, error) ||
        !entry_read_words(arena, doc_field(map, "net"), &effect->hosts, error) ||
        !read_implied(arena, doc_field(map, "implies"), &effect->implied, error) ||
        !doc_bool(doc_field(map, "wipes"), &effect->wipes, error) ||
        !read_server(arena, doc_field(map, "server"), effect, error) ||
        !read_pattern(arena, doc_field(map, "operands"), &effect->operands, error) ||
        !doc_string(doc_field(map, "default"), &effect->default_operand, error) ||
        !read_stem(doc_field(map, "stem"), &effect->stem, error)) {
        return false;
    }
    const bool acts = effect->runs_code || effect->writes_workspace || effect->git.count ||
                      effect->hosts.count || effect->server;
    level = effect->wipes ? RISK_DANGEROUS : level;
    effect->level = acts && level == RISK_SAFE ? RISK_CAUTION : (RiskLevel)level;
    return true;
}

static bool read_flag(Arena *arena, const DocNode *node, Flag *flag, Error *error)
{
    static const char *const KEYS[] = {EFFECT_KEYS, "value", "only", "except",
                                       "last",      "keep",  NULL};
    flag->effect.stem = STEM_UNSET;
    if (doc_kind(node) != DOC_MAP) {
        return read_pattern(arena, node, &flag->values, error);
    }
    return doc_expect_fields(node, KEYS, error) && read_effect(arena, node, &flag->effect, error) &&
           read_pattern(arena, doc_field(node, "value"), &flag->values, error) &&
           entry_read_words(arena, doc_field(node, "only"), &flag->only, error) &&
           entry_read_words(arena, doc_field(node, "except"), &flag->except, error) &&
           doc_bool(doc_field(node, "last"), &flag->last, error) &&
           doc_bool(doc_field(node, "keep"), &flag->keep, error);
}

static bool pattern_is_harmful(const Pattern *pattern)
{
    for (size_t i = 0; i < pattern->roles.count; i++) {
        if (pattern->roles.items[i] >= ROLE_WRITE) {
            return true;
        }
    }
    return false;
}

static bool effect_is_harmful(const Effect *effect)
{
    for (size_t i = 0; i < effect->implied.count; i++) {
        if (effect->implied.items[i].role >= ROLE_WRITE) {
            return true;
        }
    }
    return effect->level > RISK_SAFE || pattern_is_harmful(&effect->operands);
}

static bool name_flag(Arena *arena, Entry *entry, const DocNode *node, const Strings *names,
                      const Flag *flag, Error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        if (name[0] != '-' && name[0] != '+' && !str_ends_with(name, "=")) {
            return doc_fail(node, error,
                            "%s: '%.200s' is not a flag, such as -x, +x or key=", doc_key(node),
                            name);
        }
        VECTOR_PUSH(arena, &entry->flags, (FlagName){name, flag});
    }
    return true;
}

static bool read_flags(Arena *arena, const DocNode *node, Entry *entry, Error *error)
{
    static const Flag SWITCH = {.effect.stem = STEM_UNSET};
    const DocNode *flags = doc_field(node, "flags");
    if (!doc_expect_map(flags, error)) {
        return false;
    }
    for (size_t i = 0; i < doc_count(flags); i++) {
        const DocNode *field = doc_at(flags, i);
        const Strings names = strings_split(arena, doc_key(field), ' ');
        Flag *flag = ARENA_NEW(arena, Flag);
        if (!read_flag(arena, field, flag, error) ||
            !name_flag(arena, entry, field, &names, flag, error)) {
            return false;
        }
        entry->has_harmful_flags |=
            effect_is_harmful(&flag->effect) || pattern_is_harmful(&flag->values);
    }
    const DocNode *switches = doc_field(node, "switches");
    Strings names = {0};
    return entry_read_words(arena, switches, &names, error) &&
           name_flag(arena, entry, switches, &names, &SWITCH, error);
}

/* "2", "1+" or "0-1". */
static bool read_count(Arena *arena, const DocNode *node, Case *choice, Error *error)
{
    const char *text = "0+";
    if (!doc_expect_value(node, error) || !doc_string(node, &text, error)) {
        return false;
    }
    const size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    int64_t least = 0;
    bool valid = str_to_number(str_copy_n(arena, text, digits), &least);
    int64_t most = str_equal(rest, "+") ? INT64_MAX : least;
    if (*rest && !str_equal(rest, "+")) {
        valid = valid && *rest == '-' && str_to_number(rest + 1, &most) && most >= least;
    }
    choice->least = (size_t)least;
    choice->most = (size_t)most;
    return valid || doc_fail(node, error, "count: expected 2, 1+ or 0-1, found '%.200s'", text);
}

static bool read_flag_names(Arena *arena, const DocNode *node, const Entry *entry, Strings *names,
                            Error *error)
{
    if (!entry_read_words(arena, node, names, error)) {
        return false;
    }
    for (size_t i = 0; i < names->count; i++) {
        if (!entry_flag(entry, names->items[i])) {
            return doc_fail(node, error, "%s: '%.200s' is not among the flags or switches",
                            doc_key(node), names->items[i]);
        }
    }
    return true;
}

static bool read_recasts(Arena *arena, const DocNode *map, Case *choice, Error *error)
{
    bool valid = doc_expect_map(map, error);
    for (size_t i = 0; valid && i < doc_count(map); i++) {
        Recast recast = {.flags = strings_split(arena, doc_key(doc_at(map, i)), ' ')};
        valid = read_pattern(arena, doc_at(map, i), &recast.values, error);
        VECTOR_PUSH(arena, &choice->recasts, recast);
    }
    return valid;
}

static bool read_cases(Arena *arena, const DocNode *list, Entry *entry, Error *error)
{
    static const char *const KEYS[] = {EFFECT_KEYS, "with",  "without", "first", "any",
                                       "input",     "count", "recast",  NULL};
    for (size_t i = 0; i < doc_item_count(list); i++) {
        const DocNode *node = doc_item(list, i);
        Case choice = {0};
        if (!doc_expect_fields(node, KEYS, error) ||
            !read_effect(arena, node, &choice.effect, error) ||
            !read_flag_names(arena, doc_field(node, "with"), entry, &choice.with, error) ||
            !read_flag_names(arena, doc_field(node, "without"), entry, &choice.without, error) ||
            !entry_read_words(arena, doc_field(node, "first"), &choice.first, error) ||
            !entry_read_words(arena, doc_field(node, "any"), &choice.any, error) ||
            !entry_read_words(arena, doc_field(node, "input"), &choice.input, error) ||
            !read_recasts(arena, doc_field(node, "recast"), &choice, error) ||
            !read_count(arena, doc_field(node, "count"), &choice, error)) {
            return false;
        }
        entry->has_harmful_flags |=
            effect_is_harmful(&choice.effect) || effect_is_harmful(&entry->effect);
        VECTOR_PUSH(arena, &entry->cases, choice);
    }
    return true;
}

static bool read_manner(Arena *arena, const DocNode *node, Entry *entry, Error *error)
{
    const DocNode *style = doc_field(node, "style");
    const DocNode *info = doc_field(node, "info");
    Strings styles = {0};
    int input = INPUT_DATA;
    if (!entry_read_words(arena, style, &styles, error) ||
        !doc_choice(doc_field(node, "stdin"), INPUT_NAMES, &input, error)) {
        return false;
    }
    entry->input = (Input)input;
    for (size_t i = 0; i < styles.count; i++) {
        const int index = choose(style, STYLE_NAMES, styles.items[i], error);
        if (index < 0) {
            return false;
        }
        entry->style[index] = true;
    }
    if (doc_same_name(doc_text(info), "none")) {
        return true;
    }
    if (!info && !entry->style[STYLE_NO_FLAGS]) {
        entry->info = STRINGS(arena, "--help", "--version");
    }
    return entry_read_words(arena, info, &entry->info, error);
}

static bool read_bundle(const DocNode *node, Entry *entry, Error *error)
{
    const char *name = NULL;
    if (!doc_expect_value(node, error) || !doc_string(node, &name, error)) {
        return false;
    }
    entry->bundle = name ? implied_needs_find(name) : NULL;
    return !name || entry->bundle || doc_fail(node, error, "bundle: unknown word '%.200s'", name);
}

Entry *entry_compile(Arena *arena, const DocNode *node, Error *error)
{
    static const char *const KEYS[] = {EFFECT_KEYS,   "flags",    "switches", "cases",
                                       "subcommands", "style",    "stdin",    "bundle",
                                       "info",        "examples", NULL};
    Entry *entry = ARENA_NEW(arena, Entry);
    entry->effect.stem = STEM_UNSET;
    if (doc_kind(node) == DOC_EMPTY) {
        doc_fail(node, error, "%s: the entry is empty; write 'data' if it touches nothing",
                 doc_key(node));
        return NULL;
    }
    if (doc_kind(node) != DOC_MAP) {
        const bool valid = read_pattern(arena, node, &entry->effect.operands, error) &&
                           read_manner(arena, NULL, entry, error);
        return valid ? entry : NULL;
    }
    const DocNode *subcommands = doc_field(node, "subcommands");
    if (!doc_expect_fields(node, KEYS, error) || !read_effect(arena, node, &entry->effect, error) ||
        !read_manner(arena, node, entry, error) || !read_flags(arena, node, entry, error) ||
        !read_bundle(doc_field(node, "bundle"), entry, error) ||
        !read_cases(arena, doc_field(node, "cases"), entry, error) ||
        !doc_expect_map(subcommands, error) ||
        !doc_expect_map(doc_field(node, "examples"), error)) {
        return NULL;
    }
    entry_table_add(arena, &entry->subcommands, subcommands);
    return entry;
}

const Flag *entry_flag(const Entry *entry, const char *name)
{
    for (size_t i = 0; i < entry->flags.count; i++) {
        if (strcmp(entry->flags.items[i].name, name) == 0) {
            return entry->flags.items[i].flag;
        }
    }
    return NULL;
}
