#include "exec/worker/runtime/nest.h"

void nest_init(Nest *node, duckdb_vector vector)
{
    g_auto(duckdb_logical_type) type = duckdb_vector_get_column_type(vector);
    node->type = duckdb_get_type_id(type);
    node->storage =
        node->type == DUCKDB_TYPE_DECIMAL ? duckdb_decimal_internal_type(type) : node->type;
    node->scale = duckdb_decimal_scale(type);
    node->values = duckdb_vector_get_data(vector);
    node->validity = duckdb_vector_get_validity(vector);
    if (node->type == DUCKDB_TYPE_MAP) {
        duckdb_vector entries = duckdb_list_vector_get_child(vector);
        node->child_count = 2;
        node->children = g_new0(Nest, 2);
        nest_init(&node->children[0], duckdb_struct_vector_get_child(entries, 0));
        nest_init(&node->children[1], duckdb_struct_vector_get_child(entries, 1));
    } else if (node->type == DUCKDB_TYPE_LIST) {
        node->child_count = 1;
        node->children = g_new0(Nest, 1);
        nest_init(node->children, duckdb_list_vector_get_child(vector));
    } else if (node->type == DUCKDB_TYPE_STRUCT) {
        node->child_count = duckdb_struct_type_child_count(type);
        node->children = g_new0(Nest, node->child_count);
        for (idx_t i = 0; i < node->child_count; i++) {
            node->children[i].name = duckdb_struct_type_child_name(type, i);
            nest_init(&node->children[i], duckdb_struct_vector_get_child(vector, i));
        }
    }
}

void nest_clear(Nest *node)
{
    for (idx_t i = 0; i < node->child_count; i++)
        nest_clear(&node->children[i]);
    g_free(node->children);
    duckdb_free(node->name);
}

__int128 nest_integer(const Nest *node, idx_t row)
{
    switch (node->storage) {
    case DUCKDB_TYPE_TINYINT:
        return ((int8_t *)node->values)[row];
    case DUCKDB_TYPE_SMALLINT:
        return ((int16_t *)node->values)[row];
    case DUCKDB_TYPE_INTEGER:
        return ((int32_t *)node->values)[row];
    case DUCKDB_TYPE_BIGINT:
        return ((int64_t *)node->values)[row];
    default: {
        duckdb_hugeint wide = ((duckdb_hugeint *)node->values)[row];
        return wide.upper * ((__int128)1 << 64) + wide.lower;
    }
    }
}
