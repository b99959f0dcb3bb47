#include "backends/common/process/seccomp/interception.h"

#include "backends/common/process/init/channel.h"
#include "engine/base/file.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel's interface, since distributions' headers lag behind their kernels. */
enum { WAIT_KILLABLY = 1 << 5, WAKE_ON_THIS_PROCESSOR = 1 };
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, uint64_t)

/* This machine's two calling conventions, and the 32-bit one's numbers. FILTER_COMMON lets no
 * socket be made through socketcall. */
#if defined(__x86_64__)
static const uint32_t NATIVE = AUDIT_ARCH_X86_64;
enum { NARROW_BIND = 361, NARROW_CONNECT = 362, NARROW_LISTEN = 363 };
#elif defined(__aarch64__)
static const uint32_t NATIVE = AUDIT_ARCH_AARCH64;
enum { NARROW_BIND = 282, NARROW_CONNECT = 283, NARROW_LISTEN = 284 };
#else
static const uint32_t NATIVE = 0; /* FILTER_COMMON lets only one convention through */
enum { NARROW_BIND = -1, NARROW_CONNECT = -1, NARROW_LISTEN = -1 };
#endif

static const struct {
    int native;
    int narrow;
} SOCKET_CALLS[] = {
    {SYS_bind, NARROW_BIND},
    {SYS_connect, NARROW_CONNECT},
    {SYS_listen, NARROW_LISTEN},
};

struct Interception {
    Arena *arena;
    Gateway *gateway;
    VECTOR(Interest) interests;
    VECTOR(struct sock_filter) program;
};

static bool lists(const Interest *interest, int number)
{
    for (size_t i = 0; i < interest->count; i++) {
        if (interest->numbers[i] == number) {
            return true;
        }
    }
    return false;
}

static void emit(Interception *interception, uint16_t code, uint32_t value, uint8_t skip_if_false)
{
    VECTOR_PUSH(interception->arena, &interception->program,
                (struct sock_filter){.code = code, .jf = skip_if_false, .k = value});
}

static void emit_load(Interception *interception, uint32_t offset)
{
    emit(interception, BPF_LD | BPF_W | BPF_ABS, offset, 0);
}

static void emit_notify_if(Interception *interception, uint32_t value)
{
    emit(interception, BPF_JMP | BPF_JEQ | BPF_K, value, 1);
    emit(interception, BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF, 0);
}

/* Leaves the program's end to the native convention. */
static void emit_narrow_calls(Interception *interception)
{
    emit_load(interception, offsetof(struct seccomp_data, arch));
    const size_t branch = interception->program.count;
    emit(interception, BPF_JMP | BPF_JEQ | BPF_K, NATIVE, 0);
    emit_load(interception, offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < COUNT_OF(SOCKET_CALLS); i++) {
        emit_notify_if(interception, (uint32_t)SOCKET_CALLS[i].narrow);
    }
    emit(interception, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
    interception->program.items[branch].jt = (uint8_t)(interception->program.count - branch - 1);
}

Interception *interception_new(Arena *arena, Gateway *gateway)
{
    Interception *interception = ARENA_NEW(arena, Interception);
    *interception = (Interception){.arena = arena, .gateway = gateway};
    if (NATIVE != 0) {
        emit_narrow_calls(interception);
    }
    emit_load(interception, offsetof(struct seccomp_data, nr));
    emit(interception, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
    return interception;
}

void interception_add(Interception *interception, Interest interest)
{
    VECTOR_PUSH(interception->arena, &interception->interests, interest);
    interception->program.count--; /* the last instruction allows the rest */
    for (size_t i = 0; i < interest.count; i++) {
        emit_notify_if(interception, (uint32_t)interest.numbers[i]);
    }
    emit(interception, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
}

static int load_program(const Interception *interception, unsigned long flags)
{
    const struct sock_fprog program = {(unsigned short)interception->program.count,
                                       interception->program.items};
    flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

/* Nothing will stop the command later, so the supervisor has to prepare now. */
static bool wait_for_supervisor(int channel, SetupFailure *failure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return setup_failed(failure, "make a pipe", NULL);
    }
    AUTO_CLOSE int waiting = ends[0];
    channel_send(channel, &(Message){.kind = REPORT_NOT_INTERCEPTING}, ends[1]);
    fd_close(&ends[1]);
    char nothing = 0;
    return read(waiting, &nothing, 1) == 0 || setup_failed(failure, "wait for Bailiff", NULL);
}

bool interception_install(const Interception *interception, int channel, SetupFailure *failure)
{
    /* With the flag, a signal cannot interrupt a call that the supervisor has begun to look at. */
    AUTO_CLOSE int listener = load_program(interception, WAIT_KILLABLY);
    if (listener < 0 && errno == EINVAL) {
        listener = load_program(interception, 0);
    }
    if (listener < 0) {
        return wait_for_supervisor(channel, failure);
    }
    channel_send(channel, &(Message){.kind = REPORT_INTERCEPTING}, listener);
    return true;
}

size_t interception_read(const InterceptedCall *call, uint64_t address, void *buffer, size_t size)
{
    const struct iovec here = {buffer, size};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
    const struct iovec there = {(void *)(uintptr_t)address, size};
    const ssize_t length = process_vm_readv(call->thread, &here, 1, &there, 1, 0);
    return length > 0 ? (size_t)length : 0;
}

/* Rewrites a 32-bit program's call as the native one. */
static void widen(InterceptedCall *call)
{
    for (size_t i = 0; i < COUNT_OF(call->arguments); i++) {
        call->arguments[i] = (uint32_t)call->arguments[i];
    }
    for (size_t i = 0; i < COUNT_OF(SOCKET_CALLS); i++) {
        if (call->number == SOCKET_CALLS[i].narrow) {
            call->number = SOCKET_CALLS[i].native;
            return;
        }
    }
}

static int observe(const Interception *interception, const struct seccomp_notif *notice)
{
    InterceptedCall call = {.thread = (pid_t)notice->pid, .number = notice->data.nr};
    for (size_t i = 0; i < COUNT_OF(call.arguments); i++) {
        call.arguments[i] = notice->data.args[i];
    }
    if (NATIVE != 0 && notice->data.arch != NATIVE) {
        widen(&call);
    }
    int refusal = 0;
    for (size_t i = 0; refusal == 0 && i < interception->interests.count; i++) {
        const Interest *interest = &interception->interests.items[i];
        if (lists(interest, call.number)) {
            refusal = interest->observe(interest->context, &call);
        }
    }
    return refusal;
}

static bool answer_call(void *context, int listener)
{
    /* Receiving would wait for ever once the last process has gone. */
    struct pollfd state = {.fd = listener, .events = POLLIN};
    if (poll(&state, 1, 0) <= 0 || (state.revents & POLLIN) == 0) {
        return (state.revents & POLLHUP) == 0;
    }
    struct seccomp_notif notice = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
        return errno == ENOENT || errno == EINTR; /* a signal took the caller away */
    }
    const int refusal = observe(context, &notice);
    struct seccomp_notif_resp answer = {
        .id = notice.id,
        .error = -refusal,
        .flags = refusal == 0 ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0,
    };
    while (ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) != 0 && errno == EINTR) {
    }
    return true;
}

void interception_attach(Interception *interception, int listener)
{
    (void)ioctl(listener, SET_LISTENER_FLAGS, WAKE_ON_THIS_PROCESSOR); /* only faster */
    gateway_watch(interception->gateway, listener, answer_call, interception);
}

void interception_miss(Interception *interception, int release)
{
    for (size_t i = 0; i < interception->interests.count; i++) {
        const Interest *interest = &interception->interests.items[i];
        if (interest->missed != NULL) {
            interest->missed(interest->context);
        }
    }
    fd_close(&release);
}
