#include "engine/manifest/template.h"

#include "engine/base/path.h"
#include "engine/manifest/parameters.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *names;        /* without a version, between spaces */
    const char *code_letters; /* the short options that are followed by code */
    const char *data_letters; /* and by another value */
    bool more_code;           /* a code option may come again */
    bool operand_is_code;     /* its first operand is a program's text, not a file */
} Interpreter;

static const Interpreter INTERPRETERS[] = {
    {" sh bash dash zsh ksh mksh ash fish csh tcsh rbash ", "c", "oO", false, false},
    {" python pypy ", "cm", "WX", false, false},
    {" node nodejs bun ", "epr", "", true, false},
    {" perl ", "eE", "I", true, false},
    {" ruby ", "er", "IC", true, false},
    {" php ", "rBRE", "d", true, false},
    {" lua luajit Rscript julia osascript tclsh expect pwsh guile ", "ecE", "", true, false},
    {" awk gawk mawk nawk ", "e", "vF", true, true},
    {" sed gsed ", "e", "", true, true},
};

static const char WRAPPERS[] = " env xargs timeout nice nohup stdbuf setsid ionice time busybox "
                               "chrt taskset watch flock ";
static const char LONG_CODE_OPTIONS[] = " --eval --print --command --expression --source --import "
                                        "--require -Command ";

bool template_split(Arena *arena, const char *word, Placeholder *found)
{
    const char *start = strstr(word, "{{");
    if (!start) {
        return false;
    }
    const char *end = strstr(start + 2, "}}");
    *found = (Placeholder){.before = str_copy_n(arena, word, (size_t)(start - word)), .after = ""};
    if (end) {
        found->inside = str_trim(arena, str_copy_n(arena, start + 2, (size_t)(end - start - 2)));
        found->after = end + 2;
    }
    return true;
}

bool template_is_name(const char *text)
{
    const char *end = text;
    while (isalnum((unsigned char)*end) || *end == '_') {
        end++;
    }
    return end != text && !*end && !isdigit((unsigned char)*text);
}

static bool check_placeholder(Arena *arena, const Manifest *manifest, const DocNode *node,
                              const Placeholder *placeholder, Error *error)
{
    const char *name = placeholder->inside;
    if (!name || !*name) {
        return doc_fail(node, error, "command: expected a name or an expression between {{ and }}");
    }
    const Strings names = manifest_names(arena, manifest);
    if (template_is_name(name) && !strings_contain(&names, name)) {
        const char *meant = str_nearest((const char *const *)strings_to_array(arena, &names), name);
        return doc_fail(node, error, "command: {{%s}} is not in parameters or parameter_bindings%s",
                        name, meant ? str_format(arena, "; did you mean '%s'?", meant) : "");
    }
    const Binding *binding = manifest_binding(manifest, name);
    const char *word = doc_text(node);
    const bool alone =
        !*placeholder->after && str_starts_with(word, "{{") && !strstr(word + 2, "{{");
    return !binding || !binding->is_list || alone ||
           doc_fail(node, error, "command: the list {{%s}} must be an argument of its own", name);
}

static bool is_among(Arena *arena, const char *list, const char *word)
{
    return !strchr(word, ' ') && strstr(list, str_format(arena, " %s ", word));
}

static const Interpreter *find_interpreter(Arena *arena, const char *word)
{
    const char *name = path_name(word);
    name = str_copy_n(arena, name, strcspn(name, "0123456789"));
    for (size_t i = 0; i < COUNT_OF(INTERPRETERS); i++) {
        if (is_among(arena, INTERPRETERS[i].names, name)) {
            return &INTERPRETERS[i];
        }
    }
    return NULL;
}

static bool ends_in_option(const char *word, const char *letters)
{
    return (word[0] == '-' || word[0] == '+') && word[1] && word[1] != '-' &&
           strchr(letters, word[strlen(word) - 1]);
}

static bool refuse_as_code(const Manifest *manifest, size_t position, Error *error)
{
    const char *word = manifest->command.items[position];
    return !strstr(word, "{{") ||
           doc_fail(doc_at(manifest->command_node, position), error,
                    "command: a value in '%.100s' would be run as code; give the placeholder an "
                    "argument of its own, after the program and its code",
                    word);
}

/* Up to the script or the code, every word is the interpreter's own. */
static bool check_interpreter(Arena *arena, Manifest *manifest, const Interpreter *interpreter,
                              size_t first, Error *error)
{
    bool wants_code = false;
    bool has_code = false;
    for (size_t i = first; i < manifest->command.count; i++) {
        const char *word = manifest->command.items[i];
        const char *previous = manifest->command.items[i - 1];
        const bool is_option = word[0] == '-' || word[0] == '+';
        if (!wants_code && i > first && ends_in_option(previous, interpreter->data_letters) &&
            (interpreter->operand_is_code || !strstr(word, "{{"))) {
            continue;
        }
        const bool is_file = !interpreter->operand_is_code || str_equal(previous, "-f");
        if (!is_option && !wants_code && (has_code || is_file)) {
            if (!has_code) {
                VECTOR_PUSH(arena, &manifest->code_words, i);
                manifest->script_word = i;
            }
            return has_code || refuse_as_code(manifest, i, error);
        }
        if (!refuse_as_code(manifest, i, error)) {
            return false;
        }
        if (!is_option && !interpreter->more_code) {
            return true;
        }
        /* A shell takes its other options between -c and the code, and in one word with it. */
        const bool is_cluster = !interpreter->more_code && word[0] == '-' && word[1] != '-' &&
                                strpbrk(word, interpreter->code_letters);
        has_code = has_code || !is_option;
        wants_code = is_option &&
                     (wants_code || is_cluster || ends_in_option(word, interpreter->code_letters) ||
                      is_among(arena, LONG_CODE_OPTIONS, word));
    }
    return true;
}

/* What a wrapper takes before its program: options, assignments and amounts. */
static bool is_wrapper_setting(const char *word)
{
    return strcspn(word, "=") < strcspn(word, "{/") || isdigit((unsigned char)*word) ||
           (*word == '-' && !strstr(word, "{{"));
}

bool template_check_programs(Arena *arena, Manifest *manifest, Error *error)
{
    bool wants_program = true;
    bool wrapped = false;
    for (size_t i = 0; i < manifest->command.count; i++) {
        const char *word = manifest->command.items[i];
        const Interpreter *interpreter =
            wants_program || wrapped ? find_interpreter(arena, word) : NULL;
        if (interpreter || (wants_program && (i == 0 || !is_wrapper_setting(word)))) {
            VECTOR_PUSH(arena, &manifest->code_words, i);
            if (!refuse_as_code(manifest, i, error)) {
                return false;
            }
            wants_program = is_among(arena, WRAPPERS, path_name(word));
            wrapped = wrapped || wants_program;
        }
        if (interpreter) {
            return check_interpreter(arena, manifest, interpreter, i + 1, error);
        }
        wants_program = wants_program || is_among(arena, " -exec -execdir -ok -okdir ", word);
    }
    return true;
}

bool template_check(Arena *arena, Manifest *manifest, Error *error)
{
    for (size_t i = 0; i < manifest->command.count; i++) {
        Placeholder found = {.after = manifest->command.items[i]};
        while (template_split(arena, found.after, &found)) {
            const DocNode *node = doc_at(manifest->command_node, i);
            if (!check_placeholder(arena, manifest, node, &found, error)) {
                return false;
            }
        }
    }
    return template_check_programs(arena, manifest, error);
}
