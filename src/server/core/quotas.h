/* The totals that clients draw on, but for the spool's and the scheduler's. */
#pragma once

#include "base/quota.h"
#include "base/settings.h"

typedef struct {
    Quota connections;
    Quota sessions;
    Quota operations;
    Quota variables;  /* bytes */
    Quota statements; /* bytes */

    /* What the server's descriptors have room for. */
    int64_t http_connections;
    int64_t executors;
} Quotas;

/* They start as zeros. What is held already stays counted. */
void quotas_configure(Quotas *quotas, const Settings *settings, int cores);
void quotas_clear(Quotas *quotas);
