#include "sql/query/bind/virtual.h"

#include "sql/query/bind/restriction.h"
#include "sql/query/bind/scope.h"
#include "sql/query/bind/withheld.h"
#include "sql/query/function/call.h"
#include "table/format.h"

#define ROW_ID_COLUMNS 2

typedef enum { TELLS_NOTHING, TELLS_FILE, TELLS_OFFSET, TELLS_POSITION } Meaning;

static const struct {
    const char *name;
    Meaning meaning;
} columns[] = {
    {"input__file__name", TELLS_FILE},
    {"file__path", TELLS_FILE},
    {"block__offset__inside__file", TELLS_OFFSET},
    {"row__position", TELLS_POSITION},
    {"file__position", TELLS_POSITION},
    {"row__id", TELLS_NOTHING},
    {"row__is__deleted", TELLS_NOTHING},
    {"row__offset__inside__block", TELLS_NOTHING},
    {"raw__data__size", TELLS_NOTHING},
    {"partition__spec__id", TELLS_NOTHING},
    {"partition__hash", TELLS_NOTHING},
};

static const Meaning *meaning_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (g_str_equal(columns[i].name, name))
            return &columns[i].meaning;
    return NULL;
}

bool virtual_is_named(const char *name)
{
    return meaning_of(name) != NULL;
}

Exprs virtual_row_ids(Binder *binder, Source *scan)
{
    Scan *read = binder->result->scans->pdata[scan->scan.index];
    if (!read->row_ids) {
        Build *build = &binder->build;
        GPtrArray *all = binder_list(binder);
        for (size_t i = 0; i < scan->columns.count; i++)
            g_ptr_array_add(all, (Expr *)scan->columns.at[i]);
        g_ptr_array_add(all, (Expr *)expr_column(build, "file", SIMPLE_TYPE(TYPE_STRING)));
        g_ptr_array_add(all, (Expr *)expr_column(build, "position", SIMPLE_TYPE(TYPE_BIGINT)));
        scan->columns = exprs_of(all);
        read->row_ids = true;
    }
    return (Exprs){scan->columns.at + scan->columns.count - ROW_ID_COLUMNS, ROW_ID_COLUMNS};
}

static bool check_meaning(Binder *binder, const Table *table, const char *name)
{
    Meaning meaning = *meaning_of(name);
    bool is_text = formats[table->format].is_text;
    if (table->location &&
        (meaning == TELLS_FILE || meaning == (is_text ? TELLS_OFFSET : TELLS_POSITION)))
        return true;
    g_autofree char *upper = g_ascii_strup(name, -1);
    error_set(binder->build.error, ERR_UNSUPPORTED,
              "the virtual column %s is not supported on %s.%s.", upper, table->database,
              table->name);
    return table->location &&
           error_hint(binder->build.error, "INPUT__FILE__NAME and %s tell its rows apart.",
                      is_text ? "BLOCK__OFFSET__INSIDE__FILE" : "ROW__POSITION");
}

/* Hadoop spells a local file so. */
static const Expr *as_location(Build *build, const Expr *path)
{
    DataType string = SIMPLE_TYPE(TYPE_STRING);
    return function_call(
        build, &(Call){.name = "regexp_replace",
                       .arguments = EXPRS(path, expr_literal(build, string, "^(file:)?/+"),
                                          expr_literal(build, string, "file:/"))});
}

const Field *virtual_field(Binder *binder, const Field *stored, const char *name)
{
    const Scanned *scanned = stored->scanned;
    const Field *field = NULL;
    if (scanned->is_restricted)
        return restriction_refuse(binder, NULL, scanned->source->scan.table, "a virtual column");
    if (scope_find(scanned->virtuals, name, &field))
        return field;
    /* The name of a file can hold the values of its partition. */
    if (!withheld_check_column(binder, scanned->source->scan.table, NULL, NULL) ||
        !check_meaning(binder, scanned->source->scan.table, name))
        return NULL;
    Exprs ids = virtual_row_ids(binder, scanned->source);
    const Expr *value =
        *meaning_of(name) == TELLS_FILE ? as_location(&binder->build, ids.at[0]) : ids.at[1];
    Field made = {.name = name, .value = value, .scanned = scanned};
    return value ? binder_field(binder, scanned->virtuals, made) : NULL;
}
