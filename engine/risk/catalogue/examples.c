#include "engine/risk/catalogue/examples.h"

#include "engine/base/path.h"
#include "engine/base/text.h"
#include "engine/formats/bundle.h"
#include "engine/risk/catalogue/catalogue.h"

#include <string.h>

static void collect(Arena *arena, const DocNode *entries, Examples *examples)
{
    for (size_t i = 0; i < doc_count(entries); i++) {
        const DocNode *listed = doc_get(doc_at(entries, i), "examples");
        for (size_t k = 0; k < doc_count(listed); k++) {
            VECTOR_PUSH(arena, examples, doc_at(listed, k));
        }
        collect(arena, doc_get(doc_at(entries, i), "subcommands"), examples);
    }
}

Examples examples_bundled(Arena *arena)
{
    Examples examples = {0};
    for (size_t i = 0; i < BUNDLED_FILE_COUNT; i++) {
        if (str_starts_with(BUNDLED_FILES[i].name, CATALOGUE_DIRECTORY)) {
            collect(arena, BUNDLED_FILES[i].root, &examples);
        }
    }
    return examples;
}

Examples examples_of_owner(Arena *arena, const Catalogue *catalogue)
{
    Examples examples = {0};
    collect(arena, catalogue->owners_file, &examples);
    return examples;
}

/* Everything that an expectation can ask about, in its own spelling. */
static Strings list_facts(Arena *arena, const Analysis *analysis)
{
    Strings facts = STRINGS(arena, RISK_NAMES[analysis->level]);
    for (size_t i = 0; i < analysis->parts.count; i++) {
        const Part *part = &analysis->parts.items[i];
        strings_push(arena, &facts,
                     str_format(arena, "stem:%s", strings_join(arena, &part->stem, ",")));
        if (part->blocked) {
            strings_push(arena, &facts, "blocked");
        }
        for (size_t k = 0; k < part->needs.count; k++) {
            const Capability *need = &part->needs.items[k];
            strings_push(arena, &facts,
                         str_format(arena, "%s:%s", CAP_KIND_NAMES[need->kind], need->value));
        }
    }
    return facts;
}

static const char *with_absolute_path(Arena *arena, const Host *host, const char *fact)
{
    if (!str_starts_with(fact, "read:") && !str_starts_with(fact, "write:")) {
        return fact;
    }
    const int length = (int)strcspn(fact, ":") + 1;
    const char *path = path_expand_home(arena, host->home, fact + length);
    return str_format(arena, "%.*s%s", length, fact,
                      path_normalise(arena, path_join(arena, host->cwd, path)));
}

const char *example_failure(Arena *arena, const Analyser *analyser, const char *line,
                            const char *expected)
{
    const Analysis analysis = analyse_line(arena, analyser, line);
    const Strings facts = list_facts(arena, &analysis);
    Strings wanted = strings_split(arena, expected, ' ');
    bool met = wanted.count && str_index(RISK_NAMES, wanted.items[0]) >= 0;
    if (!strings_contain(&wanted, "blocked")) {
        strings_push(arena, &wanted, "!blocked");
    }
    for (size_t i = 0; i < wanted.count; i++) {
        const bool absent = wanted.items[i][0] == '!';
        const char *fact =
            with_absolute_path(arena, analyser->places->host, wanted.items[i] + (absent ? 1 : 0));
        met = met && strings_contain(&facts, fact) != absent;
    }
    return met ? NULL
               : str_format(arena, "'%s' gives '%s', not '%s'", line,
                            strings_join(arena, &facts, " "), expected);
}

Strings examples_run(Arena *arena, const Analyser *analyser, const Examples *examples)
{
    Strings failures = {0};
    for (size_t i = 0; i < examples->count; i++) {
        const DocNode *example = examples->items[i];
        const char *line = doc_key(example);
        const char *expected = doc_text(example);
        const char *failure = line && expected ? example_failure(arena, analyser, line, expected)
                                               : "expected 'command line: expectation'";
        if (failure) {
            strings_push(arena, &failures,
                         str_format(arena, "%s:%u: %s", doc_file(example), example->line, failure));
        }
    }
    return failures;
}
