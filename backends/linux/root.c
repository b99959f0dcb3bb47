#include "backends/linux/root.h"

#include "backends/landlock/ruleset.h"
#include "backends/linux/guard/watch.h"
#include "backends/linux/host_sockets.h"
#include "backends/linux/root_mounts.h"
#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/sandbox/environment.h"
#include "engine/sandbox/placeholders.h"
#include "engine/sandbox/protect.h"
#include "engine/sandbox/scratch.h"
#include "engine/sandbox/stage.h"
#include "engine/sandbox/view/git_attributes.h"
#include "engine/sandbox/view/git_copies.h"
#include "engine/sandbox/view/git_excludes.h"
#include "engine/sandbox/view/git_store.h"
#include "engine/sandbox/view/packages.h"
#include "engine/sandbox/view/plan.h"
#include "engine/sandbox/view/ssh.h"

#include <inttypes.h>
#include <unistd.h>

struct Root {
    Arena *arena;
    const RunSpec *spec;
    Layout layout;
    Ruleset ruleset;
    Stage *stage;
    Placeholders placeholders;
    GuardWatch *watch; /* or NULL */
    int layer_lock;
};

/* The first version refuses every rename between directories, which breaks ordinary work. */
static int usable_abi(const Host *host)
{
    const int abi = landlock_abi(host);
    return abi >= LANDLOCK_ABI_RENAME ? abi : 0;
}

/* The mounts decide what is there. Landlock adds what a read-only mount lets through: writing a
 * FIFO or a device, connecting to a socket, and reopening an inherited descriptor. */
static void plan_ruleset(Root *root)
{
    Arena *arena = root->arena;
    const Capabilities *capabilities = root->spec->capabilities;
    Ruleset *ruleset = &root->ruleset;
    ruleset->abi = usable_abi(root->spec->places->host);
    ruleset->scope_processes = true;
    ruleset_add(arena, ruleset, "/", RULE_READ);
    Strings own = STRINGS(arena, "/proc", "/dev/pts", "/dev/shm");
    strings_extend(arena, &own, &root->spec->places->devices);
    for (size_t i = 0; i < own.count; i++) {
        ruleset_add(arena, ruleset, own.items[i], RULE_WRITE);
    }
    for (size_t i = 0; i < root->layout.view.entries.count; i++) {
        const ViewEntry *entry = &root->layout.view.entries.items[i];
        if (entry->access == VIEW_WRITE) {
            ruleset_add(arena, ruleset, entry->path, RULE_WRITE);
        }
    }
    const Strings sockets = capset_values(arena, &capabilities->access, CAP_SOCKET);
    for (size_t i = 0; i < sockets.count; i++) {
        ruleset_add(arena, ruleset, sockets.items[i], RULE_CONNECT);
    }
}

/* Where the host's own /tmp is granted, the session's directory is mounted elsewhere. */
static void provide_tmp(Root *root, Strings *environment)
{
    FsView *view = &root->layout.view;
    const ViewEntry *tmp = view_at(view, "/tmp");
    if (!tmp || tmp->access != VIEW_WRITE) {
        view_put(root->arena, view,
                 (ViewEntry){ROOT_SUPPORT "/tmp", root->spec->session_tmp, VIEW_WRITE,
                             ORIGIN_PRIVATE, CAUSE_AMBIENT, SHAPE_DIRECTORY, NULL});
        view_sort(view);
        environment_set(root->arena, environment, "TMPDIR", ROOT_SUPPORT "/tmp");
    } else if (environment_get(environment, "TMPDIR")) {
        environment_set(root->arena, environment, "TMPDIR", "/tmp");
    }
}

/* Gives the view's writable entries somewhere to write. */
static bool prepare_sources(Root *root, Error *error)
{
    Layout *layout = &root->layout;
    if (root->spec->preview) {
        return overlays_plan(root->arena, root->spec, &layout->view, &layout->overlays, error);
    }
    if (!scratch_make_private(root->arena, &layout->view, error)) {
        return false;
    }
    root->stage = stage_prepare(root->arena, root->spec->places->host, &layout->view, error);
    return root->stage != NULL;
}

/* A stand-in directory splits the tree around it, so sockets are hidden before that is made, and
 * overlays are chosen after. */
static bool complete_view(Root *root, Error *error)
{
    Layout *layout = &root->layout;
    const int abi = usable_abi(root->spec->places->host);
    if (abi >= LANDLOCK_ABI_SOCKETS) {
        return prepare_sources(root, error);
    }
    if (!host_sockets_hide(root->arena, root->spec, abi == 0, &layout->view, error) ||
        !prepare_sources(root, error)) {
        return false;
    }
    layout->without_sockets = host_sockets_plan_overlays(root->arena, root->spec, &layout->view);
    return true;
}

static bool prepare(Root *root, Strings *environment, Error *error)
{
    Arena *arena = root->arena;
    const RunSpec *spec = root->spec;
    Layout *layout = &root->layout;
    if (!scratch_claim_own(arena, spec, error) ||
        !placeholders_make(arena, spec, &root->placeholders, error) ||
        !view_plan(arena, spec, &layout->view, error)) {
        return false;
    }
    placeholders_spare(&root->placeholders, &layout->view);
    provide_tmp(root, environment);
    git_store_keep_quiet(arena, spec, environment);
    view_add_git_copies(arena, spec, &layout->view);
    view_add_ssh(arena, spec, &layout->view);
    AUTO_CLOSE int layer_lock = view_add_packages(arena, spec, &layout->view, environment);
    layout->git_excludes = git_excludes_for(arena, spec->places, &layout->view);
    if (layout->git_excludes.length) {
        git_excludes_announce(arena, ROOT_GIT_EXCLUDES, environment);
    }
    if (!view_add_git_attributes(arena, spec, ROOT_SUPPORT "/git-attributes", &layout->view,
                                 environment, error)) {
        return NULL;
    }
    const int64_t memory_mb = spec->capabilities->memory_mb;
    layout->shared_size = memory_mb > 0 ? str_format(arena, "%" PRId64 "m", memory_mb) : "50%";
    layout->is_superuser = geteuid() == 0;

    if (!complete_view(root, error)) {
        return false;
    }
    plan_ruleset(root);
    root->layer_lock = fd_take(&layer_lock);
    return true;
}

Root *root_prepare(Arena *arena, const RunSpec *spec, Strings *environment, Error *error)
{
    Root *root = ARENA_NEW(arena, Root);
    *root = (Root){.arena = arena, .spec = spec, .layout.events = -1};
    if (!prepare(root, environment, error)) {
        placeholders_remove(arena, &root->placeholders);
        return NULL;
    }
    return root;
}

const Monitor *root_watch(Root *root, bool has_anchor)
{
    root->watch = guard_watch_open(root->arena, root->spec, &root->layout.view, has_anchor);
    root->layout.events = guard_watch_events(root->watch);
    return guard_watch_monitor(root->watch);
}

const Layout *root_layout(const Root *root)
{
    return &root->layout;
}

bool root_enter(const Root *root, SetupFailure *failure)
{
    const char *cwd = root->spec->places->host->cwd;
    return root_mounts_enter(&root->layout, failure) &&
           (chdir(cwd) == 0 || setup_failed(failure, "change to", cwd));
}

bool root_restrict(const Root *root, SetupFailure *failure)
{
    return !root->ruleset.abi || ruleset_apply(&root->ruleset, failure);
}

void root_finish(Root *root, Strings *notes)
{
    fd_close(&root->layer_lock);
    const Strings hosts = root->watch ? guard_watch_finish(root->watch, notes) : (Strings){0};
    if (root->spec->preview) {
        return;
    }
    stage_finish(root->stage, notes);
    protect_finish(root->arena, root->spec, &root->layout.view.guarded, notes);
    placeholders_remove(root->arena, &root->placeholders);
    protect_record_products(root->arena, root->spec, &hosts, notes);
}

void root_gaps(Arena *arena, const Places *places, const Capabilities *capabilities, Strings *gaps)
{
    if (!capabilities ||
        (!capabilities->preview && capset_has_kind(&capabilities->access, CAP_WRITE))) {
        strings_push(arena, gaps, PROTECT_GAP);
    }
    const int abi = usable_abi(places->host);
    if (abi < LANDLOCK_ABI_SOCKETS) {
        strings_push(arena, gaps, "a socket that the host makes during the run may be reached");
    }
    if (!abi) {
        strings_push(arena, gaps, "a FIFO or device granted by name for reading can be written");
    }
    if (capabilities) {
        return;
    }
    strings_push(arena, gaps, "a FIFO of the host's inside a writable tree is granted with it");
    strings_push(arena, gaps,
                 "a file that the host saves during a run is unguarded for an instant");
}
