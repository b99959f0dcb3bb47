#include "engine/workspace/secret_kinds.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/config/regex.h"
#include "engine/formats/bundle.h"
#include "engine/workspace/name_patterns.h"
#include "engine/workspace/secret_addresses.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_BYTES = 1024 * 1024, EXAMINED_FILES = 61 };

typedef struct {
    const NamePatterns *names;
    Strings with_directory; /* globs of two components */
} Names;

typedef struct {
    Names names;
    const DocNode *data;
    const Regex *regex; /* compiled on first use */
} ContentKind;

/* What a file held when it was last read. Every install names the same large list of certificates.
 */
typedef struct {
    const char *path;
    struct stat status;
    bool is_secret;
} Examined;

struct SecretKinds {
    Arena *arena;
    Strings globs;
    const NamePatterns *any;
    Names by_name;
    VECTOR(ContentKind) by_content;
    Strings templates;
    Strings backups;
    Examined examined[EXAMINED_FILES]; /* by inode */
};

static Names read_names(SecretKinds *kinds, const DocNode *map)
{
    const Strings written = bundle_strings(kinds->arena, doc_get(map, "names"));
    Strings plain = {0};
    Names names = {0};
    for (size_t i = 0; i < written.count; i++) {
        const char *glob = written.items[i];
        strings_push(kinds->arena, strchr(glob, '/') ? &names.with_directory : &plain, glob);
        strings_push(kinds->arena, &kinds->globs, path_name(glob));
    }
    names.names = name_patterns_new(kinds->arena, &plain);
    return names;
}

SecretKinds *secret_kinds_new(Arena *arena)
{
    const DocNode *data = bundle_find("data/secret_files.yaml");
    const DocNode *contents = doc_get(data, "contents");
    SecretKinds *kinds = ARENA_NEW(arena, SecretKinds);
    kinds->arena = arena;
    kinds->by_name = read_names(kinds, data);
    for (size_t i = 0; i < doc_count(contents); i++) {
        const DocNode *kind = doc_at(contents, i);
        VECTOR_PUSH(arena, &kinds->by_content, (ContentKind){read_names(kinds, kind), kind, NULL});
    }
    kinds->backups = bundle_strings(arena, doc_get(data, "backups"));
    strings_extend(arena, &kinds->globs, &kinds->backups);
    kinds->any = name_patterns_new(arena, &kinds->globs);
    kinds->templates = bundle_strings(arena, doc_get(data, "templates"));
    return kinds;
}

const Strings *secret_kinds_globs(const SecretKinds *kinds)
{
    return &kinds->globs;
}

size_t secret_kinds_hash(const SecretKinds *kinds)
{
    AUTO_ARENA Arena *scratch = arena_child(kinds->arena);
    Strings rules =
        bundle_strings(scratch, doc_get(bundle_find("data/secret_files.yaml"), "names"));
    strings_extend(scratch, &rules, &kinds->templates);
    strings_extend(scratch, &rules, &kinds->backups);
    for (size_t i = 0; i < kinds->by_content.count; i++) {
        const DocNode *kind = kinds->by_content.items[i].data;
        const Strings names = bundle_strings(scratch, doc_get(kind, "names"));
        const char *bytes = doc_text(doc_get(kind, "bytes"));
        strings_extend(scratch, &rules, &names);
        strings_pushf(scratch, &rules, "%s %s %d", doc_text(doc_get(kind, "holds")),
                      bytes ? bytes : "", doc_get(kind, "filtered") != NULL);
    }
    return str_hash(strings_join(scratch, &rules, "\n"));
}

static bool names_match(const Names *names, const char *path)
{
    const char *name = path_name(path);
    const char *slash = name > path ? memrchr(path, '/', (size_t)(name - path - 1)) : NULL;
    for (size_t i = 0; i < names->with_directory.count; i++) {
        if (fnmatch(names->with_directory.items[i], slash ? slash + 1 : path, FNM_PATHNAME) == 0) {
            return true;
        }
    }
    return name_patterns_match(names->names, name);
}

static bool ends_with_word(const Strings *words, const char *name, size_t length)
{
    for (size_t i = 0; i < words->count; i++) {
        const size_t size = strlen(words->items[i]);
        if (size <= length && memcmp(name + length - size, words->items[i], size) == 0 &&
            (size == length || strchr(".-_", name[length - size - 1]))) {
            return true;
        }
    }
    return false;
}

bool secret_is_template(const SecretKinds *kinds, const char *path)
{
    const char *name = path_name(path);
    /* What ends .env.example.local is no extension, and a key is never a mere example. */
    const bool is_whole =
        str_starts_with(name, ".env") || str_ends_with(name, ".key") || str_ends_with(name, ".pem");
    const char *extension = is_whole ? NULL : strrchr(name, '.');
    return ends_with_word(&kinds->templates, name, strlen(name)) ||
           (extension && ends_with_word(&kinds->templates, name, (size_t)(extension - name)));
}

/* The path that a backup was made from, or NULL for any other name. */
static const char *original_of(Arena *arena, const SecretKinds *kinds, const char *path)
{
    const char *name = path_name(path);
    for (size_t i = 0; i < kinds->backups.count; i++) {
        const char *glob = kinds->backups.items[i];
        if (fnmatch(glob, name, 0) == 0) {
            return str_format(arena, "%.*s%.*s", (int)(name - path), path,
                              (int)(strlen(name) + 1 - strlen(glob)), name + strcspn(glob, "*"));
        }
    }
    return NULL;
}

static SecretNaming own_naming(const SecretKinds *kinds, const char *path)
{
    if (!name_patterns_match(kinds->any, path_name(path)) || secret_is_template(kinds, path)) {
        return SECRET_NEVER;
    }
    if (names_match(&kinds->by_name, path)) {
        return SECRET_BY_NAME;
    }
    for (size_t i = 0; i < kinds->by_content.count; i++) {
        if (names_match(&kinds->by_content.items[i].names, path)) {
            return SECRET_BY_CONTENT;
        }
    }
    return SECRET_NEVER;
}

SecretNaming secret_naming(const SecretKinds *kinds, const char *path)
{
    const SecretNaming naming = own_naming(kinds, path);
    if (naming == SECRET_BY_NAME || !name_patterns_match(kinds->any, path_name(path))) {
        return naming;
    }
    AUTO_ARENA Arena *scratch = arena_child(kinds->arena);
    const char *original = original_of(scratch, kinds, path);
    const SecretNaming inherited = original ? own_naming(kinds, original) : SECRET_NEVER;
    return inherited > naming ? inherited : naming;
}

bool secret_is_named_when_tracked(Arena *arena, const SecretKinds *kinds, const char *relative)
{
    if (secret_naming(kinds, relative) != SECRET_BY_NAME) {
        return false;
    }
    const DocNode *data = doc_get(bundle_find("data/secret_files.yaml"), "named_when_tracked");
    const Strings names = bundle_strings(arena, doc_get(data, "names"));
    const Strings fixtures = bundle_strings(arena, doc_get(data, "fixtures"));
    const Strings components = strings_split(arena, relative, '/');
    for (size_t i = 0; i < components.count; i++) {
        if (strings_contain(&fixtures, components.items[i])) {
            return false;
        }
    }
    return name_patterns_match(name_patterns_new(arena, &names), path_name(relative));
}

/* In doubt it does. */
static bool holds_secret(Arena *arena, SecretKinds *kinds, ContentKind *kind, const char *text)
{
    Error broken; /* the tests compile every expression */
    if (!kind->regex) {
        kind->regex =
            regex_compile_linear(kinds->arena, doc_text(doc_get(kind->data, "holds")), &broken);
    }
    return !kind->regex || regex_search(arena, kind->regex, text) != REGEX_NO_MATCH;
}

/* The start of a regular file, or NULL with errno set. */
static char *read_start(Arena *arena, const ContentKind *kind, const char *path)
{
    const char *limit = doc_text(doc_get(kind->data, "bytes"));
    int64_t most = 0;
    if (!limit || !str_to_number(limit, &most)) {
        most = USUAL_BYTES;
    }
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return NULL;
    }
    const size_t size = (size_t)(status.st_size < most ? status.st_size : most);
    char *text = arena_buffer(arena, size + 1);
    const ssize_t length = S_ISREG(status.st_mode) ? read(fd, text, size) : 0;
    if (length < 0) {
        return NULL;
    }
    text[length] = '\0';
    return text;
}

static bool examine(SecretKinds *kinds, const char *path, const struct stat *status)
{
    AUTO_ARENA Arena *scratch = arena_child(kinds->arena);
    const char *original = original_of(scratch, kinds, path);
    bool found = false;
    for (size_t i = 0; S_ISREG(status->st_mode) && !found && i < kinds->by_content.count; i++) {
        ContentKind *kind = &kinds->by_content.items[i];
        if (!names_match(&kind->names, path) &&
            !(original && names_match(&kind->names, original))) {
            continue;
        }
        char *text = read_start(scratch, kind, path);
        if (!text) {
            return errno != ENOENT && (errno != EACCES || status->st_uid == geteuid());
        }
        const size_t length = strlen(text);
        found = holds_secret(scratch, kinds, kind, text) ||
                (doc_get(kind->data, "filtered") && secret_cut_from_addresses(text));
        sodium_memzero(text, length); /* a sandbox's init is a fork of this process */
    }
    return found;
}

static bool is_unchanged(const struct stat *then, const struct stat *now)
{
    return then->st_ino == now->st_ino && then->st_size == now->st_size &&
           then->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           then->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

bool secret_is_in_file(SecretKinds *kinds, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return errno == EACCES;
    }
    Examined *last = &kinds->examined[status.st_ino % EXAMINED_FILES];
    const bool is_same_path = str_equal(last->path, path);
    if (!is_same_path || !is_unchanged(&last->status, &status)) {
        *last = (Examined){is_same_path ? last->path : str_copy(kinds->arena, path), status,
                           examine(kinds, path, &status)};
    }
    return last->is_secret;
}

/* A directory called .env is a Python environment. */
bool secret_is_of_kind(SecretKinds *kinds, const char *path)
{
    const SecretNaming naming = secret_naming(kinds, path);
    return naming == SECRET_BY_NAME ? !file_is_directory(path)
                                    : naming == SECRET_BY_CONTENT && secret_is_in_file(kinds, path);
}

static const char *filter_lines(Arena *arena, SecretKinds *kinds, ContentKind *kind, char *text)
{
    Text copy = text_new(arena);
    for (char *line = strsep(&text, "\n"); line; line = strsep(&text, "\n")) {
        secret_cut_from_addresses(line);
        if (!holds_secret(arena, kinds, kind, line)) {
            text_add(&copy, line);
            text_add(&copy, text ? "\n" : "");
        }
    }
    return text_string(&copy);
}

const char *secret_filtered_copy(Arena *arena, SecretKinds *kinds, const char *path)
{
    for (size_t i = 0; i < kinds->by_content.count; i++) {
        ContentKind *kind = &kinds->by_content.items[i];
        char *text = doc_get(kind->data, "filtered") && names_match(&kind->names, path)
                         ? read_start(arena, kind, path)
                         : NULL;
        if (text) {
            const size_t length = strlen(text);
            const char *copy = filter_lines(arena, kinds, kind, text);
            sodium_memzero(text, length);
            /* A secret that spans lines is still there. */
            return holds_secret(arena, kinds, kind, copy) ? NULL : copy;
        }
    }
    return NULL;
}
