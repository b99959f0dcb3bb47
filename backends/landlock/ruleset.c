#include "backends/landlock/ruleset.h"

#include "backends/linux/open_exact.h"
#include "engine/base/file.h"

#include <sys/stat.h>

/* The kernel's interface, since distributions' headers lag far behind their kernels. */
enum {
    CALL_CREATE_RULESET = 444,
    CALL_ADD_RULE = 445,
    CALL_RESTRICT_SELF = 446,
    ASK_VERSION = 1,
    PATH_BENEATH = 1,
    NET_PORT = 2,

    FS_EXECUTE = 1 << 0,
    FS_WRITE_FILE = 1 << 1,
    FS_READ_FILE = 1 << 2,
    FS_READ_DIR = 1 << 3,
    FS_MAKE_CHAR = 1 << 6,
    FS_MAKE_BLOCK = 1 << 11,
    FS_FIRST_VERSION = (1 << 13) - 1,
    FS_REFER = 1 << 13,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    FS_RESOLVE_UNIX = 1 << 16,
    FS_ON_FILES =
        FS_EXECUTE | FS_WRITE_FILE | FS_READ_FILE | FS_TRUNCATE | FS_IOCTL_DEV | FS_RESOLVE_UNIX,

    NET_CONNECT_TCP = 0x2,
    NET_TCP = 0x3,
    NET_UDP = 0xc,
    SCOPE_SOCKETS_AND_SIGNALS = 0x3,
};

typedef struct {
    uint64_t files;
    uint64_t network;
    uint64_t scopes;
} Handled;

typedef struct __attribute__((packed)) {
    uint64_t allowed;
    int32_t fd;
} PathRule;

int landlock_abi(const Host *host)
{
    const long version = syscall(CALL_CREATE_RULESET, NULL, 0, ASK_VERSION);
    const char *cap = environment_get(&host->environment, "BAILIFF_LANDLOCK_ABI");
    int64_t most = 0;
    if (version > 0 && cap && str_to_number(cap, &most) && most < version) {
        return (int)most;
    }
    return version > 0 ? (int)version : 0;
}

void ruleset_add(Arena *arena, Ruleset *ruleset, const char *path, RuleRight right)
{
    VECTOR_PUSH(arena, &ruleset->rules, (LandlockRule){path, right});
}

static uint64_t since(const Ruleset *ruleset, int abi, uint64_t rights)
{
    return ruleset->abi >= abi ? rights : 0;
}

static Handled handled_by(const Ruleset *ruleset)
{
    Handled handled = {
        .files = FS_FIRST_VERSION | since(ruleset, LANDLOCK_ABI_RENAME, FS_REFER) |
                 since(ruleset, LANDLOCK_ABI_TRUNCATE, FS_TRUNCATE) |
                 since(ruleset, LANDLOCK_ABI_DEVICE_IOCTL, FS_IOCTL_DEV) |
                 since(ruleset, LANDLOCK_ABI_SOCKETS, FS_RESOLVE_UNIX),
    };
    if (ruleset->deny_network) {
        handled.network =
            since(ruleset, LANDLOCK_ABI_TCP, NET_TCP) | since(ruleset, LANDLOCK_ABI_UDP, NET_UDP);
    }
    if (ruleset->scope_processes) {
        handled.scopes = since(ruleset, LANDLOCK_ABI_SCOPES, SCOPE_SOCKETS_AND_SIGNALS);
    }
    return handled;
}

/* Sockets bound inside the sandbox need no right, so writing does not include connecting. */
static const uint64_t RIGHTS[] = {
    [RULE_LIST] = FS_READ_DIR,
    [RULE_READ] = FS_EXECUTE | FS_READ_FILE | FS_READ_DIR,
    [RULE_WRITE] = ~(uint64_t)(FS_MAKE_CHAR | FS_MAKE_BLOCK | FS_RESOLVE_UNIX),
    [RULE_CONNECT] = FS_RESOLVE_UNIX,
};

static bool allow(int ruleset_fd, int fd, uint64_t rights)
{
    const PathRule rule = {rights, fd};
    return !rights || syscall(CALL_ADD_RULE, ruleset_fd, PATH_BENEATH, &rule, 0) == 0;
}

static bool allow_path(int ruleset_fd, const char *path, uint64_t rights)
{
    AUTO_CLOSE int fd = open_exact(AT_FDCWD, path, O_DIRECTORY);
    if (fd < 0 && errno == ENOTDIR) {
        fd = open_exact(AT_FDCWD, path, 0);
        rights &= FS_ON_FILES;
    }
    if (fd < 0) {
        return errno == ENOENT || errno == ELOOP || errno == EACCES || errno == ENOTDIR;
    }
    return allow(ruleset_fd, fd, rights);
}

/* Gives by name only what the descriptor gives already. Pipes and sockets need no rule. */
static bool allow_stream(int ruleset_fd, int stream, uint64_t handled)
{
    struct stat status;
    if (fstat(stream, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))) {
        return true;
    }
    const int mode = fcntl(stream, F_GETFL) & O_ACCMODE;
    const uint64_t rights = (mode == O_WRONLY ? 0U : FS_READ_FILE) |
                            (mode == O_RDONLY ? 0U : FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV);
    return allow(ruleset_fd, stream, rights & handled) || errno == EBADFD;
}

static bool allow_port(int ruleset_fd, const PortRule *port, uint64_t handled)
{
    const struct {
        uint64_t allowed;
        uint64_t port;
    } rule = {handled & (port->may_bind ? NET_TCP : NET_CONNECT_TCP), (uint64_t)port->port};
    return !rule.allowed || syscall(CALL_ADD_RULE, ruleset_fd, NET_PORT, &rule, 0) == 0;
}

bool ruleset_apply(const Ruleset *ruleset, SetupFailure *failure)
{
    const Handled handled = handled_by(ruleset);
    AUTO_CLOSE int fd = (int)syscall(CALL_CREATE_RULESET, &handled, sizeof handled, 0);
    if (fd < 0) {
        return setup_failed(failure, "create a Landlock ruleset", NULL);
    }
    for (size_t i = 0; i < ruleset->rules.count; i++) {
        const LandlockRule *rule = &ruleset->rules.items[i];
        if (!allow_path(fd, rule->path, RIGHTS[rule->right] & handled.files)) {
            return setup_failed(failure, "add a Landlock rule for", rule->path);
        }
    }
    for (size_t i = 0; i < ruleset->ports.count; i++) {
        if (!allow_port(fd, &ruleset->ports.items[i], handled.network)) {
            return setup_failed(failure, "add a Landlock rule for", "a port");
        }
    }
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (!allow_stream(fd, stream, handled.files)) {
            return setup_failed(failure, "add a Landlock rule for", "a standard stream");
        }
    }
    return syscall(CALL_RESTRICT_SELF, fd, 0) == 0 ||
           setup_failed(failure, "apply the Landlock ruleset", NULL);
}
