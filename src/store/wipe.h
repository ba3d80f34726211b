/*
 * Zeroes the bytes of a database's file that hold no data: free pages, and the gaps within the
 * others. SQLite's secure_delete leaves copies of moved rows there, and its VACUUM would hold up
 * every writer until it had copied the whole file.
 */
#pragma once

#include "store/store.h"

typedef enum {
    WIPE_GOES_ON,
    WIPE_WAITS, /* for readers of an older snapshot */
    WIPE_DONE,  /* and the log is empty */
    WIPE_FAILED,
} WipeProgress;

/* Does a few pages after the first `*done`, and counts them. For a writer, in no transaction. */
WipeProgress wipe_step(Store *store, int64_t *done, GError **error);
