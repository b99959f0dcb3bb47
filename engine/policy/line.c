#include "engine/policy/line.h"

#include "engine/base/path.h"

/* A workspace around the home directory or the system is not a project. */
static bool workspace_is_too_wide(const Places *places, bool writing)
{
    for (size_t i = 0; writing && i < places->system.count; i++) {
        if (path_within(places->workspace.root, places->system.items[i])) {
            return true;
        }
    }
    return places->workspace.holds_home;
}

/* Making .git/hooks or ~/.local/bin the workspace must not be a way to write there unasked. A
 * repository is a project wherever it lies: agents keep worktrees under .claude. */
static bool workspace_is_protected(const Line *line)
{
    const Places *places = line->places;
    const char *root = places->workspace.root;
    if (places->workspace.git_directory) {
        return false;
    }
    const Strings names = strings_split(line->arena, root, '/');
    for (size_t i = 0; i < places->protected_names.count; i++) {
        if (strings_contain(&names, places->protected_names.items[i])) {
            return true;
        }
    }
    return strings_contain(&names, ".git") ||
           (path_within(places->host->home, root) && path_within_any(&places->toolchains, root));
}

static Place classify_need(const Line *line, const Capability *need)
{
    if (need->kind != CAP_READ && need->kind != CAP_WRITE && need->kind != CAP_SOCKET) {
        return PLACE_OUTSIDE;
    }
    const bool writing = need->kind == CAP_WRITE;
    const Place place = places_classify(line->places, need->value, writing);
    if (need->kind == CAP_SOCKET) {
        return place < PLACE_SENSITIVE ? PLACE_OUTSIDE : place;
    }
    if (place == PLACE_SENSITIVE &&
        capset_has(&line->question->analysis->settings, need->kind, need->value)) {
        return PLACE_OUTSIDE;
    }
    if (place >= PLACE_SENSITIVE || !str_equal(need->value, line->places->workspace.root)) {
        return place;
    }
    if (workspace_is_too_wide(line->places, writing)) {
        return PLACE_SENSITIVE;
    }
    return writing && workspace_is_protected(line) ? PLACE_PROTECTED : place;
}

Place line_place_of(const Line *line, const Capability *need)
{
    ClassifiedNeed *known =
        &line->classified[(str_hash(need->value) + need->kind) % CLASSIFIED_NEEDS];
    if (known->need.kind != need->kind || !str_equal(known->need.value, need->value)) {
        *known = (ClassifiedNeed){*need, classify_need(line, need)};
    }
    return known->place;
}

bool line_needs_for_another(const Line *line, const Item *item, const Capability *need)
{
    return !capset_has(&item->own_needs, need->kind, need->value) &&
           !capset_has(&line->common, need->kind, need->value);
}

bool line_shares_host_network(const Line *line, const CapSet *needs)
{
    return !line->question->enforcement.lists_hosts &&
           (capset_has_kind(needs, CAP_NET) || capset_has_kind(needs, CAP_LISTEN));
}
