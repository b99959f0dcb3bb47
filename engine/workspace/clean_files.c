/* The record lies beside the index of names, and is a sorted array of the files' hashes. A damaged
 * one only fails to match. */
#include "engine/workspace/clean_files.h"

#include "engine/base/clock.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/workspace/name_index.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HASH_SIZE = crypto_shorthash_BYTES,
    LEAST_RECORDED = 256, /* fewer files are quickly read */
    RACY_SECONDS = 2,     /* a file can change twice within a tick of its clock */
};

static int compare_hashes(const void *left, const void *right)
{
    return memcmp(left, right, HASH_SIZE);
}

/* False for a file that is not to be remembered. Other rules give other hashes. */
static bool hash_file(const char *path, size_t rules, int64_t settled, unsigned char *hash)
{
    static const unsigned char KEY[crypto_shorthash_KEYBYTES] = {0};
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_ctim.tv_sec >= settled) {
        return false;
    }
    const uint64_t facts[] = {rules,
                              str_hash(path),
                              status.st_ino,
                              (uint64_t)status.st_size,
                              (uint64_t)status.st_ctim.tv_sec,
                              (uint64_t)status.st_ctim.tv_nsec};
    return crypto_shorthash(hash, (const unsigned char *)facts, sizeof facts, KEY) == 0;
}

static void save(Arena *arena, const char *file, Text *hashes)
{
    Error unsaved; /* then the next run reads the files again */
    qsort(hashes->bytes, hashes->length / HASH_SIZE, HASH_SIZE, compare_hashes);
    const bool is_saved = directory_make(arena, path_parent(arena, file), &unsaved) &&
                          file_replace(arena, file, hashes, &unsaved);
    (void)is_saved;
}

Strings clean_files_sift(Arena *arena, const Host *host, const char *root, SecretKinds *kinds,
                         const Strings *paths)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    const char *file =
        str_format(scratch, "%s/clean-%zx", name_index_directory(scratch, host), str_hash(root));
    const bool is_recorded = paths->count >= LEAST_RECORDED;
    Text known = text_new(scratch);
    Error missing;
    if (is_recorded &&
        !file_read(file, (size_t)NAME_INDEX_MAX_NAMES * HASH_SIZE, &known, &missing)) {
        text_truncate(&known, 0);
    }
    const size_t rules = is_recorded ? secret_kinds_hash(kinds) : 0;
    const int64_t settled = clock_wall_ms() / MS_PER_SECOND - RACY_SECONDS;
    Text clean = text_new(scratch);
    size_t added = 0;
    Strings secrets = {0};
    for (size_t i = 0; i < paths->count; i++) {
        unsigned char hash[HASH_SIZE];
        const bool has_hash = is_recorded && hash_file(paths->items[i], rules, settled, hash);
        const bool is_known =
            has_hash &&
            bsearch(hash, text_string(&known), known.length / HASH_SIZE, HASH_SIZE, compare_hashes);
        if (!is_known && secret_is_of_kind(kinds, paths->items[i])) {
            strings_push(arena, &secrets, paths->items[i]);
        } else if (is_known || (has_hash && access(paths->items[i], R_OK) == 0)) {
            text_add_bytes(&clean, (const char *)hash, sizeof hash);
            added += !is_known;
        }
    }
    if (added >= LEAST_RECORDED) {
        save(scratch, file, &clean);
    }
    return secrets;
}
