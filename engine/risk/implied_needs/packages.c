/* Installers: the registries that the settings name, and the environment that they install into. */
#include "engine/base/file.h"
#include "engine/risk/implied_needs/dependencies.h"
#include "engine/risk/implied_needs/implied_needs.h"

#include <string.h>

static const char *working_directory(const Call *call)
{
    const Strings *directories = &call->scope.directories;
    return directories->count ? directories->items[directories->count - 1]
                              : call->job->places->host->cwd;
}

static const char *absolute(Call *call, const char *path)
{
    Arena *arena = call->job->arena;
    const char *expanded = path_expand_home(arena, call->job->places->host->home, path);
    return path_normalise(arena, path_join(arena, working_directory(call), expanded));
}

static bool is_given(const Call *call, const char *flag)
{
    return strings_contain(&call->given, flag);
}

static const char *literal_flag_value(const Call *call, const char *names)
{
    const ShellWord *word = call_flag_value(call, names);
    return word && word->kind == WORD_LITERAL ? word->text : NULL;
}

static Packages read_packages(Call *call, PackageTool tool)
{
    Arena *arena = call->job->arena;
    Strings assignments = {0};
    for (size_t i = 0; i < call->scope.assignments.count; i++) {
        const ShellAssignment *assignment = &call->scope.assignments.items[i];
        if (assignment->value.kind == WORD_LITERAL) {
            strings_push(arena, &assignments,
                         str_format(arena, "%s=%s", assignment->name, assignment->value.text));
        }
    }
    call->part.uses_packages = true;
    return packages_read_for(arena, call->job->places, tool, working_directory(call), &assignments);
}

/* Certificates and local registries. A setting never opens what is sensitive. */
static void need_paths(Call *call, const Packages *packages)
{
    const Strings paths = packages_paths(call->job->arena, packages);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = job_resolve(call->job, paths.items[i]);
        if (file_exists(path) && places_classify(call->job->places, path, false) == PLACE_OUTSIDE) {
            call_need(call, CAP_READ, path);
        }
    }
}

static void need_hosts(Call *call, const Packages *packages)
{
    if (is_given(call, "--offline") || is_given(call, "--no-index")) {
        return;
    }
    const Strings addresses = packages_addresses(call->job->arena, packages);
    for (size_t i = 0; i < addresses.count; i++) {
        /* An address that is not plainly one host is left to the question during the run. */
        const ShellWord word = shell_literal(call->job->arena, addresses.items[i]);
        Call trial = call_new(call->job, &call->scope);
        judge_url(&trial, &word, NULL);
        const Capability *need = trial.part.needs.count ? trial.part.needs.items : NULL;
        if (need && need->kind == CAP_NET && !str_equal(need->value, "all")) {
            judge_host_name(call, need->value);
        }
    }
}

static Packages need_registries(Call *call, PackageTool tool)
{
    const Packages packages = read_packages(call, tool);
    need_paths(call, &packages);
    need_hosts(call, &packages);
    return packages;
}

static void need_target(Call *call, const char *directory, const char *name)
{
    const char *path = job_resolve(call->job, path_join(call->job->arena, directory, name));
    if (!path_within(call->job->places->workspace.root, path)) {
        judge_resolved_path(call, ROLE_WRITE, path);
    }
}

/* Where the shell would find a program, with no link followed. Or NULL. */
static const char *find_program(Call *call, const char *name)
{
    if (strchr(name, '/')) {
        return absolute(call, name);
    }
    const char *list = call_variable(call, "PATH");
    const Strings directories = strings_split(call->job->arena, list ? list : "", ':');
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = absolute(call, path_join(call->job->arena, directories.items[i], name));
        if (file_exists(path)) {
            return path;
        }
    }
    return NULL;
}

/* PREFIX for PREFIX/bin/NAME, and NULL for NULL. */
static const char *prefix_of(Call *call, const char *program)
{
    return program ? path_parent(call->job->arena, path_parent(call->job->arena, program)) : NULL;
}

static void need_global_prefix(Call *call, const Packages *packages)
{
    const char *prefix = literal_flag_value(call, "--prefix");
    prefix = prefix ? prefix : packages_get(call->job->arena, packages, "prefix");
    const char *node = prefix ? NULL : find_program(call, "node");
    prefix = node ? prefix_of(call, job_resolve(call->job, node)) : prefix;
    if (prefix && !strchr(prefix, '$')) {
        need_target(call, absolute(call, prefix), "lib");
        need_target(call, absolute(call, prefix), "bin");
    }
}

void implied_by_npm_registry(Call *call)
{
    need_registries(call, TOOL_NPM);
}

void implied_by_npm(Call *call)
{
    const Packages packages = need_registries(call, TOOL_NPM);
    const bool is_global = is_given(call, "-g") || is_given(call, "--global") ||
                           str_equal(literal_flag_value(call, "--location"), "global");
    if (is_global && str_equal(call->part.program, "npm")) {
        need_global_prefix(call, &packages);
    }
}

/* Alone, yarn installs. */
void implied_by_yarn(Call *call)
{
    if (call->part.stem.count == 1 && call->command.count == 1 && !call->operands.count) {
        need_registries(call, TOOL_NPM);
    }
}

static bool is_installed_tool(Call *call, const char *name)
{
    Arena *arena = call->job->arena;
    for (const char *directory = working_directory(call); !str_equal(directory, "/");
         directory = path_parent(arena, directory)) {
        if (file_exists(str_format(arena, "%s/node_modules/.bin/%s", directory, name))) {
            return true;
        }
    }
    return !strchr(name, '/') && find_program(call, name);
}

void implied_by_npx(Call *call)
{
    const bool names_tool = call->operands.count && call->operands.items[0].kind == WORD_LITERAL;
    if (is_given(call, "-p") || is_given(call, "--package") ||
        (names_tool && !is_given(call, "--no") && !is_given(call, "--no-install") &&
         !is_installed_tool(call, call->operands.items[0].text))) {
        need_registries(call, TOOL_NPM);
    }
}

/* The environment whose script the line last sourced, or NULL. */
static const char *activated_environment(Call *call)
{
    for (size_t i = call->job->analysis.parts.count; i > 0; i--) {
        const Strings *words = &call->job->analysis.parts.items[i - 1].words;
        if (words->count == 2 && str_ends_with(words->items[1], "/bin/activate") &&
            (str_equal(words->items[0], ".") || str_equal(words->items[0], "source"))) {
            return prefix_of(call, absolute(call, words->items[1]));
        }
    }
    return NULL;
}

static bool is_environment(Call *call, const char *directory)
{
    return directory && (file_exists(path_join(call->job->arena, directory, "pyvenv.cfg")) ||
                         file_exists(path_join(call->job->arena, directory, "conda-meta")));
}

/* pip installs beside the Python that runs it, and uv into the environment that is active. */
static const char *python_environment(Call *call, PackageTool tool)
{
    const char *named = literal_flag_value(call, tool == TOOL_UV ? "-p --python" : "--python");
    if (named && strchr(named, '/')) {
        const char *path = absolute(call, named);
        return file_is_directory(path) ? path : prefix_of(call, path);
    }
    const char *program = call->part.words.items[0];
    const bool by_path = tool == TOOL_PIP && strchr(program, '/');
    const char *activated = by_path ? NULL : activated_environment(call);
    if (activated) {
        return activated;
    }
    if (tool == TOOL_PIP) {
        return prefix_of(call, find_program(call, program));
    }
    const char *active = call_variable(call, "VIRTUAL_ENV");
    active = active ? active : call_variable(call, "CONDA_PREFIX");
    return active ? absolute(call, active) : NULL;
}

static void need_python_environment(Call *call, PackageTool tool)
{
    call->part.uses_packages = true;
    if (is_given(call, "--user")) {
        need_target(call, call->job->places->host->home, ".local/lib");
        need_target(call, call->job->places->host->home, ".local/bin");
        return;
    }
    const char *environment = python_environment(call, tool);
    if (!is_environment(call, environment) ||
        path_within(call->job->places->workspace.root, job_resolve(call->job, environment))) {
        return;
    }
    if (call_flag_value(call, "-t --target --prefix --root")) {
        judge_resolved_path(call, ROLE_READ, job_resolve(call->job, environment));
    } else {
        need_target(call, environment, ".");
    }
}

static PackageTool python_tool(const Call *call)
{
    return str_starts_with(call->part.program, "uv") ? TOOL_UV : TOOL_PIP;
}

void implied_by_pip_registry(Call *call)
{
    need_registries(call, python_tool(call));
}

void implied_by_pip_environment(Call *call)
{
    need_python_environment(call, python_tool(call));
}

void implied_by_pip(Call *call)
{
    implied_by_pip_registry(call);
    implied_by_pip_environment(call);
}

/* A build that has all it needs asks for no host. */
static void need_for_build(Call *call, PackageTool tool, bool offline)
{
    const Packages packages = read_packages(call, tool);
    need_paths(call, &packages);
    Arena *arena = call->job->arena;
    if (!offline && !str_equal(packages_get(arena, &packages, "net.offline"), "true") &&
        !str_equal(packages_get(arena, &packages, "CARGO_NET_OFFLINE"), "true") &&
        packages_addresses(arena, &packages).count &&
        dependencies_are_missing(arena, call->job->analyser, &packages, working_directory(call))) {
        need_hosts(call, &packages);
    }
}

void implied_by_cargo(Call *call)
{
    need_registries(call, TOOL_CARGO);
}

void implied_by_cargo_build(Call *call)
{
    need_for_build(call, TOOL_CARGO, is_given(call, "--frozen"));
}

void implied_by_go(Call *call)
{
    need_registries(call, TOOL_GO);
}

void implied_by_go_build(Call *call)
{
    if (call->operands.count && strchr(call->operands.items[0].text, '@')) {
        need_registries(call, TOOL_GO);
    } else {
        need_for_build(call, TOOL_GO, false);
    }
}
