/*
 * Gathers the pools' samples, and stores them after each minute in which there were queries. It
 * looks at the pools once a second while queries run or wait, and otherwise wakes only to note,
 * every few minutes, that the server is up.
 */
#pragma once

#include "server/core/server.h"
#include "store/series.h"

typedef struct Chronicle Chronicle;

/* What is not stored yet, as a copy that any thread may read. */
typedef struct {
    int64_t minute;      /* its start */
    GHashTable *samples; /* path -> PoolSample */
    Spell spell;         /* up to now; a copy has no pools */
} Unstored;

Chronicle *chronicle_new(Server *server);

/* It hands the clerk what is left. */
void chronicle_free(Chronicle *chronicle);

/* A `path` is as the ledger shows it. A row is one of history. */
void chronicle_count_cpu(Chronicle *chronicle, const char *path, int64_t cpu_us);
void chronicle_count_query(Chronicle *chronicle, const char *path, const json_t *row);

/* Takes note of another plan in force. Each switch is followed by a record or a charge of CPU. */
void chronicle_review(Chronicle *chronicle);

Unstored chronicle_unstored(Chronicle *chronicle);
void unstored_clear(Unstored *unstored);
