#include "exec/worker/scan/stored/external.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/scan/stored/groups.h"
#include "exec/worker/scan/stored/wanted.h"
#include "sql/query/print/type.h"
#include "table/format.h"

#define MAX_SHOWN_NAME 100

typedef struct {
    const Table *table;
    const GPtrArray *filters;
    bool row_ids;
} Scan;

/* A GroupWriter. */
static void append_group(GString *sql, const FileGroup *group, void *data)
{
    const Scan *scan = data;
    const GPtrArray *values = group->projection->values;
    for (guint i = 0; i < values->len; i++) {
        const Column *column = scan->table->columns->pdata[i];
        g_autofree char *type = engine_type(column->type);
        g_string_append_printf(sql, "%sCAST(%s AS %s) AS ", i ? ", " : "SELECT ",
                               values->pdata[i] ? (char *)values->pdata[i] : "NULL", type);
        text_append_quoted(sql, column->name, '"');
    }
    ScanFiles files = {.table = scan->table,
                       .paths = group->paths,
                       .partitions = group->owners,
                       .row_ids = scan->row_ids};
    scan_append_keys(sql, &files);
    scan_append_row_ids(sql, &files, "scan.file_row_number");
    group->first.format->append_scan(sql, group, scan->table->columns, scan->filters);
}

static bool refuse_stranger(const char *path, const StoredFile *file, const Table *table,
                            GError **error)
{
    g_autofree char *first = text_shorten(stored_child(file->root, 0)->name, MAX_SHOWN_NAME);
    error_set(error, ERR_DATA, "The %s file %s has none of the columns of %s.%s: its first is '%s'",
              file->format->name, path, table->database, table->name, first);
    return error_hint(error, "Columns are matched by name, and LIKE %s declares a file's own.",
                      formats[table->format].name);
}

char *external_relation(const FileFormat *format, ReadOptions options, const ScanFiles *files,
                        const GPtrArray *filters, GError **error)
{
    const Table *table = files->table;
    g_autofree char *name = g_strdup_printf("%s.%s", table->database, table->name);
    options.table = name;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Wanted));
    for (guint i = 0; i < scan_stored_columns(table); i++) {
        const Column *column = table->columns->pdata[i];
        Wanted wanted = {.name = column->name, .type = column->type};
        g_array_append_val(columns, wanted);
    }
    g_auto(FileGroups) groups = groups_new(&options, files->paths->len);
    for (guint i = 0; i < files->paths->len; i++) {
        const char *path = files->paths->pdata[i];
        StoredFile file;
        if (!format->open(path, &options, &file, error))
            return NULL;
        FileGroup *group = groups_find(&groups, &file, columns, false, error);
        if (!group || (!group->projection->shares_a_column && file.rows &&
                       file.root->children->len && !refuse_stranger(path, &file, table, error)))
            return NULL;
        group_add(group, path, file.rows, files->partitions->pdata[i]);
    }
    return groups_unite(&groups, append_group, &(Scan){table, filters, files->row_ids});
}
