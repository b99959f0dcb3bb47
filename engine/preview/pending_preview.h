/* The owner's side of previewing a request that waits. Its requester performs the preview, and the
 * result is the stored preview of that request. Nothing here waits for the requester, and every
 * Watch wakes when the state changes. changes_apply() answers the request with the preview. */
#pragma once

#include "engine/store/store.h"

typedef enum {
    PREVIEW_NOT_ASKED, /* or cancelled */
    PREVIEW_UNDER_WAY,
    PREVIEW_READY,  /* for preview_store_load(). It outlasts the request's expiry, but not an answer
                     */
    PREVIEW_FAILED, /* asking again may work */
    PREVIEW_IMPOSSIBLE, /* for this request, or because it no longer waits */
} PreviewState;

/* Asks for a preview, in place of any earlier one. One under way is left to go on. Fails, saying
 * why, for a request that is not waiting or is known not to have a command to preview. */
bool pending_preview_ask(Store *store, int64_t id, Error *error) MUST_CHECK;

/* Sets `why` for the last two states. */
PreviewState pending_preview_state(Store *store, int64_t id, Error *why);
