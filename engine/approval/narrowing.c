#include "engine/approval/narrowing.h"

#include "engine/base/path.h"
#include "engine/caps/mode.h"

#include <string.h>

static bool is_workspace(const Record *record, const Capability *capability)
{
    return capability->kind <= CAP_WRITE && str_equal(capability->value, record->workspace);
}

static bool is_offered(const Record *record, const Capability *capability)
{
    for (size_t i = 0; i < record->offers.count; i++) {
        if (capset_has(&record->offers.items[i].capabilities, capability->kind,
                       capability->value)) {
            return true;
        }
    }
    return false;
}

/* Policy gives git's own files with the workspace, so no grant lists them or could leave them out.
 */
static bool comes_with_workspace(const Record *record, const Capability *capability)
{
    const bool in_git =
        strstr(capability->value, "/.git/") || str_ends_with(capability->value, "/.git");
    return capability->kind == CAP_WRITE && in_git && !is_workspace(record, capability) &&
           record->offers.count > 0 && !is_offered(record, capability);
}

const char *narrowing_obstacle(const Record *record, const Capability *capability)
{
    if (record->during) {
        return "That host is all that it asks for. Deny it instead.";
    }
    if (record->tool) {
        return "A tool runs with all that its manifest declares, or not at all.";
    }
    if (str_equal(record->backend, "builtin")) {
        return "That file is all that this request touches.";
    }
    if (record->capabilities.full_access || capset_has_kind(&record->diff, CAP_UNCONFINED)) {
        return "This run is not fully confined, so nothing can be kept from it.";
    }
    if (capability->kind >= CAP_BACKEND) {
        return "The request was judged for this backend. Deny it to get another.";
    }
    if (capability->kind == CAP_READ && is_workspace(record, capability)) {
        return "Every command can read its workspace.";
    }
    return comes_with_workspace(record, capability)
               ? "Git's files go with the workspace: untick that instead."
               : NULL;
}

bool narrowing_withholds(Arena *arena, const Record *record, const CapSet *withheld,
                         const Capability *capability)
{
    if (capset_has(withheld, capability->kind, capability->value)) {
        return true;
    }
    for (size_t i = 0; capability->kind == CAP_BESIDE && i < withheld->count; i++) {
        if (str_equal(capability_beside(arena, &withheld->items[i]).value, capability->value)) {
            return true;
        }
    }
    return capability->kind == CAP_WRITE && capset_has(withheld, CAP_WRITE, record->workspace) &&
           (str_equal(capability->value, ANY_WORKTREE) ||
            path_within(record->workspace, capability->value) ||
            path_within(path_join(arena, record->grant_owner, ".git"), capability->value) ||
            comes_with_workspace(record, capability));
}

static CapSet remainder_of(Arena *arena, const Record *record, const CapSet *withheld,
                           const CapSet *set)
{
    CapSet left = {0};
    for (size_t i = 0; i < set->count; i++) {
        if (!narrowing_withholds(arena, record, withheld, &set->items[i])) {
            VECTOR_PUSH(arena, &left, set->items[i]);
        }
    }
    return left;
}

Capabilities narrowed_capabilities(Arena *arena, const Record *record, const CapSet *withheld)
{
    Capabilities left = record->capabilities;
    left.access = remainder_of(arena, record, withheld, &left.access);
    if (capset_has(withheld, CAP_WRITE, record->workspace)) {
        left.preset = MODE_NAMES[MODE_READ_ONLY];
        capset_add(arena, &left.access, CAP_READ, record->workspace);
    }
    const Mode mode =
        str_equal(left.preset, MODE_NAMES[MODE_READ_ONLY]) ? MODE_READ_ONLY : MODE_WORKSPACE_WRITE;
    const Capabilities usual =
        mode_capabilities(arena, mode, &(Workspace){.root = record->workspace});
    if (capset_has_kind(withheld, CAP_TIMEOUT) && usual.timeout_ms < left.timeout_ms) {
        left.timeout_ms = usual.timeout_ms;
    }
    if (capset_has_kind(withheld, CAP_MEMORY) && usual.memory_mb < left.memory_mb) {
        left.memory_mb = usual.memory_mb;
    }
    return left;
}

GrantOffers narrowed_offers(Arena *arena, const Record *record, const Narrowing *narrowing)
{
    GrantOffers offers = {0};
    for (size_t i = 0; i < record->offers.count; i++) {
        const GrantTerms *offer = &record->offers.items[i];
        GrantTerms terms = *offer;
        terms.capabilities =
            remainder_of(arena, record, &narrowing->withheld, &offer->capabilities);
        if (!strings_contain(&narrowing->tightened, offer->key)) {
            VECTOR_PUSH(arena, &offers, terms);
            continue;
        }
        for (size_t k = 0; k < offer->exact.count; k++) {
            terms.key = offer->exact.items[k].key;
            terms.pattern = offer->exact.items[k].pattern;
            VECTOR_PUSH(arena, &offers, terms);
        }
    }
    return offers;
}

/* What the diff lists inside the workspace is guarded there, so the workspace does not give it. */
static bool check_withheld(const Record *record, const Capability *capability, const CapSet *left,
                           Error *error)
{
    const char *kind = CAP_KIND_NAMES[capability->kind];
    if (!capset_has(&record->diff, capability->kind, capability->value)) {
        return error_set(error, "it does not ask for %s %s", kind, capability->value);
    }
    const char *obstacle = narrowing_obstacle(record, capability);
    if (obstacle) {
        return error_set(error, "%s", obstacle);
    }
    for (size_t i = 0; i < left->count; i++) {
        const Capability *kept = &left->items[i];
        if (!is_workspace(record, kept) && capability_includes(kept, capability)) {
            return error_set(error, "%s %s stays, and includes %s %s", CAP_KIND_NAMES[kept->kind],
                             kept->value, kind, capability->value);
        }
    }
    return true;
}

bool narrowing_check(Arena *arena, const Record *record, const Narrowing *narrowing, Error *error)
{
    const CapSet *withheld = &narrowing->withheld;
    const CapSet left = remainder_of(arena, record, withheld, &record->capabilities.access);
    for (size_t i = 0; i < withheld->count; i++) {
        if (!check_withheld(record, &withheld->items[i], &left, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < record->offers.count; i++) {
        const GrantTerms *offer = &record->offers.items[i];
        if (offer->exact.count == 0 && strings_contain(&narrowing->tightened, offer->key)) {
            return error_set(error, "%s cannot be made any tighter", offer->pattern);
        }
    }
    return true;
}
