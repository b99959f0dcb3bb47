/* The one SQLite file that holds the queue, the grants and the history, and the key that signs
 * them. Any number of processes share it; a Store belongs to one thread, and a forked child must
 * open its own. */
#pragma once

#include "engine/config/host.h"

typedef struct Store Store;

/* Opens the store, and creates or migrates it if need be. Refuses a newer file, untouched. Every
 * failure names the cause and what to do. Close it before `arena` is freed. It borrows `host`. */
Store *store_open(Arena *arena, const Host *host, Error *error) MUST_CHECK;

/* Its first step: makes the state directory private, and refuses one that cannot be. */
bool store_claim_directory(Arena *arena, const Host *host, Error *error) MUST_CHECK;

/* False until something has been stored. Lets readers leave a fresh home as it is. */
bool store_exists(Arena *arena, const Host *host);

/* Reads the whole file, and fails if it is corrupt anywhere. */
bool store_check_pages(Store *store, Error *error) MUST_CHECK;

/* Accepts NULL. */
void store_close(Store *store);

/* A secret of this store, in hex, for salting grant keys. */
const char *store_salt(const Store *store);
