#include "server/statement/tables/reshape.h"

#include "base/error.h"
#include "server/core/tuning.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/relocate.h"
#include "server/statement/tables/writing.h"
#include "sql/print.h"
#include "table/declaration.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/evolve.h"
#include "warehouse/commit.h"

#define NO_ORIGIN (-1)

bool reshape_is_compatible(DataType from, DataType to)
{
    if (from.kind == to.kind)
        return true;
    if (datatype_is_text(to))
        return from.kind != TYPE_BOOLEAN && from.kind != TYPE_BINARY && !datatype_is_nested(from);
    if (datatype_is_text(from))
        return to.kind == TYPE_DOUBLE;
    if (from.kind == TYPE_DECIMAL)
        return datatype_is_real(to);
    if (to.kind == TYPE_DECIMAL)
        return datatype_is_integer(from);
    return datatype_is_number(from) && datatype_is_number(to) && from.kind < to.kind;
}

static bool is_time(DataType type)
{
    return type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP;
}

/* Hive's formats convert these alike. */
static bool can_convert(DataType from, DataType to)
{
    if (datatype_is_text(from) || datatype_is_text(to)) {
        DataType other = datatype_is_text(from) ? to : from;
        return datatype_is_text(other) || datatype_is_number(other) || is_time(other);
    }
    return (datatype_is_number(from) && datatype_is_number(to)) || (is_time(from) && is_time(to));
}

/* Whether the files can stay as they are. */
static bool widens(DataType from, DataType to)
{
    if (datatype_is_text(from) && datatype_is_text(to))
        return to.kind == TYPE_STRING ||
               (from.kind != TYPE_STRING && from.precision <= to.precision &&
                (to.kind != TYPE_CHAR || from.kind == TYPE_CHAR));
    if (from.kind == TYPE_DECIMAL && to.kind == TYPE_DECIMAL)
        return from.scale == to.scale && from.precision <= to.precision;
    bool are_akin = (datatype_is_integer(from) && datatype_is_integer(to)) ||
                    (datatype_is_real(from) && datatype_is_real(to));
    return are_akin ? from.kind <= to.kind : from.kind == to.kind;
}

static const Column *column_at(const Table *table, int place)
{
    return table->columns->pdata[place];
}

static int origin_of(const Task *task, guint place)
{
    return g_array_index(findings_of(task)->origins, int, place);
}

static bool is_key(const Task *task, int place)
{
    const IcebergMetadata *metadata = findings_of(task)->metadata;
    const IcebergField *field = metadata->schema->fields->pdata[place];
    for (guint i = 0; i < metadata->spec->count; i++)
        if (metadata->spec->fields[i].source_id == field->id)
            return true;
    return false;
}

static bool is_converted(const Task *task, guint place)
{
    int origin = origin_of(task, place);
    if (origin == NO_ORIGIN || is_key(task, origin))
        return false;
    DataType from = column_at(task->table, origin)->type;
    DataType to = column_at(findings_of(task)->target, (int)place)->type;
    bool is_empty = !findings_of(task)->metadata->current;
    return !widens(from, to) && (is_empty || can_convert(from, to)) &&
           (findings_of(task)->allows_any_type || reshape_is_compatible(from, to));
}

static void put_column(Task *task, guint place, const Column *column, int origin)
{
    GPtrArray *columns = findings_of(task)->target->columns;
    const char *comment = column->comment || origin == NO_ORIGIN
                              ? column->comment
                              : column_at(task->table, origin)->comment;
    columns_add(columns, column->name, column->type, comment);
    g_ptr_array_insert(columns, (int)place, g_ptr_array_steal_index(columns, columns->len - 1));
    g_array_insert_val(findings_of(task)->origins, place, origin);
}

static void append_column(Task *task, const Column *column, int origin)
{
    put_column(task, findings_of(task)->origins->len, column, origin);
}

/* False if the statement names a column that is not there, which the ordinary change will say. */
static bool list_changed(Task *task)
{
    const Statement *statement = task->statement;
    int origin = table_find_column(task->table, statement->column);
    for (int i = 0; i < (int)task->table->columns->len; i++)
        if (i != origin)
            append_column(task, column_at(task->table, i), i);
    int place = origin;
    if (statement->after)
        place = table_find_column(findings_of(task)->target, statement->after) + 1;
    if (origin < 0 || (statement->after && *statement->after && !place))
        return false;
    put_column(task, (guint)place, column_at(statement->draft, 0), origin);
    return true;
}

/*
 * Hive reads Parquet and Avro by name, and its other formats by position. A table that names no
 * format goes by position only if no name has moved.
 */
static bool goes_by_position(const Task *task)
{
    const Table *table = task->table;
    const Table *listed = task->statement->draft;
    if (declaration_names_format(table))
        return declaration_storage(table) != &formats[FORMAT_PARQUET] &&
               declaration_storage(table) != &formats[FORMAT_AVRO];
    bool stays = json_flag_of(table->declaration, DECLARED_IMPLIED);
    for (int i = 0; stays && i < (int)listed->columns->len; i++) {
        int place = table_find_column(table, column_at(listed, i)->name);
        stays = place < 0 || place == i;
    }
    return stays;
}

/* Hive's REPLACE COLUMNS does not list the partition keys, which stay. */
static void list_replaced(Task *task)
{
    const Table *table = task->table;
    const Table *listed = task->statement->draft;
    bool by_position = goes_by_position(task);
    for (int i = 0; i < (int)listed->columns->len; i++) {
        int origin = table_find_column(table, column_at(listed, i)->name);
        if (by_position && (origin < 0 || !is_key(task, origin)))
            origin = i < (int)table->columns->len && !is_key(task, i) ? i : NO_ORIGIN;
        append_column(task, column_at(listed, i), origin);
    }
    bool has_keys = iceberg_has_hive_keys(findings_of(task)->metadata);
    for (int i = 0; has_keys && i < (int)table->columns->len; i++)
        if (is_key(task, i) && table_find_column(listed, column_at(table, i)->name) < 0)
            append_column(task, column_at(table, i), i);
}

static void note_fates(Task *task)
{
    Findings *findings = findings_of(task);
    findings->fates = json_object();
    for (int i = 0; i < (int)task->table->columns->len; i++)
        json_object_set_new(findings->fates, column_at(task->table, i)->name, json_null());
    for (guint i = 0; i < findings->origins->len; i++) {
        if (origin_of(task, i) == NO_ORIGIN)
            continue;
        const char *old_name = column_at(task->table, origin_of(task, i))->name;
        const char *name = column_at(findings->target, (int)i)->name;
        if (g_str_equal(old_name, name))
            json_object_del(findings->fates, name);
        else
            json_object_set_new(findings->fates, old_name, json_string(name));
    }
}

static bool edit(const Task *task, IcebergMetadata *metadata, GError **error)
{
    const GPtrArray *columns = findings_of(task)->target->columns;
    g_autofree int *kept = g_new(int, columns->len);
    for (guint i = 0; i < columns->len; i++)
        kept[i] = is_converted(task, i) ? NO_ORIGIN : origin_of(task, i);
    return table_check_columns(columns, error) &&
           iceberg_reshape_columns(metadata, columns, kept, error) &&
           iceberg_declare(metadata, columns, error);
}

static bool converts(const Task *task)
{
    bool any = false;
    for (guint i = 0; i < findings_of(task)->origins->len; i++)
        any |= is_converted(task, i);
    return any;
}

bool reshape_is_planned(const Task *task)
{
    return findings_of(task)->fates != NULL;
}

static bool note_setting(Task *task, GError **error G_GNUC_UNUSED)
{
    findings_of(task)->allows_any_type =
        tuning_is(variables_get(task_variables(task), TYPE_CHANGES_SETTING), TUNING_OFF);
    return true;
}

/* The executor is shown the schema that the commit will make, by way of the target. */
static bool plan_rewrite(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    g_autoptr(IcebergMetadata) next =
        iceberg_metadata_from_json(findings->metadata->document, error);
    if (!next || !edit(task, next, error))
        return false;
    json_decref(findings->target->declaration);
    findings->target->declaration = json_pack("{so}", DECLARED_NEXT, iceberg_schema_members(next));
    findings->rewrites = true;
    return true;
}

static bool plan(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    if (!contents_load(task, error))
        return false;
    if (!iceberg_is_declared(findings->metadata))
        return true;
    findings->origins = g_array_new(FALSE, FALSE, sizeof(int));
    findings->target = table_copy(task->table);
    g_ptr_array_set_size(findings->target->columns, 0);
    if (task->statement->alteration == ALTER_REPLACE_COLUMNS)
        list_replaced(task);
    else if (!list_changed(task) || !converts(task))
        return true;
    note_fates(task);
    return !converts(task) || !findings->metadata->current || plan_rewrite(task, error);
}

static char *cast(const char *value, DataType type)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "CAST(%s AS ", value);
    print_datatype(sql, type);
    return g_string_free(g_string_append_c(sql, ')'), FALSE);
}

static char *old_value(const Task *task, guint place)
{
    GString *name = g_string_new(NULL);
    print_name(name, column_at(task->table, origin_of(task, place))->name);
    return g_string_free(name, FALSE);
}

/* Hive's text files hold a DECIMAL with all its places, and the others give it without end zeros.
 */
static char *new_value(const Task *task, guint place)
{
    g_autofree char *value = old_value(task, place);
    DataType from = column_at(task->table, origin_of(task, place))->type;
    DataType to = column_at(findings_of(task)->target, (int)place)->type;
    bool trims = from.kind == TYPE_DECIMAL && from.scale && datatype_is_text(to) &&
                 !declaration_serde(task->table)->is_text;
    return trims ? g_strdup_printf("regexp_replace(CAST(%s AS STRING), '[.]?0*$', '')", value)
                 : g_steal_pointer(&value);
}

/* A number that becomes a FLOAT or a DOUBLE is rounded, which is what those types are for. */
static char *kept_condition(const char *value, DataType from, DataType to)
{
    g_autofree char *converted = cast(value, to);
    if (datatype_is_text(to))
        return g_strdup_printf(to.kind == TYPE_CHAR
                                   ? "CAST(%s AS STRING) = rtrim(CAST(%s AS STRING))"
                                   : "CAST(%s AS STRING) = CAST(%s AS STRING)",
                               converted, value);
    if (datatype_is_real(to))
        return g_strdup_printf("%s IS NOT NULL", converted);
    DataType judge = from;
    if (datatype_is_text(from))
        judge = (DataType){.kind = is_time(to) ? TYPE_TIMESTAMP : TYPE_DOUBLE};
    g_autofree char *before = cast(value, judge);
    g_autofree char *after = cast(converted, judge);
    return g_strdup_printf("%s = %s", before, after);
}

/* The query gives one value that would be lost, after its column's place. */
static bool write_test(Task *task, GError **error G_GNUC_UNUSED)
{
    Findings *findings = findings_of(task);
    GString *sql = g_string_new("SELECT lost FROM (SELECT CASE");
    for (guint i = 0; i < findings->origins->len; i++) {
        if (!is_converted(task, i))
            continue;
        g_autofree char *value = new_value(task, i);
        g_autofree char *kept =
            kept_condition(value, column_at(task->table, origin_of(task, i))->type,
                           column_at(findings->target, (int)i)->type);
        g_string_append_printf(sql,
                               " WHEN CAST(%s AS STRING) <> '' AND NOT coalesce(%s, false) "
                               "THEN concat('%u ', substr(CAST(%s AS STRING), 1, 60))",
                               value, kept, i, value);
    }
    print_table_name(g_string_append(sql, " END AS lost FROM "), task->table);
    findings->query =
        g_string_free(g_string_append(sql, ") t WHERE lost IS NOT NULL LIMIT 1"), FALSE);
    return true;
}

static void ask(Task *task, Errand *errand)
{
    errand->query = g_steal_pointer(&findings_of(task)->query);
    errand->is_own = true;
}

static bool check_nothing_lost(Task *task, GError **error)
{
    if (!batch_rows(task->fetched))
        return true;
    g_autofree char *lost = batch_first_text(&task->fetched->columns[0]);
    char *value = NULL;
    guint place = (guint)g_ascii_strtoull(lost, &value, 10);
    const Column *old = column_at(task->table, origin_of(task, place));
    g_autofree char *from = datatype_format(old->type);
    g_autofree char *to = datatype_format(column_at(findings_of(task)->target, (int)place)->type);
    error_set(error, ERR_INVALID,
              "Cannot change %s from %s to %s, which does not hold its value '%s'", old->name, from,
              to, value + 1);
    return error_hint(error, "The files are written anew, so it would be lost. UPDATE such rows "
                             "first, or make a copy with a CAST.");
}

static bool write_conversion(Task *task, GError **error G_GNUC_UNUSED)
{
    Findings *findings = findings_of(task);
    GString *sql = g_string_new(NULL);
    for (guint i = 0; i < findings->origins->len; i++) {
        g_autofree char *value = origin_of(task, i) == NO_ORIGIN ? g_strdup("NULL")
                                 : is_converted(task, i)         ? new_value(task, i)
                                                                 : old_value(task, i);
        g_autofree char *converted =
            is_converted(task, i) ? cast(value, column_at(findings->target, (int)i)->type) : NULL;
        g_string_append_printf(sql, "%s%s", i ? ", " : "SELECT ", converted ? converted : value);
    }
    print_table_name(g_string_append(sql, " FROM "), task->table);
    findings->query = g_string_free(sql, FALSE);
    return true;
}

static void analyze_conversion(Task *task, Errand *errand)
{
    const Table *target = findings_of(task)->target;
    ask(task, errand);
    errand->analysis_only = true;
    errand->into = (WriteTarget){target, target->columns, .replaces_all = true};
}

static const Stage *rewrite(const Task *task)
{
    static const Stage stages[] = {
        {.on_thread = write_test},
        {.for_engine = ask},
        {.on_thread = check_nothing_lost},
        {.on_thread = write_conversion},
        {.for_engine = analyze_conversion},
        {.include = writing_execute},
        {0},
    };
    return findings_of(task)->rewrites ? stages : NULL;
}

static const Stage *preparation(const Task *task)
{
    static const Stage stages[] = {
        {.on_loop = note_setting}, {.on_thread = plan}, {.choose = rewrite}, {0}};
    Alteration alteration = task->statement->alteration;
    return alteration == ALTER_REPLACE_COLUMNS || alteration == ALTER_CHANGE_COLUMN ? stages : NULL;
}

const Stage reshape_prepare[] = {{.choose = preparation}, {0}};

/* Rows may come meanwhile unless they need converting, and columns may not change. */
static bool is_as_planned(const Task *task)
{
    const IcebergMetadata *planned = findings_of(task)->metadata;
    const IcebergMetadata *now = task->commit->metadata;
    return converts(task)
               ? g_str_equal(planned->path, now->path)
               : planned->schema->id == now->schema->id && planned->spec->id == now->spec->id;
}

bool reshape_apply(Task *task, GError **error)
{
    IcebergMetadata *metadata = task->commit->metadata;
    if (!is_as_planned(task))
        return relocate_refuse_conflict(task->table, error);
    if (!edit(task, metadata, error))
        return false;
    if (converts(task))
        iceberg_mark_converted(metadata);
    task->modified_rows = -1;
    if (findings_of(task)->rewrites)
        task_notice(task, "The table's files were written anew, with the new types");
    return !findings_of(task)->rewrites || writing_apply(task, error);
}
