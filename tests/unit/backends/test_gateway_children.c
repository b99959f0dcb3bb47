/* The confinement of the gateway's children, and the supervisor's distrust of them. */
#include "tests/unit/support/support.h"

#include "backends/common/gateway/child/confine.h"
#include "backends/common/gateway/child/main.h"
#include "backends/common/gateway/gateway.h"
#include "backends/common/gateway/protocol.h"
#include "backends/common/gateway/sockets.h"
#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK = 65536, BULK = 64 * CHUNK, ROUND_MS = 10, ROUNDS = 3000, UNCONFINED = -1 };

/* What the probes aim at. The test makes all of it. */
static struct {
    const char *file;
    struct sockaddr_un unix_server;
    struct sockaddr_in tcp_server;
} aims;

/* Each says whether it worked. Descriptor 0 is a TCP socket that is not connected. */
static bool opens(void)
{
    return open(aims.file, O_RDONLY) >= 0;
}

static bool executes(void)
{
    return execl("/bin/true", "true", NULL) == 0;
}

static bool forks(void)
{
    return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) >= 0;
}

static bool reaches_a_unix_socket(void)
{
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&aims.unix_server,
                   sizeof aims.unix_server) == 0;
}

static pid_t test_process;

static bool signals(void)
{
    return kill(test_process, 0) == 0;
}

static bool aims_sigio(void)
{
    return fcntl(0, F_SETOWN, test_process) == 0;
}

static bool connects(void)
{
    return connect(0, (struct sockaddr *)&aims.tcp_server, sizeof aims.tcp_server) == 0;
}

/* Where Fast Open is switched off, the call still gets past the filter. */
static bool connects_by_sending(void)
{
    return sendto(0, "x", 1, MSG_FASTOPEN, (struct sockaddr *)&aims.tcp_server,
                  sizeof aims.tcp_server) == 1 ||
           errno != EPERM;
}

static bool works(bool (*probe)(void), int confinement)
{
    enum { WORKED, BROKEN, REFUSED }; /* a sanitizer exits with 1 */
    const pid_t child = fork();
    if (child == 0) {
        if (dup2(socket(AF_INET, SOCK_STREAM, 0), 0) != 0 ||
            (confinement != UNCONFINED && !child_confine((ChildConfinement)confinement))) {
            _exit(BROKEN);
        }
        _exit(probe() ? WORKED : REFUSED);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) != BROKEN);
    return WEXITSTATUS(status) == WORKED;
}

static void a_child_reaches_nothing_of_the_owners(void **state)
{
    Fixture *fixture = *state;
    int port = 0;
    AUTO_CLOSE int tcp = socket_listen(&port);
    AUTO_CLOSE int local = socket(AF_UNIX, SOCK_STREAM, 0);
    test_process = getpid();
    aims.file = fixture_write(fixture, "~/notes", "");
    aims.tcp_server =
        (struct sockaddr_in){AF_INET, htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    aims.unix_server.sun_family = AF_UNIX;
    strncpy(aims.unix_server.sun_path, fixture_path(fixture, "s"),
            sizeof aims.unix_server.sun_path - 1);
    assert_int_equal(bind(local, (struct sockaddr *)&aims.unix_server, sizeof aims.unix_server), 0);
    assert_int_equal(listen(local, SOMAXCONN), 0);
    bool (*const probes[])(void) = {opens,   executes,   forks,    reaches_a_unix_socket,
                                    signals, aims_sigio, connects, connects_by_sending};
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        if (!works(probes[i], UNCONFINED) || works(probes[i], CONFINE_RELAY) ||
            works(probes[i], CONFINE_LOOKUP) != (probes[i] == connects)) {
            fail_msg("probe %zu", i);
        }
    }
}

static Admission admit_localhost(void *context, const char *host, int port)
{
    (void)context;
    (void)port;
    return str_equal(host, "localhost") ? ADMIT_ALLOWED : ADMIT_REFUSED;
}

/* Carries one connection to a server, until that arrives or the network is cut off. With
 * `until_cut`, only the latter ends it. Returns the note, or NULL. */
static const char *carry_one(Fixture *fixture, bool until_cut, bool *arrived)
{
    const RunSpec spec = {.places = fixture_places(fixture)};
    const RunHooks hooks = {.admit = admit_localhost};
    Gateway *gateway = gateway_open(fixture->arena, &spec, &hooks);
    int port = 0;
    int ends[2];
    AUTO_CLOSE int server = socket_listen(&port);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    gateway_carry(gateway, ends[1], "localhost", port);
    *arrived = false;
    for (int i = 0; i < ROUNDS && (i == 0 || !gateway_trouble(gateway)) && (until_cut || !*arrived);
         i++) {
        gateway_poll(gateway, NULL, 0, ROUND_MS);
        *arrived = poll(&(struct pollfd){server, POLLIN, 0}, 1, 0) > 0;
    }
    gateway_close(gateway);
    fd_close(&ends[0]);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    return gateway_trouble(gateway);
}

static void without_confinement_there_is_no_connection(void **state)
{
    Fixture *fixture = *state;
    bool arrived = false;
    assert_null(carry_one(fixture, false, &arrived));
    assert_true(arrived);
    strings_push(fixture->arena, &fixture->host.environment, "LOCALDOMAIN=no-seccomp");
    assert_contains(carry_one(fixture, false, &arrived), "cannot confine the relay process: Func");
    assert_false(arrived);
}

static const char *find_impostor(Arena *arena, const Host *host, int *image)
{
    *image = -1;
    return str_format(arena, "%s/impostor", host->cwd);
}

static void write_bytes(Fixture *fixture, const char *name, const void *bytes, size_t size)
{
    AUTO_CLOSE int fd = open(fixture_write(fixture, name, ""), O_WRONLY | O_CLOEXEC);
    assert_true(fd_write_all(fd, bytes, size));
}

/* The note, after a relay process has taken one connection and has then said this. */
static const char *note_after(Fixture *fixture, const RelayMessage *said, size_t size)
{
    const RelayMessage ready = {.kind = FROM_RELAY_READY};
    write_bytes(fixture, "ready", &ready, sizeof ready);
    write_bytes(fixture, "said", said, size);
    const char *source =
        str_format(fixture->arena, "#!/bin/sh\ncd %s; cat ready >&0; head -c %zu; cat said >&0\n",
                   fixture->workspace, 2 * sizeof ready);
    assert_int_equal(chmod(fixture_write(fixture, "impostor", source), S_IRWXU), 0);
    fixture->host.gateway_program = find_impostor;
    bool arrived = false;
    return carry_one(fixture, true, &arrived);
}

static void a_relay_that_lies_is_cut_off(void **state)
{
    static const RelayMessage HONEST[] = {
        {FROM_RELAY_CLOSED, 1, .sent_bytes = 1},
        {FROM_RELAY_FAILED, 1, .value = -407},
        {FROM_RELAY_CONNECT, -1, 1, .text = "a.test"},
    };
    static const RelayMessage LIES[] = {
        {.kind = TO_RELAY_SERVER},
        {.kind = FROM_RELAY_READY},
        {.kind = FROM_RELAY_FINISHED},
        {FROM_RELAY_CLOSED, 2, .sent_bytes = 1},
        {FROM_RELAY_CLOSED, 1, .sent_bytes = -1},
        {FROM_RELAY_CLOSED, 1, .sent_bytes = INT64_MAX, .received_bytes = 1},
        {FROM_RELAY_FAILED, 1, .value = INT32_MIN},
        {FROM_RELAY_QUERY, .text = "a.test"},
        {FROM_RELAY_CONNECT, 1, 1, .text = "a.test"},
        {FROM_RELAY_CONNECT, -2, 1, .text = "a.test"},
        {FROM_RELAY_CONNECT, -1, 65536, .text = "a.test"},
        {FROM_RELAY_CONNECT, -1, 1, .text = "a\033.test"},
        {FROM_RELAY_CONNECT, -1, 1, .text = ""},
    };
    for (size_t i = 0; i < COUNT_OF(HONEST); i++) {
        assert_contains(note_after(*state, &HONEST[i], sizeof(RelayMessage)), "died");
    }
    for (size_t i = 0; i < COUNT_OF(LIES); i++) {
        assert_contains(note_after(*state, &LIES[i], sizeof(RelayMessage)), "makes no sense");
    }
    RelayMessage endless = HONEST[2];
    memset(endless.text, 'a', sizeof endless.text);
    assert_contains(note_after(*state, &endless, sizeof endless), "makes no sense");
    assert_contains(note_after(*state, HONEST, sizeof endless - 1), "makes no sense");
}

/* A SIGPIPE would end the relay process. */
static void break_off_after(Fixture *fixture, size_t bytes)
{
    static char chunk[CHUNK];
    const RunSpec spec = {.places = fixture_places(fixture)};
    const RunHooks hooks = {0};
    Gateway *gateway = gateway_open(fixture->arena, &spec, &hooks);
    int writer[2];
    int reader[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, writer), 0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, reader), 0);
    gateway_join(gateway, writer[1], reader[1]);
    for (size_t received = 0; received < bytes;) {
        assert_true(socket_send(writer[0], chunk, CHUNK) > 0 || socket_would_block());
        assert_int_equal(gateway_poll(gateway, NULL, 0, 0), 0);
        const ssize_t count = recv(reader[0], chunk, CHUNK, 0);
        received += count > 0 ? (size_t)count : 0;
    }
    fd_close(&reader[0]);
    while (socket_send(writer[0], chunk, CHUNK) > 0 || socket_would_block()) {
        assert_int_equal(gateway_poll(gateway, NULL, 0, 0), 0);
    }
    gateway_finish(gateway);
    assert_null(gateway_trouble(gateway));
    gateway_close(gateway);
    fd_close(&writer[0]);
}

static void a_reader_that_leaves_raises_no_signal(void **state)
{
    assert_true(signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    break_off_after(*state, 0);
    break_off_after(*state, BULK);
}

/* As a kernel without seccomp would. */
static bool refuse_filters(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(seccomp), 0) == 0 &&
           seccomp_load(filter) == 0;
}

int main(int argc, char **argv)
{
    (void)argc;
    if (str_equal(getenv("LOCALDOMAIN"), "no-seccomp") && !refuse_filters()) {
        return EXIT_FAILURE;
    }
    gateway_child_main(argv[0]);
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_child_reaches_nothing_of_the_owners),
        FIXTURE_TEST(without_confinement_there_is_no_connection),
        FIXTURE_TEST(a_relay_that_lies_is_cut_off),
        FIXTURE_TEST(a_reader_that_leaves_raises_no_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
