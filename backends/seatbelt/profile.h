/* A run's capabilities as a deny-by-default Seatbelt profile. Nothing that a command or a file name
 * could choose is in its text, but for port numbers: paths are parameters. */
#pragma once

#include "engine/sandbox/view/view.h"

typedef struct {
    Text text;
    Strings parameters; /* NAME=value */
} Profile;

/* Refuses a host name with anything but letters, digits, dots, hyphens and underscores. */
bool profile_check_hosts(const Capabilities *capabilities, Error *error) MUST_CHECK;

/* Whether the run has any grant that takes the filtering proxy. */
bool profile_wants_proxy(const Capabilities *capabilities);

/* `proxy` is "localhost:PORT", if one is wanted. Everything lives in the arena. */
bool profile_make(Arena *arena, const RunSpec *spec, const FsView *view, const char *proxy,
                  Profile *profile, Error *error) MUST_CHECK;

/* For the owner: the text, then each parameter as a comment of one harmless line. */
const char *profile_show(Arena *arena, const Profile *profile);
