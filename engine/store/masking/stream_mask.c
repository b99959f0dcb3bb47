#include "engine/store/masking/stream_mask.h"

#include "engine/store/masking/secrets.h"

#include <string.h>

struct StreamMask {
    OutputSecrets *secrets;
    Text window;    /* what may begin a secret, followed by the latest bytes */
    size_t passed;  /* how much of the window has been passed on */
    bool is_likely; /* that a secret begins in the window */
    Text output;
};

StreamMask *stream_mask_new(OutputSecrets *secrets)
{
    Arena *arena = secrets->arena;
    if (!secrets->is_loaded) {
        const Strings values = secrets->load(arena, secrets->context);
        secrets->values = values.count ? value_set_new(arena, &values) : NULL;
        secrets->is_loaded = true;
    }
    if (!secrets->values) {
        return NULL;
    }
    StreamMask *mask = ARENA_NEW(arena, StreamMask);
    *mask = (StreamMask){.secrets = secrets, .window = text_new(arena), .output = text_new(arena)};
    text_add(&mask->window, "");
    text_add(&mask->output, "");
    return mask;
}

static void pass_until(StreamMask *mask, size_t end)
{
    if (end > mask->passed) {
        text_add_bytes(&mask->output, mask->window.bytes + mask->passed, end - mask->passed);
        mask->passed = end;
    }
}

static Text *advance(StreamMask *mask, bool holds_back)
{
    const ValueSet *values = mask->secrets->values;
    char *bytes = mask->window.bytes;
    Span rest = {0, mask->window.length};
    Unfinished unfinished = value_set_unfinished(values, bytes, rest);
    text_truncate(&mask->output, 0);
    for (Span found; value_set_find(values, bytes, rest, &found) &&
                     (!holds_back || found.start < unfinished.start);) {
        pass_until(mask, found.start);
        text_add(&mask->output, SECRET_MASK);
        mask->secrets->has_masked = true;
        mask->passed = rest.start = found.end;
        if (rest.start > unfinished.start) {
            unfinished = value_set_unfinished(values, bytes, rest);
        }
    }
    pass_until(mask, holds_back ? unfinished.start : rest.end);

    const size_t kept = rest.end - unfinished.start;
    memmove(bytes, bytes + unfinished.start, kept);
    text_truncate(&mask->window, kept);
    mask->passed -= unfinished.start;
    mask->is_likely = unfinished.is_likely;
    return &mask->output;
}

Text *stream_mask_feed(StreamMask *mask, const char *bytes, size_t length)
{
    text_add_bytes(&mask->window, bytes, length);
    return advance(mask, true);
}

bool stream_mask_holds_briefly(const StreamMask *mask)
{
    return mask->passed < mask->window.length && !mask->is_likely;
}

Text *stream_mask_release(StreamMask *mask)
{
    return advance(mask, false);
}
