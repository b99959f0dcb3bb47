#include "engine/pipeline/plan/conditions.h"

#include "engine/base/clock.h"
#include "engine/expression/expression.h"

/* No evaluation starts later than this. */
enum { LINE_BUDGET_MS = 2 * MS_PER_SECOND };

static bool is_truthy(const json_t *value)
{
    if (json_is_number(value)) {
        return json_number_value(value) != 0;
    }
    if (json_is_string(value)) {
        return json_string_length(value) > 0;
    }
    return !json_is_false(value) && !json_is_null(value);
}

static void evaluate(Arena *arena, Condition *condition, const char *session)
{
    AUTO_ARENA Arena *scratch = arena_child(arena);
    json_auto_t *context = json_new_object(scratch);
    json_put_strings(scratch, context, "argv", &condition->argv);
    json_put_string(scratch, context, "cwd", condition->cwd);
    json_put_string(scratch, context, "risk", RISK_NAMES[condition->risk]);
    json_put_string(scratch, context, "session", session);
    Error error;
    json_auto_t *value = expression_evaluate(scratch, condition->expression, context, &error);
    if (value) {
        condition->result = is_truthy(value) ? CONDITION_TRUE : CONDITION_FALSE;
    } else {
        condition->failure = str_copy(arena, error.message);
    }
}

void conditions_evaluate(Arena *arena, Conditions *conditions, const char *session)
{
    if (!conditions->count) {
        return;
    }
    const int64_t deadline = clock_steady_ms() + LINE_BUDGET_MS;
    for (size_t i = 0; i < conditions->count; i++) {
        if (clock_steady_ms() < deadline) {
            evaluate(arena, &conditions->items[i], session);
        } else {
            conditions->items[i].failure = "the line's conditions took too long";
        }
    }
}
