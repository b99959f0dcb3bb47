#include "engine/risk/catalogue/catalogue.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/formats/bundle.h"
#include "engine/formats/doc_value.h"

#include <string.h>

const char *const RISK_NAMES[] = {"safe", "caution", "unknown", "dangerous", NULL};

static bool read_blocked(Catalogue *catalogue, Error *error)
{
    static const char *const KEYS[] = {"reason", "commands", "words", "removes", "writes", NULL};
    Arena *arena = catalogue->arena;
    const DocNode *list = bundle_find("data/blocked.yaml");
    for (size_t i = 0; i < doc_count(list); i++) {
        const DocNode *node = doc_at(list, i);
        BlockedPattern pattern = {0};
        if (!doc_expect_fields(node, KEYS, error) ||
            !doc_string(doc_get(node, "reason"), &pattern.reason, error) ||
            !doc_strings(arena, doc_get(node, "commands"), &pattern.commands, error) ||
            !doc_strings(arena, doc_get(node, "words"), &pattern.words, error) ||
            !doc_strings(arena, doc_get(node, "removes"), &pattern.removes, error) ||
            !doc_strings(arena, doc_get(node, "writes"), &pattern.writes, error)) {
            return false;
        }
        if (!pattern.reason) {
            return doc_fail(node, error, "a blocked pattern needs a reason");
        }
        VECTOR_PUSH(arena, &catalogue->blocked, pattern);
    }
    return true;
}

static bool read_owners(Catalogue *catalogue, const Host *host, Error *error)
{
    Arena *arena = catalogue->arena;
    const char *path = path_join(arena, host->config_directory, "catalogue.yaml");
    const DocNode *root = config_load_trusted(arena, path, error);
    if (!root || !doc_expect_map(root, error)) {
        return false;
    }
    catalogue->owners_file = root;
    entry_table_add(arena, &catalogue->owners, root);
    return entry_table_check(arena, &catalogue->owners, error);
}

Catalogue *catalogue_open(Arena *arena, const Host *host, Error *error)
{
    Catalogue *catalogue = ARENA_NEW(arena, Catalogue);
    catalogue->arena = arena;
    return read_blocked(catalogue, error) && read_owners(catalogue, host, error) ? catalogue : NULL;
}

/* Lists the bundled entries whose key holds `text`; "" lists them all. */
static void list_bundled(Catalogue *catalogue, const char *text, EntryTable *table)
{
    for (size_t i = 0; i < BUNDLED_FILE_COUNT; i++) {
        if (str_starts_with(BUNDLED_FILES[i].name, CATALOGUE_DIRECTORY)) {
            entry_table_add_holding(catalogue->arena, table, BUNDLED_FILES[i].root, text);
        }
    }
}

enum { RECENT_SLOTS = 512, RECENT_SPELLING_SIZE = 32 };

struct RecentLookup {
    char spelling[RECENT_SPELLING_SIZE];
    const char *name;
    const Entry *entry; /* NULL if there is none */
};

static const Entry *find_listed(Catalogue *catalogue, const char *spelling, const char **name)
{
    const size_t size = strlen(spelling) + 1;
    if (size > RECENT_SPELLING_SIZE) {
        return entry_table_find(catalogue->arena, &catalogue->bundled, spelling, name);
    }
    RecentLookup *recent = &catalogue->recent[str_hash(spelling) % RECENT_SLOTS];
    if (!str_equal(recent->spelling, spelling)) {
        recent->entry =
            entry_table_find(catalogue->arena, &catalogue->bundled, spelling, &recent->name);
        memcpy(recent->spelling, spelling, size);
    }
    *name = recent->entry ? recent->name : *name;
    return recent->entry;
}

/* Listing every entry costs more than judging a usual line, so the first few programs are looked
 * for in the files themselves. */
static const Entry *find_bundled(Catalogue *catalogue, const char *spelling, const char **name)
{
    enum { DIRECT_LOOKUPS = 8 };
    if (catalogue->lookups++ < DIRECT_LOOKUPS) {
        EntryTable candidates = {0};
        list_bundled(catalogue, spelling, &candidates);
        candidates.globs.count = 0; /* an exact name outranks them, and not all are listed */
        const Entry *entry = entry_table_find(catalogue->arena, &candidates, spelling, name);
        if (entry) {
            return entry;
        }
    }
    if (!catalogue->bundled.exact.count) {
        list_bundled(catalogue, "", &catalogue->bundled);
        catalogue->recent = arena_array(catalogue->arena, RECENT_SLOTS, sizeof(RecentLookup));
    }
    return find_listed(catalogue, spelling, name);
}

const Entry *catalogue_find(Catalogue *catalogue, const char *spelling, const char **name)
{
    const Entry *entry = entry_table_find(catalogue->arena, &catalogue->owners, spelling, name);
    return entry ? entry : find_bundled(catalogue, spelling, name);
}
