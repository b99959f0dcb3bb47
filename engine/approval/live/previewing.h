/* What passes between the owner and a waiting requester about a preview: files beside the request's
 * wake FIFO. The preview itself is in changes/preview_store.h. */
#pragma once

#include "engine/store/store.h"

#include <stdint.h>

#define PREVIEW_ORDER_FILE "order"
#define PREVIEW_READING_FILE "reading" /* locked while the owner reads the preview */

void previewing_cancel(const Store *store, int64_t id);
bool previewing_is_ordered(const Store *store, int64_t id);
bool previewing_is_held(const Store *store, int64_t id);

typedef enum { ORDER_DONE, ORDER_FAILED, ORDER_REFUSED } OrderEnd;

/* The requester ends the order. `why` must be masked, and is NULL with ORDER_DONE. */
void previewing_report(const Store *store, int64_t id, OrderEnd end, const char *why);

/* How the last order ended. ORDER_DONE also when there was none, and then `why` is not set. */
OrderEnd previewing_last_end(const Store *store, int64_t id, Error *why);

void previewing_forget_end(const Store *store, Arena *arena, int64_t id);

/* Once the request no longer waits: removes these files, and a preview that was left unfinished. */
void previewing_withdraw(const Store *store, int64_t id);
