#include "metastore/writes.h"

#include <inttypes.h>

#include "base/error.h"
#include "metastore/call.h"

enum { TRANSACTIONS_HIGHEST = 1, TRANSACTIONS_UNFINISHED, TRANSACTIONS_FIRST_OPEN };
enum { REQUEST_TABLES = 1, REQUEST_TRANSACTIONS };
enum { WRITES_HIGHEST = 2, WRITES_UNFINISHED, WRITES_FIRST_OPEN };

static int compare_ids(const void *a, const void *b)
{
    return (*(int64_t *)a > *(int64_t *)b) - (*(int64_t *)a < *(int64_t *)b);
}

/* The three fields follow one another from `first`. */
static ValidIds ids_of(const json_t *given, int first)
{
    const json_t *unfinished = thrift_get(given, first + 1);
    const json_t *first_open = thrift_get(given, first + 2);
    ValidIds ids = {json_integer_value(thrift_get(given, first)),
                    first_open ? json_integer_value(first_open) : INT64_MAX,
                    g_array_new(FALSE, FALSE, sizeof(int64_t))};
    for (size_t i = 0; i < json_array_size(unfinished); i++) {
        int64_t id = json_integer_value(json_array_get(unfinished, i));
        g_array_append_val(ids.unfinished, id);
    }
    g_array_sort(ids.unfinished, compare_ids);
    return ids;
}

/* As Hive's ValidReadTxnList. Taking the aborted ones for open makes no write valid. */
static char *spell(ValidIds ids)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRId64 ":%" PRId64 ":", ids.highest, ids.first_open);
    for (guint i = 0; i < ids.unfinished->len; i++)
        g_string_append_printf(text, "%s%" PRId64, i ? "," : "",
                               g_array_index(ids.unfinished, int64_t, i));
    return g_string_free(g_string_append_c(text, ':'), FALSE);
}

bool metastore_valid_writes(const Table *table, ValidWrites *writes, GError **error)
{
    g_auto(MetastoreCall) open = metastore_call_of("get_open_txns", ASK_IN_EARNEST);
    if (!metastore_call(&open, 0, error))
        return false;
    writes->transactions = ids_of(metastore_value(&open), TRANSACTIONS_HIGHEST);
    g_autofree char *name = g_strjoin(".", table->database, table->name, NULL);
    g_autofree char *transactions = spell(writes->transactions);
    g_auto(MetastoreCall) call = metastore_call_of("get_valid_write_ids", ASK_IN_EARNEST);
    thrift_field(call.arguments, 1, THRIFT_STRUCT);
    thrift_field_list(call.arguments, REQUEST_TABLES, THRIFT_STRING, 1);
    thrift_put_string(call.arguments, name);
    thrift_field_text(call.arguments, REQUEST_TRANSACTIONS, transactions);
    thrift_put_stop(call.arguments);
    if (metastore_call(&call, 0, error)) {
        const json_t *found = json_array_get(thrift_get(metastore_value(&call), 1), 0);
        writes->writes = ids_of(found, WRITES_HIGHEST);
        return found || error_set(error, ERR_STORAGE, "The metastore lists no writes of %s", name);
    }
    if (!call.is_unknown)
        return false;
    g_clear_error(error);
    writes->writes = ids_of(metastore_value(&open), TRANSACTIONS_HIGHEST);
    writes->are_transactions = true;
    return true;
}
