/* A PARTITION (...) clause, which names one partition or picks several. */
#pragma once

#include "table/table.h"

/* A test is the set of outcomes that pass it. A key that stands alone has none, and passes all. */
enum { TEST_ANY = 0, TEST_LESS = 1, TEST_EQUAL = 2, TEST_GREATER = 4 };

typedef struct {
    const char *column; /* this and the value are borrowed */
    unsigned test;
    const char *value;

    /* From spec_bind. */
    guint key;
    char *spelling; /* as partition_value gives it */
} SpecTerm;

typedef struct {
    GArray *terms;
    const char *location; /* borrowed; NULL if the clause has none */
} PartitionSpec;

PartitionSpec *spec_new(void);
void spec_free(PartitionSpec *spec);

/* Checks the keys and values against a table. The rest need this first. */
bool spec_bind(PartitionSpec *spec, const Table *table, GError **error);

/* That it compares no key but by =. */
bool spec_check_equalities(const PartitionSpec *spec, GError **error);

/* The partition's name. It is an error unless the clause gives each key one value. */
char *spec_name(const PartitionSpec *spec, const Table *table, GError **error);

/* Whether a partition may match, of whose values the first `known_keys` are known. */
bool spec_matches(const PartitionSpec *spec, const Table *table, char *const *values,
                  guint known_keys);
