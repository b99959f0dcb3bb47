/* The tables, and their version. docs/history.md describes them. */
#pragma once

#include "engine/store/database.h"

/* Fills an empty database. */
bool schema_create(Store *store, Error *error) MUST_CHECK;

/* Brings an older store up to date. Refuses a newer or foreign file without writing to it. */
bool schema_upgrade(Store *store, Error *error) MUST_CHECK;
