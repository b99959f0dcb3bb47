/* Replaces known secret values in a command's output as it streams, in constant memory. Every other
 * byte passes unchanged and in order.
 *
 *   stream_mask_new -> (stream_mask_feed | stream_mask_release)... -> stream_mask_release
 *
 * The Text that a call returns is lent until the next call. */
#pragma once

#include "engine/base/text.h"
#include "engine/store/masking/value_set.h"

/* What the streams of one run share. Set the first three fields. */
typedef struct {
    Arena *arena; /* a secret_arena() */
    /* Called at the first output, so that a silent run reads no file. */
    Strings (*load)(Arena *arena, const void *context);
    const void *context;
    bool is_loaded;
    const ValueSet *values; /* NULL when there are none */
    bool has_masked;
} OutputSecrets;

typedef struct StreamMask StreamMask;

/* NULL when there is nothing to mask. It lives as long as the secrets' arena. */
StreamMask *stream_mask_new(OutputSecrets *secrets);

/* Returns what can be passed on now. An end that may begin a secret is held back. */
Text *stream_mask_feed(StreamMask *mask, const char *bytes, size_t length) NEVER_NULL;

/* True when what is held back is too little to wait long for. It is more likely the end of a prompt
 * or a typed letter than the start of a secret. */
bool stream_mask_holds_briefly(const StreamMask *mask);

/* Returns what was held back. If that does begin a secret, the rest will still be masked. */
Text *stream_mask_release(StreamMask *mask) NEVER_NULL;
