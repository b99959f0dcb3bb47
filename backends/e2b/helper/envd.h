/* The daemon inside a sandbox: processes and files. Everything is done as the user `user`. */
#pragma once

#include "backends/e2b/helper/events.h"
#include "backends/e2b/helper/service.h"
#include "backends/e2b/slot.h"

typedef struct {
    const char *script; /* for `sh -c` */
    int64_t timeout_ms; /* after which envd kills the shell; 0 for never */
    bool has_input;
    Listener listener;
} Process;

/* Follows it to its end, with any status. */
bool envd_start(Service *service, const Sandbox *sandbox, const Process *process, int *status,
                Error *error) MUST_CHECK;

/* Runs a script of Bailiff's own, which must exit 0. `said`, unless NULL, takes its stdout. */
bool envd_script(Service *service, const Sandbox *sandbox, const char *script, Text *said,
                 Error *error) MUST_CHECK;

typedef enum {
    DELIVERED,
    DELIVERY_UNWANTED, /* envd says that the process has ended, or closed its stdin */
    DELIVERY_LOST,
} Delivery;

/* A length of 0 closes the process's stdin. */
Delivery envd_send_input(Service *service, const Sandbox *sandbox, int64_t pid, const char *bytes,
                         size_t length, Error *error) MUST_CHECK;

/* `remote` is a path that needs no escaping in a URL. A download makes a new, private file. */
bool envd_upload(Service *service, const Sandbox *sandbox, const char *local, const char *remote,
                 Error *error) MUST_CHECK;
bool envd_download(Service *service, const Sandbox *sandbox, const char *remote, const char *local,
                   Error *error) MUST_CHECK;
