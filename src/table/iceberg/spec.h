/* Partition specs. */
#pragma once

#include "table/iceberg/schema.h"
#include "table/iceberg/transform.h"

#define ICEBERG_FIRST_PARTITION_ID 1000

typedef struct {
    int id;
    int source_id;
    char *name;
    IcebergTransform transform;
    IcebergType source_type; /* the widest that the source column has had */
    IcebergType type;        /* of the partition's values */
} IcebergPartitionField;

typedef struct {
    int id;
    guint count; /* 0 if the table is not partitioned */
    IcebergPartitionField *fields;
} IcebergSpec;

/* One item of PARTITIONED BY SPEC. */
typedef struct {
    const char *column;
    IcebergTransform transform;
} IcebergTerm;

/* `schemas` are all of the table's, since an old spec may rest on a column that was dropped. */
IcebergSpec *iceberg_spec_from_json(const json_t *object, const GPtrArray *schemas, GError **error);
json_t *iceberg_spec_to_json(const IcebergSpec *spec);
void iceberg_spec_free(IcebergSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergSpec, iceberg_spec_free)

/* Whether it has a field other than void. */
bool iceberg_spec_is_partitioned(const IcebergSpec *spec);

/* A partition for people, such as "day=2024-01-02/id_bucket=3". It is not fit for a path. */
char *iceberg_spec_describe(const IcebergSpec *spec, const Bytes *partition);
