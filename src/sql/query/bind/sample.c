#include "sql/query/bind/sample.h"

#include <math.h>
#include <string.h>

#include "sql/query/bind/restriction.h"
#include "sql/query/bind/term.h"
#include "sql/query/bind/withheld.h"
#include "sql/query/function/call.h"
#include "table/declaration.h"

static const json_t *form_of(const json_t *node)
{
    return parsed_at(parsed_child(node, "function"), "children", 0);
}

bool sample_is_asked(const json_t *node)
{
    static const char *const forms[] = {FORM_ROWS,   FORM_PERCENT, FORM_BYTES,
                                        FORM_SYSTEM, FORM_BUCKET,  NULL};
    const char *name = json_text_of(form_of(node), "function_name");
    return name && g_strv_contains(forms, name);
}

static const char *argument(const Binder *binder, const json_t *form, size_t index)
{
    return binder_literal(binder, parsed_at(form, "children", index))->value;
}

static bool read_whole(Binder *binder, const json_t *form, size_t index, int64_t least,
                       int64_t most, int64_t *value)
{
    return g_ascii_string_to_signed(argument(binder, form, index), 10, least, most, value, NULL) ||
           binder_fail(binder, parsed_at(form, "children", index), ERR_INVALID,
                       "TABLESAMPLE needs a whole number from %" G_GINT64_FORMAT
                       " to %" G_GINT64_FORMAT " here",
                       least, most);
}

static bool read_percent(Binder *binder, const json_t *form, int64_t *amount)
{
    char *end = NULL;
    double percent = g_ascii_strtod(argument(binder, form, 0), &end);
    if (*end || percent > 100)
        return binder_fail(binder, parsed_at(form, "children", 0), ERR_INVALID,
                           "TABLESAMPLE needs a percentage from 0 to 100");
    *amount = MAX(percent > 0, llround(percent / 100 * SAMPLE_WHOLE));
    return true;
}

static bool read_bytes(Binder *binder, const json_t *form, int64_t *amount)
{
    static const char units[] = "bkmg";
    char *end = NULL;
    guint64 count = g_ascii_strtoull(argument(binder, form, 0), &end, 10);
    const char *unit = strlen(end) == 1 ? strchr(units, *end) : NULL;
    if (!unit || count > G_MAXINT32)
        return binder_fail(binder, parsed_at(form, "children", 0), ERR_INVALID,
                           "TABLESAMPLE needs a size in B, K, M or G, such as 100M");
    *amount = (int64_t)count << 10 * (unit - units);
    return true;
}

static bool read_sample(Binder *binder, const json_t *form, ScanSample *sample)
{
    if (json_text_is(form, "function_name", FORM_ROWS)) {
        sample->kind = SAMPLE_ROWS;
        return read_whole(binder, form, 0, 0, G_MAXINT32, &sample->amount);
    }
    if (json_text_is(form, "function_name", FORM_BYTES)) {
        sample->kind = SAMPLE_BYTES;
        return read_bytes(binder, form, &sample->amount);
    }
    bool is_impala = json_text_is(form, "function_name", FORM_SYSTEM);
    *sample =
        (ScanSample){.kind = is_impala ? SAMPLE_FILES : SAMPLE_SHARE, .seed = is_impala ? -1 : 0};
    return read_percent(binder, form, &sample->amount) &&
           (parsed_count(form, "children") == 1 ||
            read_whole(binder, form, 1, 0, G_MAXINT64, &sample->seed));
}

static const Table *table_of(const Relation *rows)
{
    return rows->source->kind == SOURCE_VIEW ? rows->source->view.table : rows->source->scan.table;
}

/* Those after ON, or else the columns by which the table is clustered. */
static GPtrArray *bucket_keys(Binder *binder, const json_t *form, const Relation *scan)
{
    Scope scope = {.fields = scan->fields, .clause = "TABLESAMPLE"};
    GPtrArray *keys = binder_list(binder);
    for (size_t i = 2; i < parsed_count(form, "children"); i++) {
        const Expr *key = term_bind(binder, &scope, parsed_at(form, "children", i));
        if (!key)
            return NULL;
        g_ptr_array_add(keys, (Expr *)key);
    }
    const Table *table = table_of(scan);
    g_autoptr(GPtrArray) names = keys->len ? NULL : declaration_columns(table, DECLARED_BUCKETS);
    for (guint i = 0; names && i < names->len; i++) {
        int place = table_find_column(table, names->pdata[i]);
        if (!withheld_check_column(binder, table, names->pdata[i], form))
            return NULL;
        if (place >= 0)
            g_ptr_array_add(keys, (Expr *)scan->source->columns.at[place]);
    }
    return keys->len ? keys
                     : binder_fail(binder, form, ERR_INVALID,
                                   "%s.%s has no CLUSTERED BY, so BUCKET needs ON", table->database,
                                   table->name);
}

/* Hive 3 changed the hash for new tables, and gave those a property. */
static const Expr *hash_keys(Build *build, const Table *table, Exprs keys)
{
    const char *version = json_text_of(table->properties, "bucketing_version");
    bool is_old = version ? !g_str_equal(version, "2") : table->catalog == CATALOG_METASTORE;
    /* Impala has another function of the same name. */
    Manner manner = build->facts.manner;
    build->facts.manner.dialect = DIALECT_HIVE;
    const Expr *code =
        function_call(build, &(Call){.name = is_old ? "hash" : "murmur_hash", .arguments = keys});
    build->facts.manner = manner;
    return code;
}

static const Expr *whole(Build *build, int64_t number)
{
    return expr_number(build, build_text(build, "%" G_GINT64_FORMAT, number));
}

static Relation *keep_bucket(Binder *binder, const json_t *form, const Relation *scan)
{
    Build *build = &binder->build;
    int64_t buckets = 0, bucket = 0;
    if (!read_whole(binder, form, 1, 1, G_MAXINT32, &buckets) ||
        !read_whole(binder, form, 0, 1, buckets, &bucket))
        return NULL;
    const GPtrArray *keys = bucket_keys(binder, form, scan);
    const Expr *code = keys ? hash_keys(build, table_of(scan), exprs_of(keys)) : NULL;
    if (!code)
        return NULL;
    code = expr_binary(build, "&", code, whole(build, G_MAXINT32));
    code = expr_binary(build, "%", code, whole(build, buckets));
    QueryNode *query = binder_select(binder, scan->source, NO_EXPRS);
    query->select.keeps_input = true;
    query->select.where.value = expr_binary(build, "=", code, whole(build, bucket - 1));
    return binder_source(binder, (Source){.kind = SOURCE_SUBQUERY, .query = query}, scan->fields);
}

/* What a draw from the files leaves of a restricted table would tell of its hidden rows. */
static Relation *limit_rows(Binder *binder, const json_t *form, const Relation *rows)
{
    int64_t count = 0;
    if (!json_text_is(form, "function_name", FORM_ROWS))
        return restriction_refuse(binder, form, table_of(rows), "TABLESAMPLE by share or size");
    if (!read_whole(binder, form, 0, 0, G_MAXINT32, &count))
        return NULL;
    QueryNode *query = binder_select(binder, rows->source, NO_EXPRS);
    query->select.keeps_input = true;
    query->columns = rows->source->columns;
    query->limit = expr_digits(&binder->build, count);
    return binder_source(binder, (Source){.kind = SOURCE_SUBQUERY, .query = query}, rows->fields);
}

Relation *sample_bind(Binder *binder, const json_t *node, Relation *scan)
{
    const json_t *form = form_of(node);
    if (json_text_is(form, "function_name", FORM_BUCKET))
        return keep_bucket(binder, form, scan);
    Source *source = scan->source;
    if (source->kind == SOURCE_VIEW)
        return limit_rows(binder, form, scan);
    source->scan.is_sampled = true;
    Scan *read = binder->result->scans->pdata[source->scan.index];
    return read_sample(binder, form, &read->sample) ? scan : NULL;
}
