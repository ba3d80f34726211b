/* Which manifests and files may hold a row that passes some tests. Where in doubt, they may. */
#pragma once

#include "table/iceberg/manifest.h"

typedef enum {
    TEST_IN,
    TEST_NOT_EQUAL,
    TEST_LESS,
    TEST_AT_MOST,
    TEST_GREATER,
    TEST_AT_LEAST,
    TEST_NULL,
    TEST_NOT_NULL,
} IcebergOp;

/* A test of a primitive column. NaN equals itself, and is above every other number. */
typedef struct {
    int field_id;
    IcebergType type;
    IcebergOp op;
    const IcebergValue *values; /* any number for IN, none for the tests of NULL, and else one */
    guint count;
    bool ignores_bounds; /* it skips only whole partitions */
} IcebergTest;

/* Tests, all of which must hold, carried over to the partitions of one spec. */
typedef struct IcebergPruner IcebergPruner;

/* It borrows the spec and the array of IcebergTest. */
IcebergPruner *iceberg_pruner_new(const IcebergSpec *spec, const GArray *tests);
void iceberg_pruner_free(IcebergPruner *pruner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergPruner, iceberg_pruner_free)

bool iceberg_pruner_keeps_manifest(const IcebergPruner *pruner, const IcebergManifest *manifest);

/* By its partition, and for a data file by its columns' bounds too. */
bool iceberg_pruner_keeps_file(const IcebergPruner *pruner, const IcebergFile *file);
