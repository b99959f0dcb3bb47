#include "engine/config/rule_file.h"

#include "engine/base/file.h"
#include "engine/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>

typedef struct {
    Text text;
    bool invalid; /* some text was not UTF-8 */
} Writer;

const char *rule_file_path(Arena *arena, const Host *host)
{
    return path_join(arena, host->config_directory, "rules.yaml");
}

static void add_quoted(Writer *writer, const char *string)
{
    const char *quoted = doc_quote(writer->text.arena, string);
    writer->invalid = writer->invalid || !quoted;
    text_add(&writer->text, quoted ? quoted : "");
}

static void add_string(Writer *writer, const char *key, const char *string)
{
    if (string) {
        text_addf(&writer->text, ", %s: ", key);
        add_quoted(writer, string);
    }
}

static void add_list(Writer *writer, const char *key, const Strings *list)
{
    for (size_t i = 0; i < list->count; i++) {
        text_add(&writer->text, i ? ", " : str_format(writer->text.arena, ", %s: [", key));
        add_quoted(writer, list->items[i]);
    }
    text_add(&writer->text, list->count ? "]" : "");
}

const char *rule_file_line(Arena *arena, const Rule *rule)
{
    Writer writer = {text_new(arena), false};
    text_addf(&writer.text, "- {action: %s", ACTION_NAMES[rule->action]);
    add_list(&writer, "prefix", &rule->prefix);
    add_string(&writer, "glob", rule->glob);
    add_string(&writer, "regex", rule->regex);
    add_string(&writer, "path", rule->path);
    text_add(&writer.text, rule->only_writes ? ", only_writes: true" : "");
    add_string(&writer, "when", rule->when);
    if (rule->priority) {
        text_addf(&writer.text, ", priority: %" PRId64, rule->priority);
    }
    text_add(&writer.text, rule->dangerous ? ", dangerous: true" : "");
    add_list(&writer, "read", &rule->read);
    add_list(&writer, "write", &rule->write);
    add_list(&writer, "net", &rule->net);
    add_list(&writer, "env", &rule->env);
    add_list(&writer, "socket", &rule->socket);
    add_list(&writer, "listen", &rule->listen);
    add_string(&writer, "backend", rule->backend);
    add_string(&writer, "message", rule->message);
    text_add(&writer.text, "}\n");
    return writer.invalid ? NULL : text_string(&writer.text);
}

static bool parse_rules(Arena *arena, const char *path, const Text *yaml, Rules *rules,
                        Error *error)
{
    const DocNode *root = doc_parse(arena, path, text_string(yaml), yaml->length, error);
    return root && rules_read(arena, root, rules, error);
}

static const char *checked_line(Arena *arena, const Rule *rule, Error *error)
{
    static const char NAME[] = "rule";
    const char *line = rule_file_line(arena, rule);
    if (!line) {
        error_set(error, "a rule must be UTF-8 text");
        return NULL;
    }
    Text yaml = text_new(arena);
    text_add(&yaml, line);
    if (parse_rules(arena, NAME, &yaml, &(Rules){0}, error)) {
        return line;
    }
    error_set(error, "%s", error->message + strlen(NAME) + strlen(":1: "));
    return NULL;
}

bool rule_file_check(Arena *arena, const Rule *rule, Error *error)
{
    return checked_line(arena, rule, error) != NULL;
}

static bool extend(Arena *arena, const char *path, const Rules *rules, Text *yaml, size_t *added,
                   Error *error)
{
    Rules old = {0};
    Strings lines = {0};
    if (!parse_rules(arena, path, yaml, &old, error)) {
        return false;
    }
    for (size_t i = 0; i < old.count; i++) {
        strings_push(arena, &lines, rule_file_line(arena, &old.items[i]));
    }
    text_add(yaml, yaml->length && yaml->bytes[yaml->length - 1] != '\n' ? "\n" : "");
    for (size_t i = 0; i < rules->count; i++) {
        const char *line = checked_line(arena, &rules->items[i], error);
        if (!line) {
            return false;
        }
        if (!strings_contain(&lines, line)) {
            strings_push(arena, &lines, line);
            text_add(yaml, line);
        }
    }
    *added = lines.count - old.count;
    if (yaml->length > DOC_MAX_BYTES) {
        return error_set(error, "%s would pass the limit of 1 MiB", path);
    }
    Rules all = {0};
    return (parse_rules(arena, path, yaml, &all, error) && all.count == lines.count) ||
           error_set(error,
                     "cannot add to %s: it must be UTF-8, with a - at the very start of each "
                     "rule's line",
                     path);
}

bool rule_file_add(Arena *arena, const Host *host, const Rules *rules, size_t *added, Error *error)
{
    if (!directory_make(arena, host->config_directory, error)) {
        return false;
    }
    AUTO_CLOSE int lock = open(host->config_directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX) != 0) {
        return error_errno(error, "cannot lock %s", host->config_directory);
    }
    /* Resolved, so that a link into the owner's dotfiles stays a link. */
    const char *path = path_resolve(arena, rule_file_path(arena, host));
    Text yaml = text_new(arena);
    if (!file_read(path, DOC_MAX_BYTES, &yaml, error)) {
        if (errno != ENOENT) {
            return false;
        }
        text_add(&yaml,
                 "# Rules from `bailiff rules add` and `import`. Edit or delete them freely.\n");
    }
    return extend(arena, path, rules, &yaml, added, error) &&
           (*added == 0 || file_replace(arena, path, &yaml, error));
}
