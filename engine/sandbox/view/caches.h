/* The workspace's caches, for a backend that cannot mount them under the home directory. */
#pragma once

#include "engine/sandbox/view/view.h"

/* Tells their programs where they are, through `environment`. */
void view_announce_caches(Arena *arena, const Host *host, const FsView *view, Strings *environment);
