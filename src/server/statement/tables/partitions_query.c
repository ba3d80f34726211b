#include "server/statement/tables/partitions_query.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "sql/print.h"
#include "sql/token.h"
#include "table/partition.h"

/* The first row has no name. It gives the types, also where there are no partitions. */
static void append_rows(GString *sql, guint keys, const GPtrArray *names)
{
    g_string_append(sql, "(VALUES (''");
    for (guint key = 0; key < keys; key++)
        g_string_append(sql, ", ''");
    for (guint i = 0; i < names->len; i++) {
        pace_point();
        g_auto(GStrv) values = partition_name_values(names->pdata[i]);
        print_string(g_string_append(sql, "), ("), names->pdata[i]);
        for (char **value = values; *value; value++)
            print_string(g_string_append(sql, ", "), *value);
    }
    g_string_append(sql, ")) listed (name");
    for (guint key = 0; key < keys; key++)
        g_string_append_printf(sql, ", value%u", key);
    g_string_append(sql, ") WHERE name <> ''");
}

static bool names_default(Token token)
{
    g_autoptr(GString) value = g_string_new(NULL);
    if (token.kind == TOKEN_STRING)
        token_append_string(token, value);
    return g_str_equal(value->str, DEFAULT_PARTITION);
}

/* The default partition's name stands for NULL there, and the names' order breaks ties. */
static void append_clauses(GString *sql, const char *text)
{
    g_autoptr(GArray) list = tokens_read(text);
    const Token *tokens = (const Token *)(void *)list->data;
    bool is_ordered = false;
    size_t copied = 0;
    int depth = 0;
    guint at = 0;
    for (; tokens[at].kind != TOKEN_END && (depth || !token_is(tokens[at], "LIMIT")); at++) {
        Token token = tokens[at];
        bool equals = token_is(token, "=") || token_is(token, "==");
        depth += token_is(token, "(") - token_is(token, ")");
        is_ordered |= !depth && token_is(token, "ORDER");
        if ((equals || token_is(token, "!=") || token_is(token, "<>")) &&
            names_default(tokens[at + 1])) {
            g_string_append_len(sql, text + copied, (gssize)(token.offset - copied));
            g_string_append(sql, equals ? " IS NULL " : " IS NOT NULL ");
            copied = tokens[at + 1].offset + tokens[at + 1].length;
        }
    }
    const char *rest = tokens[at].kind == TOKEN_END ? text + strlen(text) : tokens[at].text;
    g_string_append_len(sql, text + copied, rest - text - (gssize)copied);
    g_string_append_printf(sql, "%s ` name` %s", is_ordered ? "," : " ORDER BY", rest);
}

bool partitions_query_write(Task *task, const GPtrArray *names, GError **error)
{
    const IcebergMetadata *metadata = findings_of(task)->metadata;
    const GPtrArray *columns = task->table->columns;
    guint keys = metadata ? contents_count_keys(metadata) : task->table->partition_keys;
    if (!keys)
        return error_set(error, ERR_UNSUPPORTED,
                         "WHERE, ORDER BY and LIMIT are supported here only on a table with Hive's "
                         "partition keys");
    /* On its own, the quoted name could be read as a pattern. */
    GString *sql =
        g_string_new("SELECT CAST(` name` AS STRING) AS `partition` FROM (SELECT name AS ` name`");
    for (guint i = 0; i < keys; i++) {
        const Column *key = columns->pdata[columns->len - keys + i];
        g_string_append_printf(sql, ", CAST(nullif(value%u, '" DEFAULT_PARTITION "') AS ", i);
        print_datatype(sql, key->type);
        print_name(g_string_append(sql, ") AS "), key->name);
    }
    append_rows(g_string_append(sql, " FROM "), keys, names);
    print_name(g_string_append(sql, ") "), task->table->name);
    g_autofree char *clauses = draft_query_text(task);
    append_clauses(g_string_append_c(sql, ' '), clauses);
    findings_of(task)->query = g_string_free(sql, FALSE);
    return true;
}

void partitions_query_ask(Task *task, Errand *errand)
{
    errand->query = g_steal_pointer(&findings_of(task)->query);
    errand->for_client = errand->query != NULL;
}
