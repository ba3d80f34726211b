/* Keeps the data cache within its size, and chooses what it drops. It takes no lock. */
#pragma once

#include "storage/remote/stores.h"

/* Whether a pool may add so many bytes. If so, they are counted as added. */
bool room_take(const Stores *stores, uint64_t pool, int64_t bytes);
