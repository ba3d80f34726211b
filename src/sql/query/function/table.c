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

static void index_row(GHashTable *index, FunctionKind kind, const Function *row)
{
    g_auto(GStrv) names = g_strsplit(row->names, " ", -1);
    for (char **name = names; *name; name++) {
        Overloads *overloads = g_hash_table_lookup(index, *name);
        if (!overloads) {
            overloads = g_memdup2(&(Overloads){kind, g_ptr_array_new()}, sizeof(Overloads));
            g_hash_table_insert(index, g_strdup(*name), overloads);
        }
        g_ptr_array_add(overloads->rows, (void *)row);
    }
}

static void *make_index(void *unused G_GNUC_UNUSED)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (const FunctionGroup *group = function_groups; group->title; group++)
        for (const Function *row = group->rows; row->names; row++)
            index_row(index, group->kind, row);
    return index;
}

GHashTable *function_index(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, make_index, NULL);
}
