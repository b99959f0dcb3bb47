#include "engine/manifest/pins.h"

#include "engine/base/encoding.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/manifest/parameters.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A file can change twice within one tick of its clock, and some tick every two seconds. */
enum { SETTLED_SECONDS = 3, CHUNK_BYTES = 64 * 1024, HASH_BYTES = crypto_generichash_BYTES };

static const char *finish_hash(Arena *arena, crypto_generichash_state *state)
{
    unsigned char hash[HASH_BYTES];
    crypto_generichash_final(state, hash, sizeof hash);
    return hex_encode(arena, hash, sizeof hash);
}

const char *pins_hash(Arena *arena, const Text *content)
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
    crypto_generichash_update(&state, (const unsigned char *)text_string(content), content->length);
    return finish_hash(arena, &state);
}

static const char *hash_descriptor(Arena *arena, int fd)
{
    unsigned char *chunk = arena_alloc(arena, CHUNK_BYTES);
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HASH_BYTES);
    for (ssize_t length = 0; (length = TEMP_FAILURE_RETRY(read(fd, chunk, CHUNK_BYTES)));) {
        if (length < 0) {
            return NULL;
        }
        crypto_generichash_update(&state, chunk, (size_t)length);
    }
    return finish_hash(arena, &state);
}

/* Unlike the time of modification, the time of change cannot be set back. */
static const char *stamp_of(Arena *arena, const struct stat *status)
{
    if (time(NULL) - status->st_ctim.tv_sec < SETTLED_SECONDS) {
        return NULL;
    }
    return str_format(arena, "%ju:%ju:%jd:%jd.%ld:%jd.%ld", (uintmax_t)status->st_dev,
                      (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                      (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                      (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

static bool hash_pin(Arena *arena, const Pins *known, Pin *pin)
{
    AUTO_CLOSE int fd = open(pin->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return false;
    }
    if (!S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return false;
    }
    pin->stamp = stamp_of(arena, &status);
    for (size_t i = 0; pin->stamp && i < known->count; i++) {
        if (str_equal(known->items[i].stamp, pin->stamp)) {
            pin->hash = known->items[i].hash;
        }
    }
    pin->hash = pin->hash ? pin->hash : hash_descriptor(arena, fd);
    return pin->hash != NULL;
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *search(Arena *arena, const char *search_path, const char *name)
{
    const Strings directories = strings_split(arena, search_path, ':');
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = path_join(arena, directories.items[i], name);
        if (*path == '/' && is_regular(path) && access(path, X_OK) == 0) {
            return path;
        }
    }
    return NULL;
}

static bool is_output(Arena *arena, const Places *places, const Manifest *manifest,
                      const char *path)
{
    const Strings trees = capset_values(arena, &manifest->preset.capabilities.access, CAP_WRITE);
    for (size_t i = 0; i < trees.count; i++) {
        if (path_within(places_expand(arena, places, trees.items[i]), path)) {
            return true;
        }
    }
    return false;
}

/* The file that a word names, or NULL. The project's data and the tool's output may change. */
static const char *named_file(Arena *arena, const Places *places, const Manifest *manifest,
                              size_t position)
{
    const char *word = manifest->command.items[position];
    const bool runs = manifest_word_is_code(manifest, position);
    const bool in_project = str_starts_with(word, "${");
    if (strstr(word, "{{") || (in_project && !runs)) {
        return NULL;
    }
    const char *path = in_project ? places_expand(arena, places, word)
                                  : path_join(arena, path_parent(arena, manifest->path),
                                              path_expand_home(arena, places->host->home, word));
    if (!is_regular(path) || path_within("/proc", path) || path_within("/sys", path) ||
        path_within("/dev", path)) {
        return NULL;
    }
    const bool may_change =
        !runs && *word == '/' && is_output(arena, places, manifest, path_resolve(arena, path));
    return may_change ? NULL : path;
}

bool pins_find(Arena *arena, const Places *places, const Manifest *manifest,
               const char *search_path, const Pins *known, Pins *pins, Error *error)
{
    for (size_t i = 0; i < manifest->command.count; i++) {
        const char *word = manifest->command.items[i];
        const DocNode *node = doc_at(manifest->command_node, i);
        const char *found = i == 0 && !strchr(word, '/') ? search(arena, search_path, word)
                                                         : named_file(arena, places, manifest, i);
        if (!found && i == 0) {
            return doc_fail(node, error, "command: cannot find the program '%.200s'", word);
        }
        /* Whatever came to have that name later would run unreviewed. */
        const bool runs = manifest_word_is_code(manifest, i);
        if (!found && runs && (i == manifest->script_word || strchr(word, '/'))) {
            return doc_fail(node, error, "command: cannot find the script '%.200s'", word);
        }
        if (!found) {
            continue;
        }
        Pin pin = {.position = i, .path = path_resolve(arena, found), .runs = runs};
        if (places_classify(places, pin.path, false) >= PLACE_SENSITIVE) {
            return doc_fail(node, error, "command: %s is sensitive, denied or Bailiff's own",
                            pin.path);
        }
        /* A program may go by the name of its link, which stays where the sandbox can see it. */
        const char *link = path_resolve_entry(arena, found);
        pin.argument = path_within_any(&places->readable, link) ? link : pin.path;
        if (!hash_pin(arena, known, &pin)) {
            return doc_fail(node, error, "command: cannot read %s: %s", pin.path, strerror(errno));
        }
        VECTOR_PUSH(arena, pins, pin);
    }
    return true;
}
