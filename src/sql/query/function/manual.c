/* The table of functions in words, for SHOW FUNCTIONS, DESCRIBE FUNCTION and GetFunctions. */
#include "base/text.h"
#include "sql/query/function/signature.h"

GPtrArray *function_names(void)
{
    return text_sorted_keys(function_index(DIALECT_HIVE));
}

static const char *help_of(const Function *row)
{
    while (!row->help)
        row--;
    return row->help;
}

char *function_describe(const char *name, SqlDialect dialect)
{
    const Overloads *overloads = g_hash_table_lookup(function_index(dialect), name);
    if (!overloads)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < overloads->rows->len; i++) {
        const Function *row = overloads->rows->pdata[i];
        g_autofree char *parameters = signature_format(row->parameters);
        g_string_append_printf(text, "%s%s(%s) -> %s - %s", i ? "\n" : "", name, parameters,
                               row->result, help_of(row));
    }
    return g_string_free(text, false);
}
