/* Records and grant terms as the store keeps them. These forms are part of the file format. The
 * caller owns each json_t that is returned. Reading accepts anything, and fills in defaults. */
#pragma once

#include "engine/store/record.h"

/* Without the id and time, which the event has, and without empty fields. */
json_t *record_to_stored(Arena *arena, const Record *record);
Record record_from_stored(Arena *arena, const json_t *fields);

/* Only the fields that an answer sets, or that the end of a run does. */
json_t *record_answer_to_stored(Arena *arena, const Record *record);
json_t *record_end_to_stored(Arena *arena, const Record *record);

json_t *terms_to_stored(Arena *arena, const GrantTerms *terms);
GrantTerms terms_from_stored(Arena *arena, const json_t *fields);
