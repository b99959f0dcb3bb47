/* Which request the Pending view's keys and drawing are about. */
#include "tui/console/pending/pending.h"

#include <inttypes.h>

int pending_position(const Pending *pending, int64_t id)
{
    for (size_t i = 0; i < pending->rows.count; i++) {
        if (pending->rows.items[i].record.id == id) {
            return (int)i;
        }
    }
    return -1;
}

int pending_selection(const Pending *pending)
{
    return pending_position(pending, pending->selected_id);
}

bool pending_is_missed(const Pending *pending, int position)
{
    return position >= (int)pending->queued && position < (int)(pending->queued + pending->missed);
}

bool pending_shows_missed(const Pending *pending)
{
    return pending_is_missed(pending, pending_selection(pending));
}

PendingRow *pending_drawn_row(Pending *pending, const Console *console)
{
    const int position = pending_position(pending, imaxabs(console->subject));
    return position < 0 ? NULL : &pending->rows.items[position];
}

const Record *pending_selected_record(const Pending *pending)
{
    const int position = pending_selection(pending);
    return position < 0 ? NULL : &pending->rows.items[position].record;
}

const char *pending_live_obstacle(const void *state, int argument)
{
    (void)argument;
    const Record *record = pending_selected_record(state);
    if (record && record_is_open(record)) {
        return NULL;
    }
    return pending_shows_missed(state) ? "It is no longer waiting. s and p grant it for next time."
                                       : "Nothing is on screen to answer.";
}
