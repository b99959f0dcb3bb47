#include "engine/pipeline/refusal.h"

#include <inttypes.h>

static const char *name_request(Arena *arena, const Record *record)
{
    return record->during ? str_format(arena, "request %" PRId64 ", to connect to %s,", record->id,
                                       record->diff.items[0].value)
                          : str_format(arena, "request %" PRId64, record->id);
}

static const char *explain_expiry(Arena *arena, const Record *record, const char *advice)
{
    if (record->during) {
        return "expired unanswered";
    }
    return str_format(arena, "expired unanswered (%s); nothing ran. It was not refused: %s",
                      record->explanation,
                      advice ? advice
                             : "ask the user to open the console by running 'bailiff' in another "
                               "terminal, then try the same again");
}

static const char *explain_denial(Arena *arena, const Record *record, const char *advice)
{
    if (record->decision == DECISION_DENY) {
        return str_format(
            arena, "was denied by policy, and stays denied: %s. Nothing ran. %s",
            record->explanation,
            advice ? advice : "Repeating it will not help; if the task needs it, tell the user");
    }
    return str_format(arena, "was denied by the owner%s%s%s", record->message ? ": " : "",
                      record->message ? record->message : "",
                      record->during ? ""
                                     : ". Nothing ran. Do not try it in another form; follow what "
                                       "the owner says, or ask");
}

const char *record_explain(Arena *arena, const Record *record, const char *advice)
{
    const char *ending = "was interrupted; nothing ran";
    if (record->outcome == OUTCOME_EXPIRED) {
        ending = explain_expiry(arena, record, advice);
    } else if (record->outcome == OUTCOME_DENIED) {
        ending = explain_denial(arena, record, advice);
    }
    return str_format(arena, "%s %s", name_request(arena, record), ending);
}
