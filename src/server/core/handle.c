#include "server/core/handle.h"

#include <string.h>
#include <unistd.h>

Handle handle_new(void)
{
    Handle handle;
    if (getentropy(&handle, sizeof handle) != 0)
        g_error("the system has no source of random bytes");
    return handle;
}

static guint hash(const void *handle)
{
    guint value = 0;
    memcpy(&value, ((const Handle *)handle)->guid, sizeof value);
    return value;
}

/* It takes the same time wherever a guess goes wrong. */
static gboolean equal(const void *a, const void *b)
{
    uint8_t difference = 0;
    for (size_t i = 0; i < sizeof(Handle); i++)
        difference |= ((const uint8_t *)a)[i] ^ ((const uint8_t *)b)[i];
    return difference == 0;
}

GHashTable *handle_table_new(void)
{
    return g_hash_table_new(hash, equal);
}
