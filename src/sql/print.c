#include "sql/print.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"

#include "sql/statement.h"
#include "table/format.h"
#include "table/properties.h"

void print_name(GString *out, const char *name)
{
    text_append_quoted(out, name, '`');
}

/* A ${ would be taken for a variable. */
void print_string(GString *out, const char *text)
{
    g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '\n' || *text == '\t')
            g_string_append(out, *text == '\n' ? "\\n" : "\\t");
        else if (g_ascii_iscntrl(*text) || g_str_has_prefix(text, "${"))
            g_string_append_printf(out, "\\%03o", *text);
        else
            g_string_append_printf(out, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
    }
    g_string_append_c(out, '\'');
}

void print_table_name(GString *out, const Table *table)
{
    print_name(out, table->database);
    g_string_append_c(out, '.');
    print_name(out, table->name);
}

static void print_clause(GString *out, const char *opening, const char *value)
{
    if (!value)
        return;
    g_string_append(out, opening);
    print_string(out, value);
}

/* The names of a struct's fields may need backticks. */
static void print_type(GString *out, DataType type)
{
    g_autofree char *plain =
        datatype_format((DataType){type.kind, type.precision, type.scale, NULL});
    g_autoptr(GPtrArray) members = datatype_members(type);
    g_string_append(out, plain);
    for (guint i = 0; i < members->len; i++) {
        const Column *member = members->pdata[i];
        g_string_append_c(out, i ? ',' : '<');
        if (type.kind == TYPE_STRUCT) {
            print_name(out, member->name);
            g_string_append_c(out, ':');
        }
        print_type(out, member->type);
    }
    g_string_append(out, members->len ? ">" : "");
}

static void print_columns(GString *out, const Table *table, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        const Column *column = table->columns->pdata[i];
        g_string_append(out, i == first ? " (\n  " : ",\n  ");
        print_name(out, column->name);
        if (table->format != FORMAT_VIEW)
            print_type(g_string_append_c(out, ' '), column->type);
        print_clause(out, " COMMENT ", column->comment);
    }
    g_string_append_c(out, ')');
}

static void print_properties(GString *out, const char *opening, const json_t *properties)
{
    g_autoptr(GPtrArray) names = properties_sorted_names(properties);
    for (guint i = 0; i < names->len; i++) {
        g_string_append(out, i ? "," : opening);
        print_clause(out, "\n  ", names->pdata[i]);
        print_clause(out, "=", json_text_of(properties, names->pdata[i]));
    }
    g_string_append(out, names->len ? ")" : "");
}

static void print_storage(GString *out, const Table *table)
{
    if (table->partition_keys) {
        g_string_append(out, "\nPARTITIONED BY");
        print_columns(out, table, table_data_columns(table), table->columns->len);
    }
    print_clause(out, "\nROW FORMAT SERDE\n  ", formats[table->format].serde);
    print_properties(out, "\nWITH SERDEPROPERTIES (", table->serde_properties);
    print_clause(out, "\nSTORED AS INPUTFORMAT\n  ", formats[table->format].input_class);
    print_clause(out, "\nOUTPUTFORMAT\n  ", formats[table->format].output_class);
    print_clause(out, "\nLOCATION\n  ", table->location);
}

static GString *begin_definition(const Table *table)
{
    GString *out = g_string_new(table->session ? "CREATE TEMPORARY " : "CREATE ");
    if (table->view_text)
        g_string_append(out, table_is_materialized(table) ? "MATERIALIZED VIEW " : "VIEW ");
    else
        g_string_append(out, table->managed ? "TABLE " : "EXTERNAL TABLE ");
    print_table_name(out, table);
    return out;
}

char *print_definition(const Table *table)
{
    bool is_view = table->format == FORMAT_VIEW;
    GString *out = begin_definition(table);
    print_columns(out, table, 0, table_data_columns(table));
    print_clause(out, "\nCOMMENT ", table->comment);
    if (!is_view)
        print_storage(out, table);
    print_properties(out, "\nTBLPROPERTIES (", table->properties);
    if (is_view)
        g_string_append_printf(out, "\nAS %s", table->view_text);
    return g_string_free(out, FALSE);
}

static void print_partition_field(GString *out, PartitionClause field)
{
    g_auto(GStrv) parts = g_strsplit_set(field.transform, "[]", -1);
    bool plain = g_str_equal(field.transform, "identity");
    if (!plain)
        g_string_append_printf(out, "%s(", parts[0]);
    if (parts[1])
        g_string_append_printf(out, "%s, ", parts[1]);
    print_name(out, field.column);
    g_string_append(out, plain ? "" : ")");
}

static void print_spec(GString *out, const GArray *fields)
{
    for (guint i = 0; i < fields->len; i++) {
        g_string_append(out, i ? ",\n  " : "\nPARTITIONED BY SPEC (\n  ");
        print_partition_field(out, g_array_index(fields, PartitionClause, i));
    }
    g_string_append(out, fields->len ? ")" : "");
}

/* Whether the fields are the table's last columns, as Hive's keys are. */
static bool are_keys(const Table *table, const GArray *fields)
{
    bool all = fields->len && fields->len < table->columns->len;
    for (guint i = 0; all && i < fields->len; i++) {
        PartitionClause field = g_array_index(fields, PartitionClause, i);
        all =
            g_str_equal(field.transform, "identity") &&
            table_find_column(table, field.column) == (int)(table->columns->len - fields->len + i);
    }
    return all;
}

char *print_iceberg_definition(const Table *table, const GArray *fields, bool with_location,
                               bool is_declared)
{
    /* EXTERNAL with a LOCATION would otherwise be a table of plain files. */
    bool says_iceberg = !is_declared || (with_location && !table->managed);
    bool has_keys = !says_iceberg && !table->view_text && are_keys(table, fields);
    guint first_key = table->columns->len - (has_keys ? fields->len : 0);
    GString *out = begin_definition(table);
    if (!table->view_text)
        print_columns(out, table, 0, first_key);
    print_clause(out, "\nCOMMENT ", table->comment);
    if (has_keys)
        print_columns(g_string_append(out, "\nPARTITIONED BY"), table, first_key,
                      table->columns->len);
    else
        print_spec(out, fields);
    g_string_append(out, says_iceberg ? "\nSTORED BY ICEBERG" : "");
    g_string_append(out, "\nSTORED AS PARQUET");
    print_clause(out, "\nLOCATION\n  ", with_location ? table->location : NULL);
    print_properties(out, "\nTBLPROPERTIES (", table->properties);
    if (table->view_text)
        g_string_append_printf(out, "\nAS %s", table->view_text);
    return g_string_free(out, FALSE);
}
