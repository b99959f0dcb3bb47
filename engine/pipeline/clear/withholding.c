#include "engine/pipeline/clear/withholding.h"

#include "engine/base/path.h"
#include "engine/sandbox/backend.h"

static unsigned guards_needed(const Record *record, const Capability *capability,
                              const CapSet *left)
{
    const bool networked = capset_has_kind(left, CAP_NET) || capset_has_kind(left, CAP_LISTEN);
    const bool inside = capability->kind <= CAP_WRITE &&
                        path_within(record->workspace, capability->value) &&
                        !str_equal(record->workspace, capability->value);
    switch (capability->kind) {
    case CAP_READ:
        return inside ? GUARD_SENSITIVE_PATHS : GUARD_READS;
    case CAP_WRITE:
        return inside && capset_has(left, CAP_WRITE, record->workspace)
                   ? GUARD_PROTECTED_NAMES | GUARD_SENSITIVE_PATHS
                   : GUARD_WRITES;
    case CAP_NET:
    case CAP_LISTEN:
        return networked ? GUARD_LISTED_HOSTS : GUARD_NETWORK;
    case CAP_SOCKET:
        return GUARD_SOCKETS;
    default:
        return 0;
    }
}

bool withholding_check(Arena *arena, const Record *record, const CapSet *withheld, unsigned guards,
                       Error *error)
{
    const CapSet left = narrowed_capabilities(arena, record, withheld).access;
    for (size_t i = 0; i < withheld->count; i++) {
        const Capability *capability = &withheld->items[i];
        const unsigned missing = guards_needed(record, capability, &left) & ~guards;
        if (missing == GUARD_LISTED_HOSTS) {
            return error_set(error, "this backend gives the whole network, or none of it");
        }
        if (missing) {
            return error_set(error, "this backend cannot withhold %s %s",
                             CAP_KIND_NAMES[capability->kind], capability->value);
        }
    }
    return true;
}
