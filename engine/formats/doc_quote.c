#include "engine/base/text.h"
#include "engine/formats/doc.h"

#include <yaml.h>

static int add_to_text(void *text, unsigned char *bytes, size_t length)
{
    text_add_bytes(text, (const char *)bytes, length);
    return 1;
}

/* The emitter takes over each event. */
static bool emit_scalar(yaml_emitter_t *emitter, const char *string)
{
    yaml_event_t event;
    return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
           yaml_emitter_emit(emitter, &event) &&
           yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
           yaml_emitter_emit(emitter, &event) &&
           yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)string, -1, 1, 1,
                                        YAML_DOUBLE_QUOTED_SCALAR_STYLE) &&
           yaml_emitter_emit(emitter, &event) && yaml_emitter_flush(emitter);
}

const char *doc_quote(Arena *arena, const char *string)
{
    Text quoted = text_new(arena);
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter)) {
        arena_exhausted(arena);
    }
    yaml_emitter_set_output(&emitter, add_to_text, &quoted);
    yaml_emitter_set_width(&emitter, -1);
    const bool emitted = emit_scalar(&emitter, string);
    yaml_emitter_delete(&emitter);
    return emitted ? text_string(&quoted) : NULL;
}
