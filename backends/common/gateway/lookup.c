#include "backends/common/gateway/lookup.h"

#include "backends/common/gateway/sockets.h"
#include "engine/base/clock.h"
#include "engine/base/file.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <nss.h>
#include <sys/auxv.h>
#endif

enum { KEEP_ANSWER_MS = 10000, KEEP_FAILURE_MS = 1000 };

/* The thread frees it: it can outlive every arena. */
typedef struct {
    char name[LONGEST_HOST_NAME + 1];
    int fd;
} Job;

static bool ip_of(const struct sockaddr *address, Ip *ip)
{
    if (address != NULL && address->sa_family == AF_INET) {
        *ip = ip_from_ipv4(((const struct sockaddr_in *)(const void *)address)->sin_addr);
        return true;
    }
    if (address != NULL && address->sa_family == AF_INET6) {
        *ip = ((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
        return true;
    }
    return false;
}

/* Alternates the families, so that one which does not work here costs one attempt. */
static void choose_addresses(const struct addrinfo *list, Addresses *found)
{
    const struct addrinfo *next[] = {list, list};
    for (size_t turn = 0; (next[0] || next[1]) && found->count < MOST_ADDRESSES; turn ^= 1) {
        const struct addrinfo *entry = next[turn];
        while (entry != NULL && (entry->ai_family == list->ai_family) != (turn == 0)) {
            entry = entry->ai_next;
        }
        if (entry != NULL && ip_of(entry->ai_addr, &found->ips[found->count])) {
            found->count++;
        }
        next[turn] = entry ? entry->ai_next : NULL;
    }
}

/* A static program cannot safely load the system's NSS modules. These two sources are built in. */
static void choose_sources(void)
{
#ifdef __GLIBC__
    if (getauxval(AT_BASE) == 0) {
        (void)__nss_configure_lookup("hosts", "files dns"); /* else nsswitch.conf stands */
    }
#endif
}

static void *look_up(void *context)
{
    static pthread_once_t sources_chosen = PTHREAD_ONCE_INIT;
    (void)pthread_once(&sources_chosen, choose_sources); /* the arguments are valid */
    Job *job = context;
    const struct addrinfo wanted = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *list = NULL;
    Addresses found;
    memset(&found, 0, sizeof found);
    found.failure = getaddrinfo(job->name, NULL, &wanted, &list);
    if (found.failure == 0) {
        choose_addresses(list, &found);
        freeaddrinfo(list);
    }
    (void)socket_send(job->fd, &found, sizeof found); /* it may have been abandoned */
    fd_close(&job->fd);
    free(job);
    return NULL;
}

/* The thread has every signal blocked, so that they all go where they went before. */
static bool start_thread(Job *job)
{
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    if (pthread_sigmask(SIG_SETMASK, &all, &mask) != 0) {
        return false;
    }
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, look_up, job) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &mask, NULL); /* the arguments are valid */
    if (started) {
        (void)pthread_detach(thread); /* so is this one */
    }
    return started;
}

static bool start(Lookup *lookup, const char *name)
{
    int ends[2];
    Job *job = malloc(sizeof *job);
    if (job == NULL || strlen(name) > LONGEST_HOST_NAME || !socket_pair(ends)) {
        free(job);
        return false;
    }
    *lookup = (Lookup){.fd = ends[0]};
    memcpy(lookup->name, name, strlen(name) + 1);
    memcpy(job->name, lookup->name, sizeof job->name);
    job->fd = ends[1];
    lookup->pending = start_thread(job);
    if (!lookup->pending) {
        fd_close(&lookup->fd);
        fd_close(&job->fd);
        free(job);
    }
    return lookup->pending;
}

bool lookups_find(Lookups *lookups, const char *name, Addresses *found)
{
    const int64_t now = clock_steady_ms();
    Lookup *oldest = NULL;
    for (Lookup *slot = lookups->slots; slot < lookups->slots + LOOKUP_SLOTS; slot++) {
        if (str_equal(slot->name, name) && (slot->pending || now < slot->expires_at)) {
            *found = slot->found;
            return !slot->pending;
        }
        if (!slot->pending && (oldest == NULL || slot->expires_at < oldest->expires_at)) {
            oldest = slot;
        }
    }
    *found = (Addresses){.failure = EAI_AGAIN};
    return oldest != NULL && !start(oldest, name);
}

void lookup_collect(Lookup *lookup)
{
    if (recv(lookup->fd, &lookup->found, sizeof lookup->found, 0) != sizeof lookup->found) {
        lookup->found = (Addresses){.failure = EAI_FAIL};
    }
    fd_close(&lookup->fd);
    lookup->pending = false;
    lookup->expires_at =
        clock_steady_ms() + (lookup->found.count > 0 ? KEEP_ANSWER_MS : KEEP_FAILURE_MS);
}

void lookups_close(Lookups *lookups)
{
    for (Lookup *slot = lookups->slots; slot < lookups->slots + LOOKUP_SLOTS; slot++) {
        if (slot->pending) {
            fd_close(&slot->fd);
            slot->pending = false;
        }
    }
}

static void free_interfaces(struct ifaddrs **interfaces)
{
    if (*interfaces != NULL) {
        freeifaddrs(*interfaces);
    }
}

bool lookup_own_addresses(Arena *arena, Ips *own)
{
    __attribute__((cleanup(free_interfaces))) struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0) {
        return false;
    }
    for (const struct ifaddrs *entry = interfaces; entry != NULL; entry = entry->ifa_next) {
        Ip ip;
        if (ip_of(entry->ifa_addr, &ip)) {
            VECTOR_PUSH(arena, own, ip);
        }
    }
    return true;
}
