#include "store/statistics.h"

void statistics_put_rows(Store *store, const Table *table, const char *partition,
                         const char *fingerprint, int64_t rows)
{
    store_run(store, "REPLACE INTO row_counts VALUES (?, ?, ?, ?)", "itti", table->id, partition,
              fingerprint, rows);
}

int64_t statistics_find_rows(Store *store, const Table *table, const char *partition,
                             const char *fingerprint)
{
    Rows *rows = store_query(
        store,
        "SELECT row_count FROM row_counts WHERE table_id = ? AND part = ? AND fingerprint = ?",
        "itt", table->id, partition, fingerprint);
    return store_next(store, rows) ? store_integer(rows, 0) : -1;
}

void statistics_put_column(Store *store, const Table *table, const char *column,
                           ColumnStatistics statistics)
{
    store_run(store, "REPLACE INTO column_statistics VALUES (?, ?, ?, ?, ?, ?)", "itIIID",
              table->id, column, statistics.distinct_values, statistics.nulls, statistics.max_size,
              statistics.average_size);
}

ColumnStatistics statistics_find_column(Store *store, const Table *table, const char *column)
{
    const ColumnStatistics unknown = {-1, -1, -1, -1};
    if (table->is_restricted)
        return unknown;
    Rows *rows = store_query(store,
                             "SELECT distinct_values, nulls, max_size, average_size "
                             "FROM column_statistics WHERE table_id = ? AND name = ?",
                             "it", table->id, column);
    if (!store_next(store, rows))
        return unknown;
    return (ColumnStatistics){store_integer(rows, 0), store_integer(rows, 1),
                              store_integer(rows, 2), store_double(rows, 3)};
}

void statistics_drop_rows(Store *store, const Table *table)
{
    store_run(store, "DELETE FROM row_counts WHERE table_id = ?", "i", table->id);
}

void statistics_drop(Store *store, const Table *table)
{
    statistics_drop_rows(store, table);
    store_run(store, "DELETE FROM column_statistics WHERE table_id = ?", "i", table->id);
}
