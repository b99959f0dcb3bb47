#include "engine/config/config.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/base/quantity.h"
#include "engine/config/lists.h"
#include "engine/config/rule_file.h"
#include "engine/config/runtime_name.h"

#include <arpa/inet.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_TRIAL_RUNS = 3, MOST_TRIAL_RUNS = 1000, DEFAULT_MAX_FILE_MB = 10 };

const char *const AUTONOMY_NAMES[] = {"contained", "ask", "strict", "deny", NULL};
const char *const FALLBACK_NAMES[] = {"deny", "request-approval", "warn-and-execute", NULL};

static bool read_choices(const DocNode *root, Config *config, Error *error)
{
    static const char *const PROMPTS[] = {"console", "tty", NULL};
    int autonomy = (int)config->autonomy;
    int fallback = (int)config->fallback;
    int prompt = 0;
    if (!doc_choice(doc_field(root, "autonomy"), AUTONOMY_NAMES, &autonomy, error) ||
        !doc_choice(doc_field(root, "fallback"), FALLBACK_NAMES, &fallback, error) ||
        !doc_choice(doc_field(root, "prompt"), PROMPTS, &prompt, error)) {
        return false;
    }
    config->autonomy = (Autonomy)autonomy;
    config->fallback = (Fallback)fallback;
    config->prompt_on_tty = str_equal(PROMPTS[prompt], "tty");
    config->backends = doc_field(root, "backends");
    config->backend_setting = doc_field(root, "backend");
    return doc_expect_value(config->backend_setting, error) &&
           doc_string(config->backend_setting, &config->backend, error) &&
           doc_integer(doc_field(root, "trial_runs"), 0, MOST_TRIAL_RUNS, &config->trial_runs,
                       error);
}

static bool read_paths(Arena *arena, const DocNode *paths, Config *config, Error *error)
{
    static const char *const FIELDS[] = {"allow",      "deny",          "toolchains",
                                         "unsearched", "max_file_size", NULL};
    return doc_expect_fields(paths, FIELDS, error) &&
           list_of_paths(arena, doc_field(paths, "allow"), &config->allowed_paths, error) &&
           list_of_paths(arena, doc_field(paths, "deny"), &config->denied_paths, error) &&
           list_of_paths(arena, doc_field(paths, "toolchains"), &config->toolchain_paths, error) &&
           list_of_paths(arena, doc_field(paths, "unsearched"), &config->unsearched_paths, error) &&
           doc_bytes(doc_field(paths, "max_file_size"), 1, &config->max_file_bytes, error);
}

static bool is_numeric_address(const char *text)
{
    struct in6_addr unused;
    return text &&
           (inet_pton(AF_INET, text, &unused) == 1 || inet_pton(AF_INET6, text, &unused) == 1);
}

static bool read_network(Arena *arena, const DocNode *network, Config *config, Error *error)
{
    static const char *const FIELDS[] = {"allow", "hosts", NULL};
    const DocNode *pins = doc_field(network, "hosts");
    if (!doc_expect_fields(network, FIELDS, error) || !doc_expect_names(arena, pins, error) ||
        !list_of_addresses(arena, doc_field(network, "allow"), &config->allowed_hosts, error)) {
        return false;
    }
    for (size_t i = 0; i < doc_count(pins); i++) {
        const DocNode *pin = doc_at(pins, i);
        if (!is_numeric_address(doc_text(pin))) {
            return doc_fail(pin, error, "%.200s: expected an IP address", doc_key(pin));
        }
        VECTOR_PUSH(arena, &config->pinned_hosts, (HostPin){doc_key(pin), doc_text(pin)});
    }
    return true;
}

static bool read_environment(Arena *arena, const DocNode *environment, Config *config, Error *error)
{
    static const char *const FIELDS[] = {"allow", NULL};
    return doc_expect_fields(environment, FIELDS, error) &&
           list_of_variables(arena, doc_field(environment, "allow"), &config->allowed_variables,
                             error);
}

static bool read_runtimes(Arena *arena, const DocNode *runtimes, Config *config, Error *error)
{
    for (size_t i = 0; i < doc_item_count(runtimes); i++) {
        const DocNode *item = doc_item(runtimes, i);
        const bool known = doc_text(item) && runtime_find(doc_text(item), &(Runtime){0});
        if (!known && !doc_choice(item, RUNTIME_NAMES, &(int){0}, error)) {
            return false;
        }
    }
    return doc_strings(arena, runtimes, &config->runtimes, error);
}

static bool read_notify(Arena *arena, const DocNode *notify, Config *config, Error *error)
{
    if (doc_item_count(notify) > 0 && doc_text(notify)) {
        config->notify = STRINGS(arena, "/bin/sh", "-c");
    }
    return doc_strings(arena, notify, &config->notify, error);
}

static const char *const SETTINGS[] = {
    "autonomy",      "backend", "fallback", "prompt",      "trial_runs",
    "runtimes",      "paths",   "network",  "environment", "always_sandbox",
    "never_sandbox", "rules",   "notify",   "backends",    NULL};

static bool read_settings(Arena *arena, const DocNode *root, Config *config, Error *error)
{
    return doc_expect_fields(root, SETTINGS, error) && read_choices(root, config, error) &&
           read_notify(arena, doc_field(root, "notify"), config, error) &&
           read_runtimes(arena, doc_field(root, "runtimes"), config, error) &&
           read_paths(arena, doc_field(root, "paths"), config, error) &&
           read_network(arena, doc_field(root, "network"), config, error) &&
           read_environment(arena, doc_field(root, "environment"), config, error) &&
           list_of_programs(arena, doc_field(root, "always_sandbox"), &config->always_sandbox,
                            error) &&
           list_of_programs(arena, doc_field(root, "never_sandbox"), &config->never_sandbox,
                            error) &&
           rules_read(arena, doc_field(root, "rules"), &config->rules, error);
}

static Config defaults(const char *path, Autonomy autonomy)
{
    return (Config){
        .path = path,
        .autonomy = autonomy,
        .backend = AUTOMATIC_BACKEND,
        .fallback = FALLBACK_DENY,
        .trial_runs = DEFAULT_TRIAL_RUNS,
        .max_file_bytes = (int64_t)DEFAULT_MAX_FILE_MB * BYTES_PER_MB,
    };
}

/* Whoever can write the config decides what runs. Group write is left alone: it is the usual
 * umask where each user has a group of their own. */
static bool check_ownership(const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return true; /* reading it reports any cause but its absence */
    }
    if (status.st_uid != geteuid() && status.st_uid != 0) {
        return error_set(error, "%s belongs to another user, so it is not trusted", path);
    }
    if (status.st_mode & S_IWOTH) {
        return error_set(error, "anyone can write %s; run chmod o-w on it", path);
    }
    return true;
}

const DocNode *config_load_trusted(Arena *arena, const char *path, Error *error)
{
    return check_ownership(path, error) ? doc_load(arena, path, true, error) : NULL;
}

bool config_load(Arena *arena, const Host *host, Config *config, Error *error)
{
    *config = defaults(path_join(arena, host->config_directory, "config.yaml"), AUTONOMY_ASK);
    const DocNode *root = config_load_trusted(arena, config->path, error);
    const DocNode *more =
        root ? config_load_trusted(arena, rule_file_path(arena, host), error) : NULL;
    VECTOR_PRESIZE(arena, &config->rules,
                   doc_item_count(doc_field(root, "rules")) + doc_item_count(more));
    return more && read_settings(arena, root, config, error) &&
           rules_read(arena, more, &config->rules, error);
}

bool config_load_workspace(Arena *arena, const char *workspace, Config *config, Error *error)
{
    Config written = defaults(path_join(arena, workspace, ".bailiff.yaml"), AUTONOMY_CONTAINED);
    const DocNode *root = doc_load(arena, written.path, true, error);
    if (!root || !read_settings(arena, root, &written, error)) {
        return false;
    }
    /* Only what can tighten is kept. */
    *config = defaults(written.path, written.autonomy);
    config->denied_paths = written.denied_paths;
    config->always_sandbox = written.always_sandbox;
    config->rules = written.rules;
    return true;
}
