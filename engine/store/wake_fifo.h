/* A bell is a FIFO that one process holds open. Others ring it to wake that process, and can tell
 * that it has died, because the kernel then drops the FIFO's only reader. Every descriptor here
 * is close-on-exec and never blocks. */
#pragma once

#include "engine/base/arena.h"

/* Makes the bell, and its directory if need be. Returns the descriptor to poll, or -1. */
int bell_hold(Arena *arena, const char *path, Error *error) MUST_CHECK;

/* Forgets the rings so far, and says whether there were any. */
bool bell_quiet(int fd);

/* Removes the bell, if it is there. */
void bell_remove(const char *path);

/* A descriptor that polls as failed once the holder dies, or -1. */
int bell_observe(const char *path);

/* True only when it is certain that nobody holds it. */
bool bell_is_abandoned(const char *path);

void bell_ring(const char *path);

/* Rings with a byte that means something to the holder. Fails with errno set. */
bool bell_say(const char *path, char word);

/* Rings every bell in the directory, and removes the abandoned ones. */
void bell_ring_all(Arena *arena, const char *directory);
