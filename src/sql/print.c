#include "sql/print.h"

#include <string.h>

#include "base/json.h"
#include "base/pace.h"
#include "base/text.h"

#include "sql/statement.h"
#include "table/constraint.h"
#include "table/partition.h"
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

void print_datatype(GString *out, DataType type)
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
        print_datatype(out, member->type);
    }
    g_string_append(out, members->len ? ">" : "");
}

void print_key_value(GString *out, DataType type, const char *value)
{
    g_string_append(out, "CAST(");
    if (!value || g_str_equal(value, DEFAULT_PARTITION))
        g_string_append(out, "NULL");
    else
        print_string(out, value);
    print_datatype(g_string_append(out, " AS "), type);
    g_string_append_c(out, ')');
}

void print_partition_filter(GString *out, const Table *table, const PartitionSpec *spec)
{
    g_string_append(out, " WHERE true");
    for (guint i = 0; i < spec->terms->len; i++) {
        const SpecTerm *term = &g_array_index(spec->terms, SpecTerm, i);
        const char *value = term->spelling ? term->spelling : term->value;
        int place = table_find_column(table, term->column);
        if (term->test == TEST_ANY || place < 0)
            continue;
        print_name(g_string_append(out, " AND "), term->column);
        if (!value || g_str_equal(value, DEFAULT_PARTITION))
            g_string_append(out, " IS NULL");
        else
            print_key_value(g_string_append(out, " = "),
                            ((const Column *)table->columns->pdata[place])->type, value);
    }
}

static void print_list(GString *out, const json_t *items, void (*print)(GString *, const char *))
{
    g_autoptr(GPtrArray) texts = declaration_texts(items);
    for (guint i = 0; i < texts->len; i++)
        print(g_string_append(out, i ? ", " : "("), texts->pdata[i]);
    g_string_append_c(out, ')');
}

static void print_constraint(GString *out, const Constraint *constraint, bool on_column)
{
    print_name(g_string_append(out, "CONSTRAINT "), constraint->name);
    g_string_append_printf(out, " %s", constraint_words[constraint->kind]);
    if (constraint->text)
        g_string_append_printf(out, " %s", constraint->text);
    else if (!on_column)
        print_list(g_string_append_c(out, ' '), constraint->columns, print_name);
    if (constraint->parent_table) {
        print_name(g_string_append(out, " REFERENCES "), constraint->parent_database);
        print_name(g_string_append_c(out, '.'), constraint->parent_table);
        print_list(g_string_append_c(out, ' '), constraint->parent_columns, print_name);
    }
    g_string_append(out, constraint->enabled ? "" : " DISABLE");
    if (constraint->rely != constraint->enabled)
        g_string_append(out, constraint->rely ? " RELY" : " NORELY");
}

/* With no column, those that follow the columns. */
static void print_constraints(GString *out, const Table *table, const char *column)
{
    for (guint i = 0; i < constraint_count(table); i++) {
        pace_point();
        Constraint constraint = constraint_at(table, i);
        if (g_strcmp0(column, constraint_is_key(constraint.kind) ? NULL : constraint.column) == 0)
            print_constraint(g_string_append(out, column ? " " : ",\n  "), &constraint,
                             column != NULL);
    }
}

static void print_columns(GString *out, const Table *table, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        const Column *column = table->columns->pdata[i];
        g_string_append(out, i == first ? " (\n  " : ",\n  ");
        print_name(out, column->name);
        if (table->format != FORMAT_VIEW)
            print_datatype(g_string_append_c(out, ' '), column->type);
        print_constraints(out, table, column->name);
        print_clause(out, " COMMENT ", column->comment);
    }
    if (!first)
        print_constraints(out, table, NULL);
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

static void print_order(GString *out, const Table *table, const char *opening)
{
    g_autoptr(GPtrArray) names = declaration_columns(table, DECLARED_ORDER);
    for (guint i = 0; i < names->len; i++) {
        print_name(g_string_append(out, i ? ", " : opening), names->pdata[i]);
        g_string_append(out, declaration_descends(table, names->pdata[i]) ? " DESC" : "");
    }
    g_string_append(out, names->len ? ")" : "");
}

static void print_layout(GString *out, const Table *table)
{
    const json_t *buckets = json_object_get(table->declaration, DECLARED_BUCKETS);
    const json_t *skew = json_object_get(table->declaration, DECLARED_SKEW);
    if (buckets) {
        print_list(g_string_append(out, "\nCLUSTERED BY "), json_object_get(buckets, "columns"),
                   print_name);
        print_order(out, table, " SORTED BY (");
        g_string_append_printf(out, " INTO %d BUCKETS", declaration_bucket_count(table));
    } else {
        print_order(out, table, "\nSORT BY (");
    }
    if (!json_is_object(skew))
        return;
    const json_t *rows = json_object_get(skew, "values");
    print_list(g_string_append(out, "\nSKEWED BY "), json_object_get(skew, "columns"), print_name);
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_list(g_string_append(out, i ? ", " : " ON ("), json_array_get(rows, i), print_string);
    g_string_append(out, json_flag_of(skew, "directories") ? ") STORED AS DIRECTORIES" : ")");
}

static void print_declared_format(GString *out, const Table *table)
{
    const Format *storage = declaration_storage(table);
    const char *serde = declaration_serde_class(table);
    bool is_named = declaration_names_format(table);
    if (is_named &&
        (!g_str_equal(serde, storage->serde) || json_object_size(table->serde_properties)))
        print_clause(out, "\nROW FORMAT SERDE\n  ", serde);
    print_properties(out, "\nWITH SERDEPROPERTIES (", table->serde_properties);
    if (!json_flag_of(table->declaration, DECLARED_IMPLIED))
        g_string_append_printf(out, "\nSTORED AS %s", is_named ? storage->stored_as : "PARQUET");
}

static void print_storage(GString *out, const Table *table)
{
    if (table->partition_keys) {
        g_string_append(out, "\nPARTITIONED BY");
        print_columns(out, table, table_data_columns(table), table->columns->len);
    }
    print_layout(out, table);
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
    print_layout(out, table);
    if (says_iceberg)
        g_string_append(out, "\nSTORED BY ICEBERG\nSTORED AS PARQUET");
    else
        print_declared_format(out, table);
    print_clause(out, "\nLOCATION\n  ", with_location ? table->location : NULL);
    print_properties(out, "\nTBLPROPERTIES (", table->properties);
    if (table->view_text)
        g_string_append_printf(out, "\nAS %s", table->view_text);
    return g_string_free(out, FALSE);
}
