#include "sql/query/blame.h"

static const char *const edits[][2] = {
    {"(?s)\\s*(Candidate functions:|Use \"SET |Either add it ).*", ""},
    {"(?s)^(Error while reading file .*?): :(.*?)\\n\\nIn file .*", "\\1:\\2"},
    {"(?s)^(TProtocolException: |don't know what type: |Out of buffer).*",
     "A Parquet file has a page that is damaged, encrypted or in an unsupported encoding"},
    {"^More than one row returned by a subquery.*", "A scalar subquery gave more than one row"},
    {"^Cannot perform non-inner join on subquery.*",
     "In the ON of a join that is not inner, a subquery is not supported in a condition that reads "
     "both sides.\\nHint: Give that subquery a column in a derived table, and join the table."},
    {"^(Non-inner join on correlated columns|Unsupported join type for flattening).*",
     "This outer join is not supported in a subquery, as it reads the query around it."
     "\\nHint: Read the outer query's columns in the subquery's WHERE."},
    {"^subqueries in lambda expressions.*",
     "A subquery is not supported in an expression that goes through an array, or that holds a "
     "random value.\\nHint: Give that subquery a column in a derived table."},
    {"^Max expression depth.*", "The query is too complex: it nests more than 1000 deep"},
    {"(\"\\w+)#\\d+\"", "\\1\""},
};

static void edit_message(GError *error, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    char *edited = g_regex_replace(regex, error->message, -1, 0, replacement, 0, NULL);
    if (edited) {
        g_free(error->message);
        error->message = edited;
    }
}

void blame_clean(const char *marker, GError **error)
{
    if (!error || !*error)
        return;
    edit_message(*error, marker, "");
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
        edit_message(*error, edits[i][0], edits[i][1]);
}
