/* A vector and those inside it, looked up once for all the rows of a chunk. */
#pragma once

#include "exec/worker/runtime/duck.h"

typedef struct Nest {
    duckdb_type type;
    duckdb_type storage; /* differs from `type` for a decimal */
    int scale;
    void *values;
    uint64_t *validity;
    char *name; /* of a struct's field */
    idx_t child_count;
    struct Nest *children; /* a map has its keys and its values */
} Nest;

/* `node` starts as zeros. */
void nest_init(Nest *node, duckdb_vector vector);
void nest_clear(Nest *node);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Nest, nest_clear)

/* An integer, or a decimal's units. */
__int128 nest_integer(const Nest *node, idx_t row);
