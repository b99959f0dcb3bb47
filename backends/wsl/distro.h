/* The life of Bailiff's distro. Its name is made up at random and noted in the state directory
 * before it is imported. No other name is ever given to wsl.exe, so no distro of the owner's can be
 * changed or unregistered. */
#pragma once

#include "backends/wsl/wsl_exe.h"

/* Finds wsl.exe and the distro's name, or says what to do. It does not call wsl.exe. */
bool distro_open(Arena *arena, const Host *host, Wsl *wsl, Error *error) MUST_CHECK;

/* Puts the distro's name and the remedy around the reason why it cannot be used. Returns false. */
bool distro_unusable(const Wsl *wsl, Error *error);

/* As in Backend. */
bool distro_available(Arena *arena, const Host *host, Error *why) MUST_CHECK;
BackendChore distro_setup;
BackendChore distro_status;
BackendChore distro_reset;
BackendChore distro_prune;
