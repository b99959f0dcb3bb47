/* Labels that are lent for a run, and put back once no live run needs them. The journal is in the
 * registry, which a low process cannot write, and each entry is there before its label changes:
 *
 *   HKCU\Software\Bailiff\Helpers    run -> the id and start time of its helper
 *                        \Runs\RUN   path -> the label that the run needs
 *                        \Previous   path -> the label that it had */
#pragma once

#include "backends/windows/helper/request.h"

/* Enters this helper as the run's, and labels its paths. Call journal_restore() even on failure. */
bool journal_begin(const Request *request);

/* Ends `run`, unless it is empty, and puts back every label that no live run needs. Appends
 * the paths to `restored`. */
bool journal_restore(const wchar_t *run, Words *restored);
