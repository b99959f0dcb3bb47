/* What other programs write: git's config and index, the settings of ssh and of package managers,
 * and error messages. Includes are not followed, since they could name any file. */
#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "engine/denials/error_paths.h"
#include "engine/foreign/packages_filter.h"
#include "engine/foreign/ssh_config.h"
#include "engine/workspace/git_config.h"
#include "engine/workspace/git_index.h"
#include "tests/fuzz/harness.h"

#include <string.h>

void *fuzz_prepare(Arena *arena, const Scratch *scratch)
{
    Scratch *copy = ARENA_NEW(arena, Scratch);
    *copy = *scratch;
    /* With this beside it, an index is read to its end. */
    fuzz_write(arena, path_join(arena, scratch->workspace.root, ".git/sharedindex.0"), &(Text){0});
    return copy;
}

static void check_git(Arena *arena, const char *path)
{
    const GitSettings settings = git_config_file_read(arena, path);
    const Strings remotes = git_settings_subsections(arena, &settings, "remote", "url");
    for (size_t i = 0; i < remotes.count; i++) {
        REQUIRE(git_settings_get(&settings, str_format(arena, "remote.%s.url", remotes.items[i])));
    }
}

static void check_index(Arena *arena, const char *git_directory, const Text *input)
{
    const bool is_index = str_starts_with(text_string(input), "DIRC");
    REQUIRE(!git_index_tracks(arena, git_directory, "src/.env") || is_index);
    REQUIRE(!git_index_tracks(arena, git_directory, "src/") || is_index);
}

static void check_absolute(const Strings *paths)
{
    REQUIRE(paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        REQUIRE(paths->items[i][0] == '/');
    }
}

static void check_ssh(Arena *arena, const Host *host, const char *path)
{
    const char *command = str_format(arena, "ssh -F %s", escape_shell_word(arena, path));
    const SshRoute route = ssh_config_route(arena, host, command, "a.test", NULL);
    REQUIRE(route.host && route.port);
    check_absolute(&route.identities);
    check_absolute(&route.known_hosts);
}

static Settings parse(Arena *arena, PackageTool tool, const char *text)
{
    if (tool == TOOL_UV || tool == TOOL_CARGO) {
        return settings_parse_toml(arena, text);
    }
    return tool == TOOL_PIP ? settings_parse_ini(arena, text) : settings_parse_lines(arena, text);
}

/* No value may smuggle a setting that was left out into the sandbox's copy. */
static void check_packages(Arena *arena, const Host *host, PackageTool tool, const char *text)
{
    const Settings all = parse(arena, tool, text);
    const Packages packages = {tool, .settings = packages_filter(arena, host, tool, &all)};
    const Settings copy = parse(arena, tool, packages_format(arena, tool, &packages.settings));
    REQUIRE(packages_filter(arena, host, tool, &copy).count == copy.count);
    REQUIRE(copy.count <= packages.settings.count);
    const Strings addresses = packages_addresses(arena, &packages);
    for (size_t i = 0; i < addresses.count; i++) {
        REQUIRE(strstr(addresses.items[i], "://"));
    }
    const Strings paths = packages_paths(arena, &packages);
    if (paths.count) {
        check_absolute(&paths);
    }
}

static void check_error_paths(Arena *arena, const Text *output)
{
    const ErrorPaths error_paths = error_paths_find(arena, output);
    REQUIRE(error_paths.count <= MOST_ERROR_PATHS);
    for (size_t i = 0; i < error_paths.count; i++) {
        const Strings *paths = &error_paths.items[i].paths;
        for (size_t n = 0; n < paths->count; n++) {
            REQUIRE(strlen(paths->items[n]) <= output->length);
        }
    }
}

void fuzz_one(Arena *arena, void *prepared, const Text *input)
{
    const Scratch *scratch = prepared;
    const char *path = path_join(arena, scratch->workspace.root, ".git/index");
    fuzz_write(arena, path, input);
    check_git(arena, path);
    check_index(arena, path_parent(arena, path), input);
    if (!strcasestr(text_string(input), "include")) {
        check_ssh(arena, &scratch->host, path);
    }
    const char *text = settings_file_text(arena, path);
    for (PackageTool tool = TOOL_NPM; text && tool < PACKAGE_TOOLS; tool++) {
        check_packages(arena, &scratch->host, tool, text);
    }
    check_error_paths(arena, input);
}
