/* Totals over any number of requests, in a fixed amount of memory. A zeroed summary is empty. */
#pragma once

#include "engine/store/history.h"

enum { SUMMARY_PERIODS = 1024, SUMMARY_PROGRAMS = 256, PROGRAM_NAME_SIZE = 48 };

typedef struct {
    int64_t count;
    char name[PROGRAM_NAME_SIZE];
} ProgramCount;

typedef struct {
    int64_t total;
    int64_t asked;
    int64_t by_level[RISK_DANGEROUS + 1];

    int64_t first_ms;
    int64_t last_ms;
    unsigned period_bits; /* a period is 2 to this power, in milliseconds */
    int64_t periods[SUMMARY_PERIODS];

    /* The most asked first. When it is full a newcomer replaces the last, so counts can be low. */
    ProgramCount programs[SUMMARY_PROGRAMS];
} Summary;

/* Oldest first. */
void summary_add(Summary *summary, const HistoryEntry *entry);

/* How busy the `part`th of `parts` equal stretches from first_ms to last_ms was, in no set unit. */
double summary_activity(const Summary *summary, size_t part, size_t parts);
