#include "exec/worker/write/deletes.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "exec/worker/udf/functions.h"

#define SORTED "temp.staged_deletes"
/* A key has the file's number above these bits. */
#define POSITION_BITS 40

struct Deleter {
    const GPtrArray *files;
    GHashTable *numbers;  /* of the files, by path */
    atomic_bool *touched; /* by number */
};

/* An executor runs one statement at a time. */
static Deleter *current;

Deleter *deleter_new(const GPtrArray *files)
{
    current = g_new(Deleter, 1);
    *current = (Deleter){files, g_hash_table_new(g_str_hash, g_str_equal),
                         g_new0(atomic_bool, files->len)};
    for (guint i = 0; i < files->len; i++)
        g_hash_table_insert(current->numbers, ((IcebergFile *)files->pdata[i])->path,
                            GUINT_TO_POINTER(i));
    return current;
}

void deleter_free(Deleter *deleter)
{
    current = NULL;
    g_hash_table_unref(deleter->numbers);
    g_free(deleter->touched);
    g_free(deleter);
}

/* Rows come file by file, so `out` keeps the last path that was looked up. */
static void key_rows(UdfCall *call)
{
    void *number = NULL;
    for (call->row = 0; call->row < call->rows; call->row++) {
        if (udf_row_is_null(call->result.validity, call->row))
            continue;
        UdfText path = udf_text(call, 0);
        if (!udf_text_is(path, call->out->str, call->out->len)) {
            g_string_truncate(call->out, 0);
            udf_append(call, path);
            if (!g_hash_table_lookup_extended(current->numbers, call->out->str, NULL, &number)) {
                udf_fail(call, "The file %s is not in the table's snapshot", call->out->str);
                return;
            }
            current->touched[GPOINTER_TO_UINT(number)] = true;
        }
        UDF_RESULT(call, int64_t) =
            (int64_t)GPOINTER_TO_UINT(number) << POSITION_BITS | UDF_ARGUMENT(call, int64_t, 1);
    }
}

const Udf deletes_udfs[] = {
    {DELETES_ROW_KEY, "sl>l", .chunk = key_rows, .is_volatile = true},
    {0},
};

static bool sort_keys(Duck *duck, const char *keys, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "CREATE TEMP TABLE " SORTED " AS SELECT key, key = lag(key) OVER () AS is_repeat "
        "FROM (FROM (%s) given(key) WHERE key IS NOT NULL ORDER BY key)",
        keys);
    if (!duck_execute(duck, sql, NULL, error))
        return false;
    g_autofree char *repeats =
        duck_value(duck, "SELECT count(*)::VARCHAR FROM " SORTED " WHERE is_repeat", error);
    return repeats && (g_str_equal(repeats, "0") ||
                       error_set(error, ERR_DATA,
                                 "Cardinality violation: a row of the target matches more than "
                                 "one row of the source"));
}

static bool write_file(const IcebergFile *data, guint number, Output *output, GError **error)
{
    if (output->metadata->format_version < 2)
        return error_set(error, ERR_UNSUPPORTED,
                         "Rows cannot be deleted or updated in a table of format-version 1. Set "
                         "'format-version'='2' with ALTER TABLE ... SET TBLPROPERTIES");
    int64_t first = (int64_t)number << POSITION_BITS;
    g_autofree char *positions = g_strdup_printf(
        "SELECT key - %" PRId64 " FROM " SORTED " WHERE key >= %" PRId64 " AND key < %" PRId64,
        first, first, first + ((int64_t)1 << POSITION_BITS));
    return output_add_deletes(output, data, positions, error);
}

bool deletes_write(const Deleter *deleter, Output *output, const char *keys, GError **error)
{
    bool written = sort_keys(output->duck, keys, error);
    for (guint i = 0; written && i < deleter->files->len; i++) {
        const IcebergFile *data = deleter->files->pdata[i];
        if (!deleter->touched[i])
            continue;
        written = write_file(data, i, output, error);
    }
    duck_run(output->duck, "DROP TABLE IF EXISTS " SORTED, NULL);
    return written;
}
