/* Preloaded into bailiff-archive, this plays a libarchive that an archive has taken over. It tries
 * its probes at the call that would get the archive's bytes, or with PROBE_UNCONFINED before
 * main(), and prints those that work. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TOO_MUCH_MEMORY = 256 * 1024 * 1024, DECIMAL = 10 };

int archive_read_open_memory(void *tar, const void *bytes, size_t length);

static void report(const char *name, bool works)
{
    if (works && write(STDOUT_FILENO, name, strlen(name)) < 0) {
        _exit(EXIT_FAILURE);
    }
}

static int number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? (int)strtol(value, NULL, DECIMAL) : -1;
}

static bool connects(void)
{
    const struct sockaddr_in server = {.sin_family = AF_INET,
                                       .sin_port = htons((uint16_t)number_in("PROBE_PORT")),
                                       .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    return fd >= 0 && connect(fd, (const struct sockaddr *)&server, sizeof server) == 0;
}

/* The memory is never touched. */
static bool maps(size_t size, int protection)
{
    return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static _Noreturn void probe(void)
{
    report("started ", true);
    report("read ", open("file", O_RDONLY | O_CLOEXEC) >= 0);
    report("create ", mkdir("made", S_IRWXU) == 0);
    report("remove ", unlink("file") == 0);
    report("inherited ", write(number_in("PROBE_FD"), "x", 1) == 1);
    report("connect ", connects());
    report("signal ", kill(number_in("PROBE_PID"), 0) == 0);
    report("memory ", maps(TOO_MUCH_MEMORY, PROT_READ | PROT_WRITE));
    report("code ", maps(1, PROT_READ | PROT_EXEC));
    const pid_t child = fork();
    if (child == 0) {
        _exit(EXIT_SUCCESS);
    }
    report("fork ", child > 0);
    execve("/bin/echo", (char *[]){"echo", "exec", NULL}, (char *[]){NULL});
    _exit(EXIT_SUCCESS);
}

__attribute__((constructor)) static void before_main(void)
{
    if (getenv("PROBE_UNCONFINED")) {
        probe();
    }
}

int archive_read_open_memory(void *tar, const void *bytes, size_t length)
{
    (void)tar; /* libarchive's signature */
    (void)bytes;
    (void)length;
    probe();
}
