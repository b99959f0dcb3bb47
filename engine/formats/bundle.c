#include "engine/formats/bundle.h"

#include "engine/base/text.h"

const DocNode *bundle_find(const char *name)
{
    for (size_t i = 0; i < BUNDLED_FILE_COUNT; i++) {
        if (str_equal(BUNDLED_FILES[i].name, name)) {
            return BUNDLED_FILES[i].root;
        }
    }
    return NULL;
}

Strings bundle_strings(Arena *arena, const DocNode *list)
{
    Strings strings = {0};
    for (size_t i = 0; i < doc_count(list); i++) {
        const char *text = doc_text(doc_at(list, i));
        if (text) {
            strings_push(arena, &strings, text);
        }
    }
    return strings;
}
