#include "sql/query/function/table.h"

#include "sql/query/function/row.h"

const FunctionGroup function_groups[] = {
    {"Numbers", FUNCTION_SCALAR, number_rows},
    {"Conditions", FUNCTION_SCALAR, choice_rows},
    {"Strings", FUNCTION_SCALAR, string_rows},
    {"Matching", FUNCTION_SCALAR, pattern_rows},
    {"Encodings and digests", FUNCTION_SCALAR, encoding_rows},
    {"Dates and times", FUNCTION_SCALAR, time_rows},
    {"Arrays, maps and structs", FUNCTION_SCALAR, collection_rows},
    {"The session", FUNCTION_SCALAR, session_rows},
    {"Aggregates", FUNCTION_AGGREGATE, aggregate_rows},
    {"Windows", FUNCTION_WINDOW, window_rows},
    {"Generators", FUNCTION_GENERATOR, generator_rows},
    {0},
};

static void index_row(GHashTable *index, Overloads model, const Function *row)
{
    g_auto(GStrv) names = g_strsplit(row->names, " ", -1);
    for (char **name = names; *name; name++) {
        Overloads *overloads = g_hash_table_lookup(index, *name);
        if (!overloads) {
            overloads = g_memdup2(&model, sizeof model);
            overloads->rows = g_ptr_array_new();
            g_hash_table_insert(index, g_strdup(*name), overloads);
        }
        if (overloads->dialect == model.dialect)
            g_ptr_array_add(overloads->rows, (void *)row);
    }
}

static void index_table(GHashTable *index, SqlDialect dialect)
{
    for (const FunctionGroup *group = dialect == DIALECT_HIVE ? function_groups
                                                              : impala_function_groups;
         group->title; group++)
        for (const Function *row = group->rows; row->names; row++)
            index_row(index, (Overloads){.kind = group->kind, .dialect = dialect}, row);
}

static void *make_index(void *data)
{
    SqlDialect dialect = *(SqlDialect *)data;
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    index_table(index, dialect);
    index_table(index, dialect == DIALECT_HIVE ? DIALECT_IMPALA : DIALECT_HIVE);
    return index;
}

GHashTable *function_index(SqlDialect dialect)
{
    static GOnce once[DIALECT_COUNT] = {G_ONCE_INIT, G_ONCE_INIT};
    return g_once(&once[dialect], make_index, &dialect);
}
