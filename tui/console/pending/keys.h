/* The actions and obstacles of the Pending view's answer keys. `state` is a Pending. */
#pragma once

#include "tui/console/pending/pending.h"

/* answer.c */
void pending_approve(Console *console, void *state, int scope);
const char *pending_approve_obstacle(const void *state, int scope);
void pending_deny(Console *console, void *state, int argument);

/* For any view whose subject is a waiting request. They ignore marks and the checklist. */
void pending_approve_whole(Console *console, const Record *record, Scope scope);
const char *pending_scope_obstacle(const Record *record, Scope scope);
void pending_deny_shown(Console *console, void *state, int argument);

void pending_dismiss(Console *console, void *state, int argument);
const char *pending_dismiss_obstacle(const void *state, int argument);
void pending_trust(Console *console, void *state, int argument);
const char *pending_trust_obstacle(const void *state, int argument);
void pending_narrow(Console *console, void *state, int argument);
const char *pending_narrow_obstacle(const void *state, int argument);
void pending_tick(Console *console, void *state, int argument);
const char *pending_tick_obstacle(const void *state, int argument);

/* marks.c */
void pending_mark(Console *console, void *state, int argument);
void pending_mark_all(Console *console, void *state, int argument);
const char *pending_mark_obstacle(const void *state, int argument);
size_t pending_marked(const Pending *pending);
void pending_unmark(Pending *pending);

/* Asks, saying how many, and then answers every marked request. SCOPE_NONE denies. */
void pending_answer_marked(Console *console, const Pending *pending, Scope scope);
const char *pending_marked_obstacle(const Pending *pending, Scope scope);
