#include "catalog/holdings.h"

#include "metastore/partitions.h"
#include "metastore/writes.h"

GPtrArray *catalog_find_partitions(const Table *table, const Storage *data_dirs,
                                   const GPtrArray *filters, PartitionChooser choose, void *data,
                                   GError **error)
{
    return table->catalog == CATALOG_METASTORE
               ? metastore_find_partitions(table, filters, choose, data, error)
               : layout_find_partitions(table, data_dirs, choose, data, error);
}

/* The writes are learnt first, so that each valid one is whole when it is listed. */
bool catalog_list_files(const Table *table, GPtrArray *partitions, const Storage *data_dirs,
                        GError **error)
{
    if (!table_check_readable(table, error))
        return false;
    if (table->catalog != CATALOG_METASTORE || !table_is_transactional(table))
        return layout_list_files(table, partitions, data_dirs, error);
    g_auto(ValidWrites) writes = {0};
    bool is_listed = metastore_valid_writes(table, &writes, error);
    for (guint i = 0; is_listed && i < partitions->len; i++)
        is_listed = acid_list_files(table, partitions->pdata[i], &writes, data_dirs, error);
    return is_listed;
}
