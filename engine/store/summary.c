#include "engine/store/summary.h"

#include <stdio.h>
#include <string.h>

static uint64_t period_of(const Summary *summary, int64_t time_ms)
{
    /* The clock may have been set back. */
    return time_ms > summary->first_ms
               ? ((uint64_t)time_ms - (uint64_t)summary->first_ms) >> summary->period_bits
               : 0;
}

static void double_the_period(Summary *summary)
{
    int64_t *periods = summary->periods;
    for (size_t i = 0; i < SUMMARY_PERIODS; i++) {
        periods[i] = i < SUMMARY_PERIODS / 2 ? periods[2 * i] + periods[2 * i + 1] : 0;
    }
    summary->period_bits++;
}

static void count_program(ProgramCount *programs, const char *name)
{
    size_t at = 0;
    while (at < SUMMARY_PROGRAMS && programs[at].count > 0 &&
           strncmp(programs[at].name, name, PROGRAM_NAME_SIZE - 1) != 0) {
        at++;
    }
    if (at == SUMMARY_PROGRAMS) {
        programs[--at].count = 0;
    }
    ProgramCount counted = {.count = programs[at].count + 1};
    (void)snprintf(counted.name, sizeof counted.name, "%s", name); /* a long name is cut */
    for (; at > 0 && programs[at - 1].count < counted.count; at--) {
        programs[at] = programs[at - 1];
    }
    programs[at] = counted;
}

void summary_add(Summary *summary, const HistoryEntry *entry)
{
    if (summary->total++ == 0) {
        summary->first_ms = entry->time_ms;
        summary->last_ms = entry->time_ms;
    }
    if (entry->time_ms > summary->last_ms) {
        summary->last_ms = entry->time_ms;
    }
    while (period_of(summary, entry->time_ms) >= SUMMARY_PERIODS) {
        double_the_period(summary);
    }
    summary->periods[period_of(summary, entry->time_ms)]++;
    summary->by_level[entry->risk]++;
    summary->asked += entry->asked;
    if (entry->asked && entry->program && *entry->program) {
        count_program(summary->programs, entry->program);
    }
}

double summary_activity(const Summary *summary, size_t part, size_t parts)
{
    /* A period on the boundary is shared out, or a steady rate would look uneven. */
    const size_t used = (size_t)period_of(summary, summary->last_ms) + 1;
    const size_t from = part * used;
    const size_t to = from + used;
    double activity = 0;
    for (size_t i = from / parts; i * parts < to; i++) {
        const size_t start = i * parts > from ? i * parts : from;
        const size_t end = (i + 1) * parts < to ? (i + 1) * parts : to;
        activity += (double)summary->periods[i] * (double)(end - start);
    }
    return activity;
}
