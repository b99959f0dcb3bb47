/* A wake FIFO is held open by one process. Others write to it to wake that process, and can tell
 * that it has died, because the kernel then drops the FIFO's only reader. Every descriptor here
 * is close-on-exec and never blocks. */
#pragma once

#include "engine/base/arena.h"

/* Makes the wake FIFO, and its directory if need be. Returns the descriptor to poll, or -1. */
int wake_fifo_create(Arena *arena, const char *path, Error *error) MUST_CHECK;

/* Forgets the notifications so far, and says whether there were any. */
bool wake_fifo_drain(int fd);

/* Removes the wake FIFO, if it is there. */
void wake_fifo_remove(const char *path);

/* A descriptor that polls as failed once the holder dies, or -1. */
int wake_fifo_observe(const char *path);

/* True only when it is certain that nobody holds it. */
bool wake_fifo_is_abandoned(const char *path);

void wake_fifo_notify(const char *path);

/* Sends a byte that means something to the holder. Fails with errno set. */
bool wake_fifo_send(const char *path, char word);

/* Notifies every wake FIFO in the directory, and removes the abandoned ones. */
void wake_fifo_notify_all(Arena *arena, const char *directory);
