/* What other programs write: git's config, index, refs and objects, the settings of ssh and of
 * package managers, and error messages. Includes are not followed, since they could name any file.
 */
#include "engine/base/escape.h"
#include "engine/base/path.h"
#include "engine/denials/error_paths.h"
#include "engine/foreign/packages_filter.h"
#include "engine/foreign/ssh_config.h"
#include "engine/workspace/git_changes.h"
#include "engine/workspace/git_config.h"
#include "engine/workspace/git_index.h"
#include "tests/fuzz/harness.h"

#include <string.h>
#include <zlib.h>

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

static bool wants_all(const void *context, const char *path)
{
    (void)context;
    return path != NULL;
}

static void add_deflated(Text *out, const Text *content)
{
    uLongf size = compressBound(content->length);
    Bytef *bytes = arena_buffer(out->arena, size);
    REQUIRE(compress2(bytes, &size, (const Bytef *)text_string(content), content->length, 0) ==
            Z_OK);
    text_add_bytes(out, (const char *)bytes, size);
}

/* Its id is `digit` throughout. */
static const char *write_loose(Arena *arena, const char *git, char digit, const char *type,
                               const Text *content)
{
    char id[41] = "";
    memset(id, digit, sizeof id - 1);
    Text plain = text_new(arena);
    Text file = text_new(arena);
    text_addf(&plain, "%s %zu", type, content->length);
    text_add_char(&plain, '\0');
    text_add_bytes(&plain, text_string(content), content->length);
    add_deflated(&file, &plain);
    fuzz_write(arena, str_format(arena, "%s/objects/%.2s/%s", git, id, id + 2), &file);
    return str_copy(arena, id);
}

static void add_packed(Text *pack, unsigned type, const Text *content, size_t distance)
{
    size_t rest = content->length >> 4U;
    text_add_char(pack, (char)((rest ? 0x80U : 0) | type << 4U | (content->length & 0xfU)));
    for (; rest; rest >>= 7U) {
        text_add_char(pack, (char)((rest > 0x7f ? 0x80U : 0) | (rest & 0x7fU)));
    }
    if (distance) {
        text_add_char(pack, (char)distance);
    }
    add_deflated(pack, content);
}

/* A pack in which the input is a delta, with the id 0000..., and a raw entry, with 0100.... */
static void write_pack(Arena *arena, const char *git, const Text *input)
{
    enum { HEADER = 12, NAMES = 1032, OFFSETS = NAMES + 2 * 24 };
    Text pack = text_new(arena);
    Text base = text_new(arena);
    char index[OFFSETS + 8] = "\377tOc\0\0\0\2";
    text_add(&pack, "PACK........");
    text_add(&base, "0123456789");
    add_packed(&pack, GIT_BLOB, &base, 0);
    index[NAMES - 1] = 2;
    index[NAMES + 20] = 1;
    index[OFFSETS + 3] = (char)pack.length;
    add_packed(&pack, 6, input, pack.length - HEADER);
    for (size_t i = 0; i < 4; i++) {
        index[OFFSETS + 7 - i] = (char)(pack.length >> 8 * i);
    }
    text_add_bytes(&pack, text_string(input), input->length);
    fuzz_write(arena, path_join(arena, git, "objects/pack/a.pack"), &pack);
    fuzz_write(arena, path_join(arena, git, "objects/pack/a.idx"),
               &(Text){.bytes = index, .length = sizeof index});
    fuzz_write(arena, path_join(arena, git, "objects/pack/b.idx"), input);
}

static void check_objects(Arena *arena, const Scratch *scratch, const Text *input)
{
    const char *root = scratch->workspace.root;
    const char *git = path_join(arena, root, ".git");
    Text commit = text_new(arena);
    text_addf(&commit, "tree %s\n", write_loose(arena, git, '3', "tree", input));
    const char *sound = write_loose(arena, git, '4', "commit", &commit);
    const char *odd = write_loose(arena, git, '5', "commit", input);
    write_pack(arena, git, input);
    fuzz_write(arena, path_join(arena, git, "packed-refs"), input);
    fuzz_write(arena, path_join(arena, git, "logs/HEAD"), input);
    size_t spent = 0;
    GitRepository repository = git_repository_open(
        arena, &scratch->host, &(Workspace){root, git, git, root, false}, &spent);
    REQUIRE(str_equal(git_resolve(&repository, "4444"), sound));
    const Strings names = STRINGS(arena, "0000", "0100", "main", "-", "HEAD@{1}", "5555^2~3");
    for (size_t i = 0; i < names.count; i++) {
        const char *id = git_resolve(&repository, names.items[i]);
        REQUIRE(!id || strlen(id) == strlen(sound));
    }
    const GitFilter all = {wants_all, NULL};
    GitChanges changes = {0};
    GitDivergence divergence;
    REQUIRE(!git_divergence(&repository, odd, sound, &divergence) || divergence.bases.count <= 1);
    if (git_changes_between(&repository, NULL, sound, &all, &changes)) {
        for (size_t i = 0; i < changes.count; i++) {
            const char *path = path_join(arena, root, changes.items[i].path);
            REQUIRE(str_equal(path_normalise(arena, path), path) && path_within(root, path));
        }
    }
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
    check_objects(arena, scratch, input);
    if (!strcasestr(text_string(input), "include")) {
        check_ssh(arena, &scratch->host, path);
    }
    const char *text = settings_file_text(arena, path);
    for (PackageTool tool = TOOL_NPM; text && tool < PACKAGE_TOOLS; tool++) {
        check_packages(arena, &scratch->host, tool, text);
    }
    check_error_paths(arena, input);
}
