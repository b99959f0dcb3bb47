/* Applies a catalogue entry to a call's arguments. */
#pragma once

#include "engine/risk/call.h"

/* Adds the effects, and extends the part's stem and canonical words. */
void judge_usage(Call *call, const Entry *entry, Words arguments);

/* The same for arguments that no entry describes. */
void judge_unknown_arguments(Call *call, Words arguments);

/* Adds a word to the stem, and to the canonical words, which start with the stem. */
void call_keep_word(Call *call, const ShellWord *word);
