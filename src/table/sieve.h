/* What a scan of a SYS view asks of a row's stored values. It may keep rows that the query drops.
 */
#pragma once

#include "table/excerpt.h"

/* NULL never passes. */
typedef struct {
    int64_t least; /* these are for an integer, and pass themselves */
    int64_t most;
    GHashTable *texts; /* for text: the set of those that pass */
} Mesh;

typedef struct {
    ColumnSet columns; /* those that have a mesh */
    Mesh meshes[MAX_SYSTEM_COLUMNS];
} Sieve;

Sieve *sieve_new(void);
void sieve_free(Sieve *sieve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sieve, sieve_free)

/* Each narrows what the column had. The second takes over a set that frees its strings. */
void sieve_keep_range(Sieve *sieve, guint column, int64_t least, int64_t most);
void sieve_keep_texts(Sieve *sieve, guint column, GHashTable *texts);

bool mesh_passes(const Mesh *mesh, Datum datum);

void sieve_write(const Sieve *sieve, GString *data);

/* NULL unless it suits a view with these columns. */
Sieve *sieve_read(const GString *data, const GPtrArray *columns);
