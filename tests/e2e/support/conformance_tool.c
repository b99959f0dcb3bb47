/* What the conformance probes need and busybox lacks. Built static, so that it runs in any image.
 *
 *   tool connect PATH        succeeds if the Unix socket accepts; @NAME is an abstract one
 *   tool hold MB SECONDS     fills that much memory, and keeps it for that long
 *   tool linger SECONDS TAG  waits, with TAG in its command line */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, PAGE = 4096, DECIMAL = 10 };

static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t length = strlen(path);
    if (length >= sizeof address.sun_path) {
        return 2;
    }
    memcpy(address.sun_path, path, length + 1);
    if (path[0] == '@') {
        address.sun_path[0] = '\0';
    }
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address,
                   (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) != 0;
}

static int linger(const char *seconds)
{
    return sleep((unsigned)strtoul(seconds, NULL, DECIMAL)) != 0;
}

static int hold(const char *megabytes, const char *seconds)
{
    const size_t size = strtoul(megabytes, NULL, DECIMAL) * MEGABYTE;
    volatile char *memory = malloc(size);
    if (!memory) {
        return 1;
    }
    for (size_t i = 0; i < size; i += PAGE) {
        memory[i] = 1;
    }
    const int status = linger(seconds);
    free((void *)memory);
    return status;
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[1], "connect") == 0) {
        return connect_to(words[2]);
    }
    if (count == 4 && strcmp(words[1], "hold") == 0) {
        return hold(words[2], words[3]);
    }
    return count == 4 && strcmp(words[1], "linger") == 0 ? linger(words[2]) : 2;
}
