/* The rules of the system-call filters. This is a program of its own, run at build time: it writes
 * the C source of FILTER_PROGRAMS to the file that its argument names. */
#include "backends/common/process/seccomp/filters.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#if defined(__s390__)
#error "clone takes its arguments in another order here"
#endif

enum { SOCKET_TYPE_MASK = 0xf, BINARY_TREE = 2, ALLOWED = 0 /* in place of an errno */ };

typedef struct {
    scmp_filter_ctx filter;
    bool failed;
} Rules;

static void add(Rules *rules, const char *name, int number, unsigned count,
                const struct scmp_arg_cmp *conditions)
{
    int call = seccomp_syscall_resolve_name(name);
    if (call == __NR_SCMP_ERROR ||
        seccomp_rule_add_array(
            rules->filter, number == ALLOWED ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO((unsigned)number),
            call, count, conditions) != 0) {
        (void)fprintf(stderr, "cannot add a rule for %s\n", name); /* the status says it too */
        rules->failed = true;
    }
}

static void add_all(Rules *rules, int number, const char *const *names)
{
    for (; *names != NULL; names++) {
        add(rules, *names, number, 0, NULL);
    }
}

#define DENY(rules, number, ...) add_all(rules, number, (const char *const[]){__VA_ARGS__, NULL})

static void deny_masked(Rules *rules, const char *name, unsigned argument, uint64_t mask,
                        uint64_t value)
{
    add(rules, name, EPERM, 1, &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value));
}

/* The kernel ignores the high half of an int argument, so the filter must too. */
static void deny_value(Rules *rules, const char *name, unsigned argument, uint32_t value)
{
    deny_masked(rules, name, argument, UINT32_MAX, value);
}

static void common(Rules *rules)
{
    /* Programs fall back from these when they seem not to exist. A filter cannot read their
     * arguments, which are in memory. */
    DENY(rules, ENOSYS, "clone3", "io_uring_setup", "io_uring_enter", "io_uring_register");
    DENY(rules, EPERM, "setns", "mount", "umount", "umount2", "pivot_root", "chroot", "open_tree",
         "move_mount", "fsopen", "fsconfig", "fsmount", "fspick", "mount_setattr",
         "open_by_handle_at");
    DENY(rules, EPERM, "add_key", "request_key", "keyctl", "bpf", "perf_event_open", "userfaultfd",
         "fanotify_init", "syslog", "init_module", "finit_module", "delete_module", "kexec_load",
         "kexec_file_load", "reboot", "swapon", "swapoff", "acct", "quotactl", "iopl", "ioperm",
         "settimeofday", "clock_settime", "vhangup", "uselib");
    const uint64_t namespaces[] = {CLONE_NEWUSER, CLONE_NEWNS,  CLONE_NEWPID,   CLONE_NEWNET,
                                   CLONE_NEWIPC,  CLONE_NEWUTS, CLONE_NEWCGROUP};
    for (size_t i = 0; i < sizeof namespaces / sizeof *namespaces; i++) {
        deny_masked(rules, "clone", 0, namespaces[i], namespaces[i]);
        deny_masked(rules, "unshare", 0, namespaces[i], namespaces[i]);
    }
    deny_value(rules, "ioctl", 1, TIOCSTI);
    deny_value(rules, "ioctl", 1, TIOCLINUX);
    deny_value(rules, "ioctl", 1, TIOCSETD);
    /* Beyond these are vsock, Bluetooth and others that no network namespace holds in. */
    for (uint32_t family = AF_INET + 1; family < AF_NETLINK; family++) {
        if (family != AF_INET6) {
            deny_value(rules, "socket", 0, family);
        }
    }
    add(rules, "socket", EPERM, 1, &SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
}

static void no_fork(Rules *rules)
{
    DENY(rules, EPERM, "fork", "vfork");
    deny_masked(rules, "clone", 0, CLONE_THREAD, 0);
}

static void no_host_objects(Rules *rules)
{
    DENY(rules, EPERM, "ipc", "shmget", "shmat", "shmctl", "semget", "semop", "semtimedop",
         "semtimedop_time64", "semctl", "msgget", "msgsnd", "msgrcv", "msgctl", "mq_open",
         "mq_unlink");
    /* Lowering another process's limits can kill it. */
    const struct scmp_arg_cmp sets_another[] = {SCMP_A0(SCMP_CMP_NE, 0), SCMP_A2(SCMP_CMP_NE, 0)};
    add(rules, "prlimit64", EPERM, 2, sets_another);
}

/* Landlock's own rules cover only TCP and UDP, and only on recent kernels. */
static void no_network(Rules *rules)
{
    deny_value(rules, "socket", 0, AF_INET);
    deny_value(rules, "socket", 0, AF_INET6);
}

static void only_tcp_in(Rules *rules, uint32_t family)
{
    const struct scmp_arg_cmp in_family = SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, family);
    for (uint64_t bit = SOCK_STREAM << 1; bit < SOCKET_TYPE_MASK; bit <<= 1) {
        const struct scmp_arg_cmp other_type[] = {in_family, SCMP_A1(SCMP_CMP_MASKED_EQ, bit, bit)};
        add(rules, "socket", EPERM, 2, other_type);
    }
    /* SCTP, MPTCP and SMC have stream sockets too. */
    const struct scmp_arg_cmp other_protocol[] = {in_family, SCMP_A2(SCMP_CMP_GT, IPPROTO_TCP)};
    add(rules, "socket", EPROTONOSUPPORT, 2, other_protocol);
}

static void only_tcp(Rules *rules)
{
    only_tcp_in(rules, AF_INET);
    only_tcp_in(rules, AF_INET6);
    /* TCP Fast Open connects as it sends. */
    deny_masked(rules, "sendto", 3, MSG_FASTOPEN, MSG_FASTOPEN);
    deny_masked(rules, "sendmsg", 2, MSG_FASTOPEN, MSG_FASTOPEN);
    deny_masked(rules, "sendmmsg", 3, MSG_FASTOPEN, MSG_FASTOPEN);
}

static void no_unix_sockets(Rules *rules)
{
    deny_value(rules, "socket", 0, AF_UNIX);
    /* One of a datagram pair can still send to any address. */
    deny_masked(rules, "socketpair", 1, SOCKET_TYPE_MASK, SOCK_DGRAM);
    deny_masked(rules, "socketpair", 1, SOCKET_TYPE_MASK, SOCK_RAW);
}

static void no_broadcast(Rules *rules)
{
    deny_value(rules, "kill", 0, UINT32_MAX);
}

static void no_truncate(Rules *rules)
{
    DENY(rules, EPERM, "truncate", "truncate64");
    DENY(rules, ENOSYS, "openat2");
    const uint64_t not_for_writing[] = {O_RDONLY, O_ACCMODE};
    for (size_t i = 0; i < 2; i++) {
        deny_masked(rules, "open", 1, O_ACCMODE | O_TRUNC, not_for_writing[i] | O_TRUNC);
        deny_masked(rules, "openat", 2, O_ACCMODE | O_TRUNC, not_for_writing[i] | O_TRUNC);
    }
}

#define ALLOW(rules, ...) add_all(rules, ALLOWED, (const char *const[]){__VA_ARGS__, NULL})

static void allow_without(Rules *rules, const char *name, unsigned argument, uint64_t flag)
{
    add(rules, name, ALLOWED, 1, &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, flag, 0));
}

static void allow_value(Rules *rules, const char *name, unsigned argument, uint32_t value)
{
    add(rules, name, ALLOWED, 1, &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, value));
}

/* Memory, the clock, and traffic on sockets that are open. */
static void gateway_child(Rules *rules)
{
    ALLOW(rules, "brk", "munmap", "mremap", "futex", "getrandom", "clock_gettime",
          "clock_gettime64", "gettimeofday", "rt_sigprocmask", "restart_syscall", "exit_group",
          "poll", "ppoll", "ppoll_time64", "close", "recv", "recvfrom", "recvmsg");
    ALLOW(rules, "sigaltstack"); /* for the sanitizers */
    allow_without(rules, "mmap", 2, PROT_EXEC);
    allow_without(rules, "mmap2", 2, PROT_EXEC);
    /* TCP Fast Open connects as it sends. */
    allow_without(rules, "send", 3, MSG_FASTOPEN);
    allow_without(rules, "sendto", 3, MSG_FASTOPEN);
    allow_without(rules, "sendmsg", 2, MSG_FASTOPEN);
}

static void relay(Rules *rules)
{
    gateway_child(rules);
    ALLOW(rules, "accept4", "shutdown", "pipe2", "splice");
    /* Not F_SETOWN, which aims a signal at another process. */
    const uint32_t commands[] = {F_SETFL, F_SETFD, F_DUPFD_CLOEXEC, F_SETPIPE_SZ};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        allow_value(rules, "fcntl", 1, commands[i]);
        allow_value(rules, "fcntl64", 1, commands[i]);
    }
    const struct scmp_arg_cmp no_delay[] = {SCMP_A1(SCMP_CMP_EQ, IPPROTO_TCP),
                                            SCMP_A2(SCMP_CMP_EQ, TCP_NODELAY)};
    const struct scmp_arg_cmp linger[] = {SCMP_A1(SCMP_CMP_EQ, SOL_SOCKET),
                                          SCMP_A2(SCMP_CMP_EQ, SO_LINGER)};
    add(rules, "setsockopt", ALLOWED, 2, no_delay);
    add(rules, "setsockopt", ALLOWED, 2, linger);
}

/* The resolver sorts addresses by what netlink says of the machine's own. */
static void lookup(Rules *rules)
{
    gateway_child(rules);
    ALLOW(rules, "connect", "bind", "getsockname", "setsockopt", "sendmmsg", "read", "writev",
          "getpid");
    allow_value(rules, "ioctl", 1, FIONREAD);
    allow_value(rules, "socket", 0, AF_INET);
    allow_value(rules, "socket", 0, AF_INET6);
    const struct scmp_arg_cmp routing[] = {SCMP_A0(SCMP_CMP_EQ, AF_NETLINK),
                                           SCMP_A2(SCMP_CMP_EQ, NETLINK_ROUTE)};
    add(rules, "socket", ALLOWED, 2, routing);
}

static void (*const RULES[FILTER_COUNT])(Rules *) = {
    [FILTER_COMMON] = common,
    [FILTER_NO_FORK] = no_fork,
    [FILTER_NO_HOST_OBJECTS] = no_host_objects,
    [FILTER_NO_NETWORK] = no_network,
    [FILTER_ONLY_TCP] = only_tcp,
    [FILTER_NO_UNIX_SOCKETS] = no_unix_sockets,
    [FILTER_NO_BROADCAST] = no_broadcast,
    [FILTER_NO_TRUNCATE] = no_truncate,
    [FILTER_RELAY] = relay,
    [FILTER_LOOKUP] = lookup,
};

/* The same rules bind this machine's 32-bit programs. Any other calling convention is fatal. */
static bool cover_architectures(scmp_filter_ctx filter)
{
    uint32_t native = seccomp_arch_native();
    return seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS) == 0 &&
           seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE) == 0 &&
           (native != SCMP_ARCH_X86_64 || seccomp_arch_add(filter, SCMP_ARCH_X86) == 0) &&
           (native != SCMP_ARCH_AARCH64 || seccomp_arch_add(filter, SCMP_ARCH_ARM) == 0);
}

static bool compile(Filter which, FILE *program)
{
    const bool lists_allowed = which == FILTER_RELAY || which == FILTER_LOOKUP;
    Rules rules = {.filter = seccomp_init(lists_allowed ? SCMP_ACT_ERRNO(EPERM) : SCMP_ACT_ALLOW)};
    if (rules.filter == NULL) {
        return false;
    }
    /* Bailiff's own processes use one calling convention, and any other is fatal by default. */
    rules.failed = !lists_allowed && !cover_architectures(rules.filter);
    RULES[which](&rules);
    bool compiled = !rules.failed && seccomp_export_bpf(rules.filter, fileno(program)) == 0;
    seccomp_release(rules.filter);
    return compiled;
}

static bool write_program(Filter which, FILE *source)
{
    FILE *program = tmpfile();
    if (program == NULL) {
        return false;
    }
    bool written = compile(which, program) && fseek(program, 0, SEEK_SET) == 0 &&
                   fputs("{.filter = (struct sock_filter[]){\n", source) >= 0;
    struct sock_filter step;
    size_t count = 0;
    for (; written && fread(&step, sizeof step, 1, program) == 1; count++) {
        written = fprintf(source, "{%u, %u, %u, %uU},\n", step.code, step.jt, step.jf, step.k) > 0;
    }
    written = written && count > 0 && fprintf(source, "}, .len = %zu},\n", count) > 0;
    return fclose(program) == 0 && written;
}

int main(int argc, char **argv)
{
    FILE *source = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (source == NULL) {
        return 1;
    }
    bool written = fputs("#include \"backends/common/process/seccomp/filters.h\"\n"
                         "const struct sock_fprog FILTER_PROGRAMS[FILTER_COUNT] = {\n",
                         source) >= 0;
    for (Filter which = 0; written && which < FILTER_COUNT; which++) {
        written = write_program(which, source);
    }
    written = written && fputs("};\n", source) >= 0;
    return fclose(source) == 0 && written ? 0 : 1;
}
