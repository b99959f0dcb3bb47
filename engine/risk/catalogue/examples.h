/* Runs the examples that catalogue entries carry (docs/catalogue.md). They are only analysed.
 * Results live in the arena. */
#pragma once

#include "engine/formats/doc.h"
#include "engine/risk/analysis.h"

/* Nodes whose key is a line, and whose text is what is expected of it. */
typedef VECTOR(const DocNode *) Examples;

Examples examples_bundled(Arena *arena);
Examples examples_of_owner(Arena *arena, const Catalogue *catalogue);

/* How the line's analysis differs from what is expected, or NULL when it does not. */
const char *example_failure(Arena *arena, const Analyser *analyser, const char *line,
                            const char *expected);

/* One message, with its file and line, for each example that does not hold. */
Strings examples_run(Arena *arena, const Analyser *analyser, const Examples *examples);
