/* What runs on the other side. Only POSIX sh, and the options that every tar has. */
#include "backends/common/transfer/transfer.h"
#include "engine/base/escape.h"
#include "engine/base/path.h"

#include <string.h>

/* A file that an option left out would count as deleted, and macOS would add files of its own. */
#define PLAIN_TAR "unset TAR_OPTIONS; export COPYFILE_DISABLE=1; "

static const char *archive_word(Arena *arena, const char *archive)
{
    return archive ? escape_shell_word(arena, archive) : "-";
}

const char *transfer_unpack_script(Arena *arena, const char *root, const char *archive)
{
    const char *top = escape_shell_word(arena, root);
    const char *file = archive_word(arena, archive);
    /* The directory itself may be a mount point, or lie in one that is not ours to write. */
    return str_format(arena,
                      PLAIN_TAR "{ [ ! -L %s ] || rm -f %s; } && mkdir -p %s && "
                                "{ chmod -R u+rwX %s 2>/dev/null; cd %s; } && "
                                "rm -rf ./* ./.[!.]* ./..?* && tar -x -o -p -f %s%s",
                      top, top, top, top, top, file,
                      archive ? str_format(arena, " && rm -f %s", file) : "");
}

const char *transfer_pack_script(Arena *arena, const char *root, const char *archive)
{
    /* One file that its owner cannot read would fail the whole archive. */
    return str_format(arena,
                      PLAIN_TAR "cd %s && { find . -type d ! -perm -500 -exec chmod u+rx {} \\; -o "
                                "-type f ! -perm -400 -exec chmod u+r {} \\; ; tar -c -f %s .; }",
                      escape_shell_word(arena, root), archive_word(arena, archive));
}

const char *transfer_path(Arena *arena, const RunSpec *spec, const char *root, const char *word)
{
    const char *workspace = spec->places->workspace.root;
    if (*word != '/' || !path_within(workspace, word)) {
        return word;
    }
    return str_format(arena, "%s%s", root, word + strlen(workspace));
}

const char *transfer_directory(Arena *arena, const RunSpec *spec, const char *root)
{
    const char *cwd = spec->places->host->cwd;
    return path_within(spec->places->workspace.root, cwd) ? transfer_path(arena, spec, root, cwd)
                                                          : root;
}

static bool is_shell_name(const char *name)
{
    static const char LETTERS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    return *name && !(*name >= '0' && *name <= '9') && name[strspn(name, LETTERS)] == '\0';
}

Strings transfer_environment(Arena *arena, const RunSpec *spec)
{
    static const char *const LOCAL[] = {"PATH",  "HOME", "USER",   "LOGNAME", "TMPDIR",
                                        "SHELL", "PWD",  "OLDPWD", NULL};
    const Strings named = capset_values(arena, &spec->capabilities->access, CAP_ENV);
    Strings passed = {0};
    for (size_t i = 0; i < spec->environment.count; i++) {
        const char *entry = spec->environment.items[i];
        const char *name = str_copy_n(arena, entry, strcspn(entry, "="));
        const bool is_path = str_starts_with(entry + strlen(name), "=/");
        if (is_shell_name(name) && str_index(LOCAL, name) < 0 &&
            (!is_path || strings_contain(&named, name))) {
            strings_push(arena, &passed, entry);
        }
    }
    return passed;
}

const char *transfer_command(Arena *arena, const RunSpec *spec, const char *root,
                             const Strings *environment)
{
    Text script = text_new(arena);
    text_addf(&script, "cd %s || exit 125; ",
              escape_shell_word(arena, transfer_directory(arena, spec, root)));
    for (size_t i = 0; environment && i < environment->count; i++) {
        text_addf(&script, "export %s; ", escape_shell_word(arena, environment->items[i]));
    }
    text_add(&script, "exec");
    for (size_t i = 0; i < spec->argv.count; i++) {
        const char *word = transfer_path(arena, spec, root, spec->argv.items[i]);
        text_addf(&script, " %s", escape_shell_word(arena, word));
    }
    return text_string(&script);
}
