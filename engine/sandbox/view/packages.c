#include "engine/sandbox/view/packages.h"

#include "engine/base/file.h"
#include "engine/base/path.h"
#include "engine/foreign/packages_private.h"
#include "engine/sandbox/environment.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena;
    const RunSpec *spec;
    FsView *view;
    size_t layer; /* the one that this run writes, once it has the lock */
    int lock;
} Additions;

static bool is_named(const RunSpec *spec, const char *path)
{
    const CapSet *access = &spec->capabilities->access;
    return capset_has(access, CAP_READ, path) || capset_has(access, CAP_WRITE, path);
}

/* A copy goes where there is nothing, over a mask, or over a file that nobody asked for. */
static void add_copy(Additions *additions, const SettingsCopy *copy)
{
    ViewEntry entry = {.path = copy->path,
                       .source = copy->content,
                       .access = VIEW_READ,
                       .origin = ORIGIN_TEXT,
                       .shape = SHAPE_FILE};
    const ViewEntry *around = view_at(additions->view, entry.path);
    if (around && (around->origin == ORIGIN_HOST || around->origin == ORIGIN_LINK)) {
        entry.path = path_resolve(additions->arena, entry.path);
        around = view_at(additions->view, entry.path);
    }
    const bool is_masked =
        around && around->cause == CAUSE_SENSITIVE && str_equal(around->path, entry.path);
    const bool fits = !around || around->origin == ORIGIN_EMPTY || is_masked ||
                      (around->origin == ORIGIN_HOST && around->cause == CAUSE_AMBIENT &&
                       file_exists(entry.path));
    if (!fits) {
        return;
    }
    if (is_named(additions->spec, copy->source)) {
        entry.origin = ORIGIN_HOST; /* the owner keeps it elsewhere than the tool will look */
        entry.source = copy->source;
    }
    view_put(additions->arena, additions->view, entry);
}

static bool any_may_enter(const Strings *globs, const char *tree)
{
    for (size_t i = 0; i < globs->count; i++) {
        const char *glob = globs->items[i];
        const bool is_literal = !path_has_glob(glob) && !strchr(glob, '\\');
        if (is_literal ? path_within(tree, glob) : path_glob_may_enter(glob, tree)) {
            return true;
        }
    }
    return false;
}

/* Nothing is masked inside a layer, so it must hold nothing that is closed. */
static bool may_show(const Places *places, const char *tree)
{
    for (size_t i = 0; i < places->own.count; i++) {
        if (path_within(tree, places->own.items[i])) {
            return false;
        }
    }
    return places_classify(places, tree, false) < PLACE_SENSITIVE &&
           !path_within(tree, places->workspace.root) && !any_may_enter(&places->denied, tree) &&
           !any_may_enter(&places->sensitive, tree);
}

/* Two overlays must not write one directory, so each run takes a layer that is free. */
static bool take_layer(Additions *additions)
{
    Arena *arena = additions->arena;
    const char *directory = additions->spec->workspace_cache;
    Error ignored;
    if (additions->lock < 0 && !directory_make(arena, directory, &ignored)) {
        return false;
    }
    for (size_t layer = 0; additions->lock < 0 && layer < CACHE_LAYERS; layer++) {
        AUTO_CLOSE int lock = open(str_format(arena, "%s/lock@%zu", directory, layer),
                                   O_RDWR | O_CREAT | O_CLOEXEC, PRIVATE_FILE_MODE);
        if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0) {
            additions->layer = layer;
            additions->lock = fd_take(&lock);
        }
    }
    return additions->lock >= 0;
}

static const char *layer_directory(const Additions *additions, const char *path, size_t layer)
{
    return cache_layer_directory(additions->arena, additions->spec->places->host,
                                 additions->spec->workspace_cache, path, layer);
}

/* The last mount left a mark there that refuses the next. */
static bool renew_work(Arena *arena, const char *work)
{
    Error ignored;
    return tree_remove(work, &ignored) && directory_make(arena, work, &ignored);
}

/* A layer of whiteouts, which hide those paths of the owner's cache. Unlike a closed directory, it
 * leaves the tool free to fetch the same into the workspace's own layer. */
static bool make_whiteouts(Arena *arena, const char *layer, const char *owners,
                           const Strings *hidden)
{
    Error ignored;
    bool made = tree_remove(layer, &ignored) && directory_make(arena, layer, &ignored);
    for (size_t i = 0; made && i < hidden->count; i++) {
        const char *path = path_join(arena, layer, path_below(owners, hidden->items[i]));
        made = !file_exists(hidden->items[i]) ||
               (directory_make(arena, path_parent(arena, path), &ignored) &&
                mknod(path, S_IFCHR, 0) == 0);
    }
    return made;
}

/* Without a free layer or a work directory, the entry stays a plain private directory. A preview
 * needs neither, since it writes none of these layers. */
static void add_layers(Additions *additions, ViewEntry *entry, const char *owners,
                       const Strings *hidden)
{
    Arena *arena = additions->arena;
    const bool writes = !additions->spec->preview;
    if (writes && !take_layer(additions)) {
        return;
    }
    const char *upper = layer_directory(additions, entry->path, additions->layer);
    CacheLayers *layers = ARENA_NEW(arena, CacheLayers);
    layers->work = str_format(arena, "%s@work", upper);
    if (writes && !renew_work(arena, layers->work)) {
        return;
    }
    for (size_t layer = 0; layer < CACHE_LAYERS; layer++) {
        const char *other = layer_directory(additions, entry->path, layer);
        if (layer != additions->layer && file_exists(other)) {
            strings_push(arena, &layers->below, other);
        }
    }
    if (hidden->count) {
        const char *whiteouts =
            writes ? str_format(arena, "%s@hidden", upper)
                   : path_join(arena, additions->spec->preview->scratch, path_name(upper));
        if (!make_whiteouts(arena, whiteouts, owners, hidden)) {
            return;
        }
        strings_push(arena, &layers->below, whiteouts);
    }
    strings_push(arena, &layers->below, owners);
    entry->source = upper;
    entry->layers = layers;
}

/* A cache that the run was granted, or that the project keeps, is left as it is. */
static bool has_room_for_cache(const Additions *additions, const char *path)
{
    const ViewEntry *around = view_at(additions->view, path);
    if (path_within(additions->spec->places->workspace.root, path)) {
        return false;
    }
    if (around && around->origin == ORIGIN_HOST) {
        return around->cause == CAUSE_AMBIENT && view_shape(path) == SHAPE_DIRECTORY &&
               str_equal(path_resolve(additions->arena, path), path);
    }
    return !around || around->origin != ORIGIN_LINK;
}

static void add_cache(Additions *additions, const Packages *packages, const PackageCache *cache)
{
    const Places *places = additions->spec->places;
    if (!has_room_for_cache(additions, cache->path)) {
        return;
    }
    ViewEntry entry = {.path = cache->path,
                       .source = layer_directory(additions, cache->path, 0),
                       .access = VIEW_WRITE,
                       .origin = ORIGIN_PRIVATE,
                       .shape = SHAPE_DIRECTORY};
    /* A link in the workspace could lead anywhere that a command chose. */
    if (file_is_directory(cache->source) && !path_within(places->workspace.root, cache->source)) {
        const char *owners = path_resolve(additions->arena, cache->source);
        Strings hidden = {0};
        if (may_show(places, owners) &&
            packages_find_private(additions->arena, places, packages, owners, &hidden)) {
            add_layers(additions, &entry, owners, &hidden);
        }
    }
    if (entry.layers || !path_within_any(&places->caches, cache->path) ||
        file_exists(entry.source)) {
        view_put(additions->arena, additions->view, entry);
    }
}

/* An .npmrc is closed for its token, but npm needs the rest of it. The system's files also serve
 * programs that only read, such as apt-cache. */
static void add_filtered_copies(const Additions *additions)
{
    SecretKinds *kinds = places_secret_kinds(additions->spec->places);
    for (size_t i = 0; i < additions->view->entries.count; i++) {
        ViewEntry *entry = &additions->view->entries.items[i];
        const bool is_wanted = additions->spec->may_use_packages ||
                               !path_within(additions->spec->places->workspace.root, entry->path);
        const char *copy =
            is_wanted && entry->cause == CAUSE_SECRET_FILE && entry->shape == SHAPE_FILE
                ? secret_filtered_copy(additions->arena, kinds, entry->path)
                : NULL;
        if (copy) {
            entry->source = copy;
            entry->access = VIEW_READ;
            entry->origin = ORIGIN_TEXT;
        }
    }
}

static void add_variables(Arena *arena, const Strings *variables, Strings *environment)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *entry = variables->items[i];
        const char *name = str_copy_n(arena, entry, strcspn(entry, "="));
        if (!environment_get(environment, name)) {
            environment_set(arena, environment, name, entry + strlen(name) + 1);
        }
    }
}

int view_add_packages(Arena *arena, const RunSpec *spec, FsView *view, Strings *environment)
{
    Additions additions = {.arena = arena, .spec = spec, .view = view, .lock = -1};
    add_filtered_copies(&additions);
    if (!spec->may_use_packages || !spec->workspace_cache) {
        return -1;
    }
    for (PackageTool tool = 0; tool < PACKAGE_TOOLS; tool++) {
        const Packages packages = packages_read(arena, spec->places, tool);
        add_variables(arena, &packages.variables, environment);
        for (size_t i = 0; i < packages.copies.count; i++) {
            add_copy(&additions, &packages.copies.items[i]);
        }
        for (size_t i = 0; i < packages.caches.count; i++) {
            add_cache(&additions, &packages, &packages.caches.items[i]);
        }
    }
    view_sort(view);
    return additions.lock;
}
