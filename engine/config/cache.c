#include "engine/config/cache.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/platform.h"
#include "engine/config/rule_file.h"
#include "engine/config/rule_index.h"
#include "engine/formats/doc_pack.h"
#include "engine/formats/doc_value.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_WORTH_CACHING = 2048,
    MOST_CACHE_BYTES = 32 * DOC_MAX_BYTES,
};

enum { CONFIG_FILE, RULE_FILE, SOURCE_COUNT };

typedef struct {
    unsigned char bytes[crypto_shorthash_siphashx24_BYTES];
} Digest;

/* The packed settings follow, and then the index of rules. */
typedef struct {
    Digest checksum; /* of all that follows it */
    Digest stamp;    /* of the program and the sources */
    uint64_t settings_size;
} Header;

typedef struct {
    const char *paths[SOURCE_COUNT];
    Text contents[SOURCE_COUNT];
    Digest stamp;
} Sources;

/* Against accidents only: whoever can write the cache can read the signing key too. */
static Digest digest_after(Digest earlier, const void *bytes, size_t length)
{
    Digest digest;
    (void)crypto_shorthash_siphashx24(digest.bytes, bytes, length, earlier.bytes); /* cannot fail */
    return digest;
}

static Digest checksum_of(const Text *cache)
{
    return digest_after((Digest){{0}}, cache->bytes + sizeof(Digest),
                        cache->length - sizeof(Digest));
}

static bool digest_equal(Digest left, Digest right)
{
    return memcmp(left.bytes, right.bytes, sizeof left.bytes) == 0;
}

/* Sized beforehand, because fresh pages are most of what a cached load costs. */
static bool read_whole(Arena *arena, const char *path, size_t limit, Text *content,
                       struct stat *status)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0 || fstat(fd, status) != 0 || !S_ISREG(status->st_mode) ||
        (size_t)status->st_size > limit) {
        return false;
    }
    const size_t size = (size_t)status->st_size;
    *content = (Text){arena, arena_alloc(arena, size + 1), size, size + 1};
    return read(fd, content->bytes, size + 1) == status->st_size;
}

static bool are_large(const Sources *sources)
{
    off_t size = 0;
    for (size_t i = 0; i < SOURCE_COUNT; i++) {
        struct stat status;
        size += stat(sources->paths[i], &status) == 0 ? status.st_size : 0;
    }
    return size >= LEAST_WORTH_CACHING;
}

static bool stamp_program(Digest *stamp)
{
    char room[PATH_MAX];
    struct stat status;
    if (stat(platform_own_program(room), &status) != 0) {
        return false;
    }
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctime};
    *stamp = digest_after((Digest){{0}}, facts, sizeof facts);
    /* As a library, Bailiff can change while the program does not. */
    *stamp = digest_after(*stamp, BAILIFF_VERSION, sizeof BAILIFF_VERSION);
    return true;
}

static bool read_sources(Arena *arena, Sources *sources)
{
    if (!stamp_program(&sources->stamp)) {
        return false;
    }
    for (size_t i = 0; i < SOURCE_COUNT; i++) {
        const char *path = sources->paths[i];
        Text *content = &sources->contents[i];
        struct stat status;
        Error ignored;
        *content = text_new(arena);
        if (!config_check_ownership(path, &ignored) ||
            (!read_whole(arena, path, DOC_MAX_BYTES, content, &status) &&
             (lstat(path, &status) == 0 || errno != ENOENT))) {
            return false;
        }
        sources->stamp = digest_after(sources->stamp, text_string(content), content->length);
    }
    return true;
}

static bool is_private(const struct stat *status)
{
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static const char *cache_path(Arena *arena, const Host *host)
{
    return path_join(arena, host->state_directory, "config.cache");
}

static bool recall(Arena *arena, const Host *host, const Sources *sources, Config *config)
{
    Text cache;
    Header header;
    struct stat status;
    if (!read_whole(arena, cache_path(arena, host), MOST_CACHE_BYTES, &cache, &status) ||
        !is_private(&status) || cache.length < sizeof header) {
        return false;
    }
    memcpy(&header, cache.bytes, sizeof header);
    if (!digest_equal(header.stamp, sources->stamp) ||
        !digest_equal(header.checksum, checksum_of(&cache))) {
        return false;
    }
    const char *const *paths = sources->paths;
    const DocNode *settings =
        doc_unpack(arena, paths[CONFIG_FILE], cache.bytes + sizeof header, header.settings_size);
    const size_t start = sizeof header + header.settings_size;
    RuleIndex *index = ARENA_NEW(arena, RuleIndex);
    *index = (RuleIndex){cache.bytes + start, cache.length - start, paths[CONFIG_FILE],
                         paths[RULE_FILE]};
    Error ignored;
    if (!config_read(arena, host, settings, config, &ignored)) {
        return false;
    }
    config->index = index;
    return rule_index_placed(arena, index, &config->rules, &ignored);
}

static void remember(Arena *arena, const Host *host, Digest stamp, const DocNode *settings,
                     const Config *config)
{
    /* Neither makes the directory, nor leaves root's file in a user's. */
    struct stat status;
    if (stat(host->state_directory, &status) != 0 || !is_private(&status)) {
        return;
    }
    AUTO_ARENA Arena *scratch = arena_child(arena);
    Text cache = text_new(scratch);
    Header header = {.stamp = stamp};
    text_add_bytes(&cache, (const char *)&header, sizeof header);
    doc_pack(&cache, settings, doc_field(settings, "rules"));
    header.settings_size = cache.length - sizeof header;
    rule_index_pack(&cache, config);
    memcpy(cache.bytes, &header, sizeof header);
    header.checksum = checksum_of(&cache);
    memcpy(cache.bytes, &header, sizeof header);

    const char *path = cache_path(scratch, host);
    Error ignored;
    (void)unlink(path); /* so that its mode is not inherited; there may be none */
    if (!file_replace(scratch, path, &cache, &ignored)) {
        return; /* the next process reads the sources again */
    }
}

/* From the bytes that were stamped, since the files may be changing. */
static bool compile(Arena *arena, const Host *host, const Sources *sources, Config *config,
                    Error *error)
{
    const DocNode *roots[SOURCE_COUNT];
    for (size_t i = 0; i < SOURCE_COUNT; i++) {
        const Text *content = &sources->contents[i];
        roots[i] =
            doc_parse(arena, sources->paths[i], text_string(content), content->length, error);
        if (!roots[i]) {
            return false;
        }
    }
    if (!config_read(arena, host, roots[CONFIG_FILE], config, error) ||
        !rules_read(arena, roots[RULE_FILE], &config->rules, error)) {
        return false;
    }
    remember(arena, host, sources->stamp, roots[CONFIG_FILE], config);
    return true;
}

/* Frees the contents at once, so that the cache is read into the same pages. */
static bool stamp_sources(Arena *arena, Sources *sources)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    return read_sources(scratch, sources);
}

bool config_load_cached(Arena *arena, const Host *host, Config *config, Error *error)
{
    Sources sources = {.paths = {config_path(arena, host), rule_file_path(arena, host)}};
    if (are_large(&sources) && stamp_sources(arena, &sources) &&
        (recall(arena, host, &sources, config) ||
         (read_sources(arena, &sources) && compile(arena, host, &sources, config, error)))) {
        return true;
    }
    /* Also after a fault in the files, so that it is reported in one way only. */
    return config_load(arena, host, config, error);
}
