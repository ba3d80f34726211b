#include "exec/worker/trace/tables.h"

#include "exec/worker/runtime/uplink.h"

static int current = TRACE_NONE;
static GHashTable *sources; /* each call, to its table's index */

void tables_start_afresh(void)
{
    g_atomic_int_set(&uplink_trace()->operator_count, 0);
    g_atomic_int_set(&uplink_trace()->table_count, 0);
    current = TRACE_NONE;
    g_clear_pointer(&sources, g_hash_table_unref);
    sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

int tables_begin_scan(const char *database, const char *name)
{
    JobTrace *trace = uplink_trace();
    TracedTable table = {.scans = 1};
    g_snprintf(table.name, sizeof table.name, "%s.%s", database, name);
    for (current = 0; current < trace->table_count; current++) {
        if (g_str_equal(trace->tables[current].name, table.name)) {
            trace->tables[current].scans++;
            return current;
        }
    }
    if (current == TRACE_MAX_TABLES)
        return current = TRACE_NONE;
    trace->tables[current] = table;
    g_atomic_int_inc(&trace->table_count);
    return current;
}

void tables_tell(ScanFigure figure, int64_t amount)
{
    if (current == TRACE_NONE)
        return;
    TracedTable *table = &uplink_trace()->tables[current];
    table->figures[figure] += amount;
    table->told[figure]++;
}

void tables_tell_partitions(int64_t read, int64_t skipped, bool skipped_is_exact)
{
    tables_tell(FIGURE_PARTITIONS_READ, read);
    tables_tell(FIGURE_PARTITIONS_SKIPPED_AT_LEAST, skipped);
    if (skipped_is_exact)
        tables_tell(FIGURE_PARTITIONS_SKIPPED, skipped);
}

void tables_add_source(const char *function, const char *argument)
{
    g_hash_table_insert(sources, g_strjoin(" ", function, argument, NULL),
                        GINT_TO_POINTER(current));
}

void tables_add_numbered_source(const char *function, guint argument)
{
    g_autofree char *text = g_strdup_printf("%u", argument);
    tables_add_source(function, text);
}

bool tables_find_source(const char *function, const char *argument, int *table)
{
    g_autofree char *call = g_strjoin(" ", function, argument, NULL);
    void *found = GINT_TO_POINTER(TRACE_NONE);
    bool is_found = g_hash_table_lookup_extended(sources, call, NULL, &found);
    *table = is_found ? GPOINTER_TO_INT(found) : TRACE_NONE;
    return is_found;
}
