/* The state of a statement on tables: what its stages find, and hand to those that follow. */
#pragma once

#include "server/run/task.h"
#include "table/iceberg/metadata.h"

typedef struct Targets Targets;

/* Each part is zero until the file that is named sets it. The arrays free their elements. */
typedef struct {
    Table *draft;              /* draft.c: the statement's, as it is filled in */
    char *like_file;           /* draft.c: the statement's, once it is checked */
    GPtrArray *schema_columns; /* alter.c: those of the Avro schema that the statement sets */
    bool has_default_format;   /* create.c: a setting gave the draft its format */
    GArray *partitioning;      /* create_iceberg.c: PartitionClauses, for LIKE */
    Table *replaced;           /* replace.c */
    json_t *macros;            /* list.c: the session's, or NULL */
    GPtrArray *listed;         /* extended.c: the Tables to show */
    int64_t moments_ms[2];     /* moment.c: the statement's moments, since 1970 */
    IcebergMetadata *metadata; /* contents.c: of a table that is only read */
    GPtrArray *holdings;       /* inventory.c */
    json_t *sources;           /* materialized.c: what the view reads */
    GPtrArray *placements;     /* partitions.c: a name and then a location for each new one */
    GPtrArray *dropped;        /* partitions.c: Partitions */
    GPtrArray *exceptions;     /* partitions.c: the names of those that a repair forgets */
    GPtrArray *measures;       /* stats.c: the cells of the row that measures the columns */
    GPtrArray *doomed;         /* subject.c: the locations to purge */
    GPtrArray *neighbours;     /* purge.c: the Tables whose files a purge must spare */
    json_t *emptied;           /* delivering.c: an empty array for each partition to truncate */
    bool ignores_missing;      /* subject.c: what is to be dropped need not exist */
    char *query;               /* any file: Hive's SQL, written on a thread for the next errand */
    Table *target;             /* relocate.c, reshape.c: task->table as that query is to write it */
    Table *
        source; /* relocate.c: another that gives up partitions; reshape.c: the one that it reads */
    GPtrArray *moved;     /* relocate.c: the IcebergFiles that are written anew */
    GArray *origins;      /* reshape.c: for each of the target's columns, its old place or -1 */
    json_t *fates;        /* reshape.c: old columns' new names, or null if they go */
    json_t *old_columns;  /* constraints.c: their names, as keys */
    bool allows_any_type; /* reshape.c */
    bool rewrites;        /* reshape.c: new files are staged */
    char *loss;           /* reshape.c: the notice of the values that it changes, or NULL */
    const IcebergSnapshot
        *uncut;          /* reshape.c: of `metadata`, if it is read in place of the current */
    Targets *targets;    /* targets.c, which also ends it */
    json_t *explanation; /* its lines so far */
} Findings;

Findings *findings_of(const Task *task);

/* The `clear` of a StatementType with this state. */
void findings_clear(Task *task);
