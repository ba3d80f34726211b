#include "sql/query/compile/filter.h"

#include <string.h>

#include "base/text.h"

/* Each branch of a UNION adds origins, and each origin gets a copy of the condition. */
#define MAX_ORIGINS 256
#define MAX_FILTER_BYTES 262144

typedef struct {
    Scan *scan;
    const char *column;
    bool is_padded;
    bool is_hidden;
    bool can_fail;
    size_t marked_filters;
} Origin;

GPtrArray *filter_origin(Compiler *compiler, Scan *scan, const char *column)
{
    GPtrArray *origins = compiler_list(compiler);
    Origin *origin = build_new(&compiler->build, Origin, 1);
    *origin = (Origin){.scan = scan, .column = column};
    g_ptr_array_add(origins, origin);
    return origins;
}

static guint count_origins(const GPtrArray *origins)
{
    return origins ? origins->len : 0;
}

static void copy_origins(Compiler *compiler, GPtrArray *copy, const GPtrArray *origins)
{
    for (guint i = 0; i < count_origins(origins) && copy->len < MAX_ORIGINS; i++)
        g_ptr_array_add(copy,
                        build_keep(&compiler->build, g_memdup2(origins->pdata[i], sizeof(Origin))));
}

GPtrArray *filter_inherit(Compiler *compiler, const GPtrArray *first, const GPtrArray *second)
{
    if (!first && !second)
        return NULL;
    GPtrArray *copy = compiler_list(compiler);
    copy_origins(compiler, copy, first);
    copy_origins(compiler, copy, second);
    return copy;
}

/* Finds the next name in the engine's SQL that compiler_column made. A doubled quote acts as two.
 */
static const char *next_column(const char *sql, size_t *length)
{
    for (const char *end; (sql = strpbrk(sql, "'\"")) && (end = strchr(sql + 1, *sql));
         sql = end + 1) {
        *length = (size_t)(end + 1 - sql);
        if (*sql == '"' && sql[1] != '#' && memchr(sql, '#', *length))
            return sql;
    }
    return NULL;
}

static bool is_named(const Expr *column, const char *name, size_t length)
{
    return strncmp(column->sql, name, length) == 0 && !column->sql[length];
}

bool filter_reads_only(const Expr *value, const GPtrArray *columns)
{
    size_t length = 0;
    for (const char *at = value->sql; (at = next_column(at, &length)); at += length) {
        guint i = 0;
        while (i < columns->len && !is_named(columns->pdata[i], at, length))
            i++;
        if (i == columns->len)
            return false;
    }
    return true;
}

static const GPtrArray *origins_of(const GPtrArray *fields, const char *name, size_t length)
{
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if (is_named(field->value, name, length))
            return field->origins;
    }
    return NULL;
}

static const Origin *origin_in(const GPtrArray *origins, const Scan *scan)
{
    for (guint i = 0; i < count_origins(origins); i++)
        if (((Origin *)origins->pdata[i])->scan == scan)
            return origins->pdata[i];
    return NULL;
}

static void add_test(ScanFilter *filter, const ColumnTest *test)
{
    filter->op = g_strdup(test->op);
    for (size_t i = 0; i < test->count; i++)
        g_ptr_array_add(filter->values, g_strdup(test->values[i]->sql));
}

static void add_filter(Scan *scan, const GPtrArray *fields, const Expr *condition, bool is_harmless)
{
    const ColumnTest *test = condition->test;
    bool rejects_null = test && strcmp(test->op, "IS NULL") != 0;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    const char *rest = condition->sql;
    bool passes_barrier = false;
    bool partitions_only = false;
    size_t length = 0;
    for (const char *at; (at = next_column(rest, &length)); rest = at + length) {
        const Origin *origin = origin_in(origins_of(fields, at, length), scan);
        if (!origin || (origin->is_padded && !rejects_null) ||
            (origin->is_hidden && !test && !is_harmless))
            return;
        passes_barrier |= origin->is_hidden;
        partitions_only |= origin->can_fail;
        g_string_append_len(sql, rest, at - rest);
        text_append_quoted(sql, origin->column, '"');
        if (!g_ptr_array_find(columns, origin->column, NULL))
            g_ptr_array_add(columns, (char *)origin->column);
    }
    g_string_append(sql, rest);
    /* Should it fail after all, the row stays, and meets it again only if the view shows it. */
    if (passes_barrier && !test)
        g_string_append(g_string_prepend(sql, "coalesce(TRY("), " IS TRUE), true)");
    ScanFilter *filter = scan_filters_add(scan->filters, sql->str);
    for (guint i = 0; i < columns->len; i++)
        g_ptr_array_add(filter->columns, g_strdup(columns->pdata[i]));
    filter->passed_barrier = passes_barrier;
    filter->partitions_only = partitions_only;
    if (test && columns->len == 1)
        add_test(filter, test);
}

void filter_apply(const GPtrArray *fields, const Expr *condition, bool is_harmless)
{
    size_t length = 0;
    const char *first = next_column(condition->sql, &length);
    const GPtrArray *origins = first ? origins_of(fields, first, length) : NULL;
    if (condition->is_volatile ||
        (count_origins(origins) > 1 && strlen(condition->sql) * origins->len > MAX_FILTER_BYTES))
        return;
    for (guint i = 0; i < count_origins(origins); i++) {
        Scan *scan = ((Origin *)origins->pdata[i])->scan;
        if (!scan->is_shared)
            add_filter(scan, fields, condition, is_harmless);
    }
}

static void each_origin(const GPtrArray *fields, void (*visit)(Origin *origin))
{
    for (guint i = 0; i < fields->len; i++) {
        const GPtrArray *origins = ((Field *)fields->pdata[i])->origins;
        for (guint j = 0; j < count_origins(origins); j++)
            visit(origins->pdata[j]);
    }
}

static void pad(Origin *origin)
{
    origin->is_padded = true;
}

static void hide(Origin *origin)
{
    origin->is_hidden = true;
}

static void hide_fallible(Origin *origin)
{
    origin->is_hidden = origin->can_fail = true;
}

static void mark(Origin *origin)
{
    origin->marked_filters = origin->scan->filters->len;
}

static void share(Origin *origin)
{
    origin->scan->is_shared = true;
    while (origin->scan->filters->len > origin->marked_filters)
        g_ptr_array_remove_index(origin->scan->filters, origin->marked_filters);
}

void filter_pad(const GPtrArray *fields)
{
    each_origin(fields, pad);
}

void filter_hide(const GPtrArray *fields, bool can_fail)
{
    each_origin(fields, can_fail ? hide_fallible : hide);
}

void filter_mark(const GPtrArray *fields)
{
    each_origin(fields, mark);
}

void filter_share(const GPtrArray *fields)
{
    each_origin(fields, share);
}
