#include "engine/session/session_ports.h"

#include "engine/approval/session_paths.h"
#include "engine/base/file.h"
#include "engine/config/address.h"

#include <limits.h>
#include <signal.h>

typedef struct {
    int port;
    int64_t supervisor;
} SharedPort;

typedef VECTOR(SharedPort) SharedPorts;

/* A process id that has been used again makes a dead port look alive. That costs a question which
 * would have led to the host's port, and gives nothing. */
static SharedPorts list_ports(Arena *arena, const Host *host, const char *session)
{
    SharedPorts ports = {0};
    Strings names = {0};
    Error none;
    if (!directory_list(arena, session_ports_directory(arena, host, session), &names, &none)) {
        return ports;
    }
    for (size_t i = 0; i < names.count; i++) {
        const Strings pieces = strings_split(arena, names.items[i], '.');
        SharedPort shared;
        if (pieces.count == 2 && port_parse(pieces.items[0], &shared.port) &&
            str_to_number(pieces.items[1], &shared.supervisor) && shared.supervisor > 0 &&
            shared.supervisor <= INT_MAX && kill((pid_t)shared.supervisor, 0) == 0) {
            VECTOR_PUSH(arena, &ports, shared);
        }
    }
    return ports;
}

Strings session_ports_of_run(Arena *arena, const Host *host, const char *session, int64_t id)
{
    Strings own = {0};
    const int64_t supervisor = background_supervisor(arena, host, session, id);
    const SharedPorts ports = list_ports(arena, host, session);
    for (size_t i = 0; i < ports.count; i++) {
        if (ports.items[i].supervisor == supervisor) {
            strings_pushf(arena, &own, "%d", ports.items[i].port);
        }
    }
    return own;
}

static bool is_served(Arena *arena, const Host *host, const char *session,
                      const Capability *capability)
{
    static const char *const LOOPBACK[] = {"localhost", "127.0.0.1", "::1", "0.0.0.0", NULL};
    Address address;
    if (capability->kind != CAP_NET || !address_parse(capability->value, &address) ||
        str_index(LOOPBACK, address.host) < 0) {
        return false;
    }
    const SharedPorts ports = list_ports(arena, host, session);
    for (size_t i = 0; i < ports.count; i++) {
        if (ports.items[i].port == address.port) {
            return true;
        }
    }
    return false;
}

static void settle_part(Arena *arena, const Host *host, const char *session, Part *part)
{
    CapSet left = {0};
    bool only_reads = !part->runs_code && !part->writes_workspace && !part->altered;
    for (size_t i = 0; i < part->needs.count; i++) {
        const Capability *need = &part->needs.items[i];
        if (!is_served(arena, host, session, need)) {
            VECTOR_PUSH(arena, &left, *need);
            only_reads = only_reads && need->kind == CAP_READ;
        }
    }
    if (left.count < part->needs.count && only_reads && part->level == RISK_CAUTION) {
        part->level = RISK_SAFE;
        part->reason = "only talks to this session's own server";
    }
    part->needs = left;
}

void session_ports_settle(Arena *arena, const Host *host, const char *session, Analysis *analysis)
{
    RiskLevel highest = RISK_SAFE;
    for (size_t i = 0; i < analysis->parts.count; i++) {
        Part *part = &analysis->parts.items[i];
        if (capset_has_kind(&part->needs, CAP_NET)) {
            settle_part(arena, host, session, part);
        }
        highest = part->level > highest ? part->level : highest;
    }
    if (analysis->level == RISK_CAUTION && highest == RISK_SAFE) {
        analysis->level = RISK_SAFE;
    }
}
