#include "exec/worker/scan/text/faults.h"

#include "base/text.h"
#include "exec/worker/scan/text/chunk.h"
#include "exec/worker/udf/udf.h"

#define FAULT_FUNCTION "text_fault"
/* Each column of a condition gets a copy of all the other conditions. */
#define MAX_EXCUSED_SQL_BYTES (1 << 20)

static bool raise_fault(UdfCall *call)
{
    UdfText message = udf_text(call, 0);
    return udf_fail(call, "%.*s", (int)message.length, message.at);
}

bool faults_set_up(Duck *duck)
{
    static const Udf udfs[] = {{FAULT_FUNCTION, "s>b", .row = raise_fault}, {0}};
    return udf_register(duck->connection, udfs);
}

/* Stray bytes in a string fail at once, as they are rarely in one row alone. */
static bool defers_faults(const RecordFormat *format, int column)
{
    if ((guint)column >= format->row.count)
        return false;
    DataType type = format->row.members[column].type;
    if (datatype_is_text(type))
        return format->dialect.checks_values && format->table->format == FORMAT_CSV &&
               type.precision;
    return format->dialect.checks_values || format->table->format == FORMAT_JSON;
}

/* The faults follow the table's columns, and go by position, as a column may have any name. */
static guint fault_position(const RecordFormat *format, int column)
{
    return format->table->columns->len + (guint)column + 1;
}

static int column_of_filter(const RecordFormat *format, const ScanFilter *filter, size_t index)
{
    const GPtrArray *names = filter->columns;
    return index < names->len ? table_find_column(format->table, names->pdata[index]) : -1;
}

static bool reads_column(const RecordFormat *format, const ScanFilter *filter, int column)
{
    for (size_t i = 0; column_of_filter(format, filter, i) >= 0; i++)
        if (column_of_filter(format, filter, i) == column)
            return true;
    return false;
}

static void append_excuse(GString *sql, const RecordFormat *format, const ScanFilter *filter)
{
    g_string_append(sql, " WHEN ");
    int column;
    for (size_t i = 0; (column = column_of_filter(format, filter, i)) >= 0; i++)
        if (defers_faults(format, column))
            g_string_append_printf(sql, "#%u IS NULL AND ", fault_position(format, column));
    g_string_append_printf(sql, "(%s) IS NOT TRUE THEN NULL", filter->sql);
}

/*
 * The engine tries conditions in any order, so one may meet a fault in a row that another drops.
 * Those of a view's user excuse nothing, as that would tell of the rows that it hides.
 */
static void append_excuses(GString *sql, const RecordFormat *format, const GPtrArray *filters,
                           int column)
{
    bool is_tested = false;
    for (size_t i = 0; i < filters->len; i++)
        is_tested |= reads_column(format, filters->pdata[i], column);
    for (size_t i = 0; is_tested && i < filters->len; i++) {
        const ScanFilter *filter = filters->pdata[i];
        if (sql->len < MAX_EXCUSED_SQL_BYTES && !filter->passed_barrier &&
            !reads_column(format, filter, column))
            append_excuse(sql, format, filter);
    }
}

static void append_column(GString *sql, const RecordFormat *format, const GPtrArray *filters,
                          int column)
{
    if (!defers_faults(format, column)) {
        g_string_append_printf(sql, "#%d", column + 1);
        return;
    }
    guint fault = fault_position(format, column);
    g_string_append_printf(sql, "CASE WHEN #%u IS NULL THEN #%d", fault, column + 1);
    append_excuses(sql, format, filters, column);
    g_string_append_printf(sql, " WHEN " FAULT_FUNCTION "(#%u) THEN NULL END", fault);
}

static void append_outputs(GString *sql, const TextSource *source, const ScanFiles *files)
{
    const RecordColumn *row = &source->format.row;
    for (guint i = 0; i < row->count; i++) {
        g_string_append_printf(sql, "%s scan.c%u AS ", i ? "," : "SELECT", i + 1);
        text_append_quoted(sql, row->members[i].name, '"');
    }
    scan_append_keys(sql, files);
    for (guint i = 0; i < row->count; i++)
        g_string_append_printf(sql, ", scan.c%u", chunk_fault_output(source, i + 1));
    g_autofree char *offset = g_strdup_printf("scan.c%u", chunk_last_output(source));
    scan_append_row_ids(sql, files, offset);
}

char *faults_defer(const TextSource *source, const ScanFiles *files, const char *call,
                   const GPtrArray *filters)
{
    const GPtrArray *columns = source->table->columns;
    GString *sql = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        append_column(g_string_append(sql, i ? ", " : "SELECT "), &source->format, filters, (int)i);
        text_append_quoted(g_string_append(sql, " AS "), ((Column *)columns->pdata[i])->name, '"');
    }
    /* Those follow the last fault. */
    guint file = fault_position(&source->format, (int)source->format.row.count);
    if (files->row_ids)
        g_string_append_printf(sql, ", #%u AS \" file\", #%u AS \" position\"", file, file + 1);
    append_outputs(g_string_append(sql, " FROM ("), source, files);
    g_string_append_printf(sql, " FROM %s scan)", call);
    return g_string_free(sql, FALSE);
}
