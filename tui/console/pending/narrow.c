#include "tui/console/pending/narrow.h"

#include "engine/pipeline/clear/withholding.h"

void checklist_open(Checklist *list, Arena *parent, const Record *record)
{
    checklist_close(list);
    const size_t count = record->diff.count + record->offers.count;
    list->arena = arena_child(parent);
    list->id = record->id;
    list->count = (int)count;
    list->changed = arena_array(list->arena, count, sizeof(bool));
}

void checklist_close(Checklist *list)
{
    arena_free(list->arena);
    *list = (Checklist){0};
}

void checklist_move(Checklist *list, int step)
{
    list->cursor = larger(0, smaller(list->cursor + step, list->count - 1));
}

Narrowing checklist_narrowing(const Checklist *list, Arena *arena, const Record *record)
{
    Narrowing narrowing = {0};
    for (size_t i = 0; list->id == record->id && i < (size_t)list->count; i++) {
        if (list->changed[i] && i < record->diff.count) {
            VECTOR_PUSH(arena, &narrowing.withheld, record->diff.items[i]);
        } else if (list->changed[i]) {
            strings_push(arena, &narrowing.tightened,
                         record->offers.items[i - record->diff.count].key);
        }
    }
    return narrowing;
}

static const char *toggle_obstacle(const Checklist *list, Arena *arena, const Record *record)
{
    const size_t item = (size_t)list->cursor;
    if (list->changed[item]) {
        return NULL;
    }
    if (item >= record->diff.count) {
        return record->offers.items[item - record->diff.count].exact.count == 0
                   ? "That pattern cannot be made any tighter."
                   : NULL;
    }
    const Narrowing narrowing = checklist_narrowing(list, arena, record);
    return narrowing_withholds(arena, record, &narrowing.withheld, &record->diff.items[item])
               ? "That has gone with the workspace: tick the workspace to get it back."
               : narrowing_obstacle(record, &record->diff.items[item]);
}

/* A backend that this build lacks is taken to enforce nothing. */
static unsigned guards_of(const Engine *engine, const Record *record)
{
    for (size_t i = 0; engine->registry && i < engine->registry->count; i++) {
        if (str_equal(engine->registry->backends[i]->name, record->backend)) {
            return engine->registry->backends[i]->guards(&engine->host);
        }
    }
    return 0;
}

void checklist_toggle(Checklist *list, Console *console, const Record *record)
{
    AUTO_ARENA Arena *scratch = arena_child(list->arena);
    const char *obstacle = toggle_obstacle(list, scratch, record);
    if (obstacle) {
        console_notify(console, ROLE_WARNING, "%s", obstacle);
        return;
    }
    /* A conflict does not stop the change, since the next one may resolve it. */
    list->changed[list->cursor] = !list->changed[list->cursor];
    const Narrowing narrowing = checklist_narrowing(list, scratch, record);
    if (narrowing_check(scratch, record, &narrowing, &list->problem) &&
        withholding_check(scratch, record, &narrowing.withheld, guards_of(console->engine, record),
                          &list->problem)) {
        list->problem = (Error){0};
    } else {
        error_prefix(&list->problem, "Not like this");
    }
}
