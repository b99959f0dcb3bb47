/* The owner's side of previewing a request that waits. Its requester performs the preview, and the
 * result is the stored preview of that request. Nothing here waits for the requester, and every
 * Watch wakes when the state changes. changes_apply() answers the request with the preview. */
#pragma once

#include "engine/pipeline/engine.h"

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
bool pending_preview_ask(Engine *engine, int64_t id, Error *error) MUST_CHECK;

/* Sets `why` for the last two states. */
PreviewState pending_preview_state(Engine *engine, int64_t id, Error *why);

/* Stops one that is under way. The request waits on. */
void pending_preview_cancel(Engine *engine, int64_t id);

/* Stops the request's clock until the returned descriptor is closed, or this process dies. A hook
 * still expires before its agent gives up. The record's deadline follows, and is 0 while there is
 * none. Returns -1 for a request that is not waiting. */
int pending_preview_hold(Engine *engine, int64_t id, Error *error) MUST_CHECK;
