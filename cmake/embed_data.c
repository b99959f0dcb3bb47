/* Build step: embed_data OUTPUT.c ROOT NAME... turns YAML files into the table of bundle.h.
 * A broken file fails the build. */
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/formats/doc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_NAME = 3, BYTES_PER_LINE = 100 };

static const char *later(const char *end, const char *string)
{
    const char *string_end = string ? string + strlen(string) + 1 : end;
    return string_end > end ? string_end : end;
}

/* The end of the last string that the subtree uses. */
static const char *text_end(const DocNode *node, const char *end)
{
    end = later(later(end, doc_key(node)), doc_text(node));
    for (size_t i = 0; i < doc_count(node); i++) {
        end = text_end(doc_at(node, i), end);
    }
    return end;
}

static void add_document(Text *source, size_t number, const DocNode *root)
{
    const char *text = doc_file(root); /* the first string, right after the last node */
    const size_t node_count = (size_t)(text - (const char *)root) / sizeof(DocNode);
    const size_t text_size = (size_t)(text_end(root, later(text, text)) - text);

    text_addf(source, "static const struct { DocNode nodes[%zu]; char text[%zu]; } DOC_%zu = {{\n",
              node_count, text_size + 1, number);
    for (const DocNode *node = root; node < root + node_count; node++) {
        text_addf(source, "{%u,%u,%u,%u,%u,%u},\n", node->kind, node->line, node->count, node->file,
                  node->key, node->content);
    }
    text_add(source, "}, \"");
    for (size_t i = 0; i < text_size; i++) {
        text_addf(source, "\\%03o%s", (unsigned char)text[i], i % BYTES_PER_LINE ? "" : "\"\n\"");
    }
    text_add(source, "\"};\n");
}

static bool embed(Arena *arena, void *context, Error *error)
{
    char *const *arguments = context;
    Text source = text_new(arena);
    Text table = text_new(arena);
    size_t count = 0;

    text_add(&source, "#include \"engine/formats/bundle.h\"\n");
    for (const char *name; (name = arguments[FIRST_NAME + count]); count++) {
        Text yaml = text_new(arena);
        if (!file_read(path_join(arena, arguments[2], name), DOC_MAX_BYTES, &yaml, error)) {
            return false;
        }
        const DocNode *root = doc_parse(arena, name, text_string(&yaml), yaml.length, error);
        if (!root) {
            return false;
        }
        add_document(&source, count, root);
        text_addf(&table, "{\"%s\", DOC_%zu.nodes},\n", name, count);
    }
    text_addf(&source, "const BundledFile BUNDLED_FILES[] = {\n%s};\n", text_string(&table));
    text_addf(&source, "const size_t BUNDLED_FILE_COUNT = %zu;\n", count);
    AUTO_CLOSE int fd =
        open(arguments[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE_MODE);
    return (fd >= 0 && fd_write_all(fd, text_string(&source), source.length)) ||
           error_errno(error, "cannot write %s", arguments[1]);
}

int main(int argc, char **argv)
{
    AUTO_ARENA Arena *arena = arena_new();
    Error error = {"usage: embed_data OUTPUT.c ROOT NAME..."};
    if (argc > FIRST_NAME && arena && arena_guard(arena, embed, argv, &error)) {
        return EXIT_SUCCESS;
    }
    (void)fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
