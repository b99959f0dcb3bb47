/* What a command needs that its words do not name: a remote's host, a registry, a socket. A
 * catalogue entry asks for one with `bundle: NAME`. Private to engine/risk.
 *
 * A bundle is one function, in a file of its own, and one row of the table in implied_needs.c. It
 * runs once the call's words are judged, and adds needs with call_need() and its like. It may read
 * settings files, and never runs anything. call->job->places has the workspace and the host. */
#pragma once

#include "engine/risk/call.h"

struct ImpliedNeeds {
    const char *name;
    void (*add_needs)(Call *call); /* NULL for "none" */
};

/* NULL when there is none of that name. */
const ImpliedNeeds *implied_needs_find(const char *name);

/* The last value that the call gives a flag, by any of these space-separated names. Or NULL. */
const ShellWord *call_flag_value(const Call *call, const char *names);

/* What the line assigns to a variable for this call, else the host's value, which may be withheld.
 * NULL when it is unset, empty or computed. */
const char *call_variable(const Call *call, const char *name);

/* Requests the variable, if the host has it and withholds it. */
void call_need_variable(Call *call, const char *name);

/* ---- the bundles ---- */

void implied_by_git(Call *call);
void implied_by_gh(Call *call);
void implied_by_glab(Call *call);

/* packages.c */
void implied_by_npm(Call *call);
void implied_by_npm_registry(Call *call);
void implied_by_yarn(Call *call);
void implied_by_npx(Call *call);
void implied_by_pip(Call *call);
void implied_by_pip_registry(Call *call);
void implied_by_pip_environment(Call *call);
void implied_by_cargo(Call *call);
void implied_by_cargo_build(Call *call);
void implied_by_go(Call *call);
void implied_by_go_build(Call *call);
