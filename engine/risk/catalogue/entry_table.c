/* Finds entries by name. A key holds programs separated by spaces, each with its spellings
 * separated by bars: "md5sum sha1sum", "python|python3". */
#include "engine/risk/catalogue/entry.h"

#include "engine/base/path.h"
#include "engine/base/text.h"

#include <fnmatch.h>
#include <string.h>

static void add_key(Arena *arena, EntryTable *table, EntrySlot *slot)
{
    const char *name = NULL;
    char *rest = str_copy(arena, doc_key(slot->node));
    while (*rest) {
        const char *spelling = rest;
        rest += strcspn(rest, " |");
        const char separator = *rest;
        if (separator) {
            *rest++ = '\0';
        }
        name = name ? name : spelling;
        if (spelling != name && path_has_glob(spelling)) {
            VECTOR_PUSH(arena, &table->globs, (EntryName){spelling, name, slot});
        } else if (*spelling) {
            VECTOR_PUSH(arena, &table->exact, (EntryName){spelling, name, slot});
        }
        name = separator == '|' ? name : NULL;
    }
}

void entry_table_add(Arena *arena, EntryTable *table, const DocNode *map)
{
    entry_table_add_holding(arena, table, map, "");
}

void entry_table_add_holding(Arena *arena, EntryTable *table, const DocNode *map, const char *text)
{
    for (size_t i = 0; i < doc_count(map); i++) {
        const DocNode *node = doc_at(map, i);
        if (strstr(doc_key(node), text) && !str_equal(doc_key(node), "_shared")) {
            EntrySlot *slot = ARENA_NEW(arena, EntrySlot);
            slot->node = node;
            add_key(arena, table, slot);
        }
    }
}

static const EntryName *find_name(const EntryTable *table, const char *spelling)
{
    for (size_t i = 0; i < table->exact.count; i++) {
        const EntryName *candidate = &table->exact.items[i];
        if (candidate->spelling[0] == spelling[0] && strcmp(candidate->spelling, spelling) == 0) {
            return candidate;
        }
    }
    for (size_t i = 0; i < table->globs.count; i++) {
        if (fnmatch(table->globs.items[i].spelling, spelling, 0) == 0) {
            return &table->globs.items[i];
        }
    }
    return NULL;
}

const Entry *entry_table_find(Arena *arena, const EntryTable *table, const char *spelling,
                              const char **name)
{
    const EntryName *found = find_name(table, spelling);
    if (!found) {
        return NULL;
    }
    if (!found->slot->entry) {
        Error error; /* the tests check bundled entries; a broken one would count as unknown */
        found->slot->entry = entry_compile(arena, found->slot->node, &error);
    }
    *name = found->name;
    return found->slot->entry;
}

static bool check_flags_differ(const Entry *entry, const DocNode *node, Error *error)
{
    for (size_t i = 0; i < entry->flags.count; i++) {
        const FlagName *named = &entry->flags.items[i];
        if (entry_flag(entry, named->name) != named->flag) {
            return doc_fail(node, error, "%s: the flag %s has two meanings", doc_key(node),
                            named->name);
        }
    }
    return true;
}

bool entry_table_check(Arena *arena, const EntryTable *table, Error *error)
{
    for (size_t i = 0; i < table->exact.count; i++) {
        const EntryName *named = &table->exact.items[i];
        EntrySlot *slot = named->slot;
        const EntryName *first = find_name(table, named->spelling);
        if (first && first != named) {
            return doc_fail(slot->node, error, "'%s' is already described at %s:%u",
                            named->spelling, doc_file(first->slot->node), first->slot->node->line);
        }
        if (i && table->exact.items[i - 1].slot == slot) {
            continue;
        }
        slot->entry = entry_compile(arena, slot->node, error);
        if (!slot->entry || !check_flags_differ(slot->entry, slot->node, error) ||
            !entry_table_check(arena, &slot->entry->subcommands, error)) {
            return false;
        }
    }
    return true;
}
