/* What a client holds for a session or an operation: a name, and a secret that proves it its own.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define HANDLE_BYTES 16

typedef struct {
    uint8_t guid[HANDLE_BYTES];
    uint8_t secret[HANDLE_BYTES];
} Handle;

Handle handle_new(void);

/* A table keyed by Handle pointers, in which only the whole handle finds an entry. */
GHashTable *handle_table_new(void);
