#include "tui/agent/rules/reading.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/utf8.h"
#include "tui/agent/setup/settings.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_FILE = 8 << 20 };

const char *reading_text(const Reading *reading, const char *path)
{
    Text content = text_new(reading->arena);
    if (!file_read_text(path, LARGEST_FILE, &content, reading->error)) {
        return errno == ENOENT || errno == ENOTDIR ? "" : NULL;
    }
    size_t line = 0;
    const char *fault = utf8_find_fault(text_string(&content), content.length, &line);
    if (fault) {
        error_set(reading->error, "%s:%zu: %s", path, line, fault);
        return NULL;
    }
    return import_with_line_feeds(reading->arena, text_string(&content));
}

bool reading_json(const Reading *reading, const char *name, const char *text, const JsonSpan **root)
{
    JsonSource source = {reading->arena, name, text, reading->agent->kind == AGENT_GEMINI, NULL};
    if (!source_parse(&source, reading->error)) {
        return false;
    }
    *root = source.root;
    return !*root || (*root)->kind == SPAN_OBJECT ||
           source_reject(&source, (*root)->start, "the settings must be an object", reading->error);
}

bool reading_json_file(const Reading *reading, const char *path, const JsonSpan **root)
{
    const char *text = reading_text(reading, path);
    return text && reading_json(reading, path, text, root);
}

bool reading_list(const Reading *reading, const char *directory, const char *ending, Strings *paths)
{
    Strings names = {0};
    if (!directory_list(reading->arena, directory, &names, reading->error)) {
        return errno == ENOTDIR;
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(reading->arena, directory, names.items[i]);
        if (str_ends_with(path, ending) && !file_is_directory(path)) {
            strings_push(reading->arena, paths, path);
        }
    }
    return true;
}

bool reading_reject(const Reading *reading, const char *path, const char *text, const char *at,
                    const char *cause)
{
    const JsonSource source = {.arena = reading->arena, .name = path, .text = text};
    return source_reject(&source, at, cause, reading->error);
}

Strings reading_strings(const Reading *reading, const JsonSpan *value)
{
    Strings strings = {0};
    if (value && value->kind == SPAN_STRING) {
        strings_push(reading->arena, &strings, value->string);
    }
    for (size_t i = 0; value && i < value->children.count; i++) {
        if (value->children.items[i]->kind == SPAN_STRING) {
            strings_push(reading->arena, &strings, value->children.items[i]->string);
        }
    }
    return strings;
}

const char *reading_user_directory(const Reading *reading)
{
    return path_parent(reading->arena,
                       settings_path(reading->arena, reading->host, reading->agent, NULL));
}

const char *reading_variable(const Reading *reading, const char *name, const char *otherwise)
{
    const char *value = environment_get(&reading->host->environment, name);
    return value && *value ? path_join(reading->arena, reading->host->cwd, value) : otherwise;
}

bool reading_has_flag(const Reading *reading, const char *flag)
{
    return strings_contain(&reading->arguments, flag) || environment_get(&reading->arguments, flag);
}

Strings reading_flag(const Reading *reading, const char *flag, bool takes_many)
{
    const size_t length = strlen(flag);
    Strings values = {0};
    bool is_open = false;
    for (size_t i = 0; i < reading->arguments.count; i++) {
        const char *word = reading->arguments.items[i];
        if (str_starts_with(word, flag) && word[length] == '=') {
            strings_push(reading->arena, &values, word + length + 1);
            is_open = false;
        } else if (*word == '-') {
            is_open = str_equal(word, flag);
        } else if (is_open) {
            strings_push(reading->arena, &values, word);
            is_open = takes_many;
        }
    }
    return values;
}
