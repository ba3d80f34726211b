#include "server/statement/tables/reshape.h"

#include <inttypes.h>

#include "base/error.h"
#include "server/core/tuning.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/conversion.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/relocate.h"
#include "server/statement/tables/writing.h"
#include "sql/print.h"
#include "table/declaration.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/evolve.h"
#include "warehouse/commit.h"

#define NO_ORIGIN (-1)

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

static int field_id(const IcebergSchema *schema, int place)
{
    return ((const IcebergField *)schema->fields->pdata[place])->id;
}

/* Of an old column, in the snapshot that is read. */
static int source_id(const Task *task, int origin)
{
    const Findings *findings = findings_of(task);
    int id = field_id(findings->metadata->schema, origin);
    return findings->uncut ? iceberg_uncut_field(findings->metadata, id) : id;
}

static bool is_converted(const Task *task, guint place)
{
    const Findings *findings = findings_of(task);
    int origin = origin_of(task, place);
    if (origin == NO_ORIGIN || is_key(task, origin))
        return false;
    DataType from = column_at(task->table, origin)->type;
    DataType to = column_at(findings->target, (int)place)->type;
    if (conversion_is_needless(from, to))
        return !datatype_equal(from, to) &&
               source_id(task, origin) != field_id(findings->metadata->schema, origin);
    return (!findings->metadata->current || conversion_is_known(from, to)) &&
           (findings->allows_any_type || conversion_is_compatible(from, to));
}

/* What a column of the target is read from. Its `column` is NULL if there is nothing. */
static Conversion conversion_of(const Task *task, guint place)
{
    const Findings *findings = findings_of(task);
    const IcebergMetadata *metadata = findings->metadata;
    const IcebergSchema *schema =
        findings->uncut ? iceberg_metadata_schema(metadata, findings->uncut->schema_id)
                        : metadata->schema;
    int origin = origin_of(task, place);
    Conversion conversion = {.to = column_at(findings->target, (int)place)->type,
                             .serde = declaration_serde(task->table)};
    int id = origin == NO_ORIGIN ? NO_ORIGIN : source_id(task, origin);
    for (int i = 0; i < (int)schema->fields->len; i++) {
        if (field_id(schema, i) != id)
            continue;
        conversion.column = column_at(findings->source, i)->name;
        conversion.from = column_at(findings->source, i)->type;
    }
    return conversion;
}

static bool changes_type(const Conversion *conversion)
{
    return conversion->column && !datatype_equal(conversion->from, conversion->to);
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

/* Sets Findings.source to the table as it is read. False if a column cannot be had from that. */
static bool choose_source(Task *task)
{
    Findings *findings = findings_of(task);
    g_clear_pointer(&findings->source, table_free);
    findings->source = table_copy(task->table);
    if (findings->uncut) {
        const IcebergSchema *schema =
            iceberg_metadata_schema(findings->metadata, findings->uncut->schema_id);
        GPtrArray *columns = schema ? iceberg_schema_to_columns(schema, NULL) : NULL;
        if (!columns)
            return false;
        g_ptr_array_unref(findings->source->columns);
        findings->source->columns = columns;
    }
    bool fits = true;
    for (guint i = 0; fits && i < findings->origins->len; i++) {
        Conversion conversion = conversion_of(task, i);
        fits = !changes_type(&conversion) || conversion_is_known(conversion.from, conversion.to);
    }
    return fits;
}

/* The executor is shown the schema that the commit will make, by way of the target. */
static bool plan_rewrite(Task *task, GError **error)
{
    Findings *findings = findings_of(task);
    if (findings->uncut && !choose_source(task))
        findings->uncut = NULL;
    g_autoptr(IcebergMetadata) next =
        iceberg_metadata_from_json(findings->metadata->document, error);
    if (!next || !edit(task, next, error))
        return false;
    if (!choose_source(task))
        return error_set(error, ERR_UNSUPPORTED,
                         "Changing a nested column together with one whose values are converted is "
                         "not supported");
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
    findings->uncut = iceberg_uncut_snapshot(findings->metadata);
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

static int64_t source_snapshot(const Task *task)
{
    const Findings *findings = findings_of(task);
    return (findings->uncut ? findings->uncut : findings->metadata->current)->id;
}

static void append_source(GString *sql, const Task *task)
{
    print_table_name(g_string_append(sql, " FROM "), task->table);
    if (findings_of(task)->uncut)
        g_string_append_printf(sql, " FOR SYSTEM_VERSION AS OF %" PRId64, source_snapshot(task));
}

static bool write_count(Task *task, GError **error G_GNUC_UNUSED)
{
    GString *sql = g_string_new("SELECT CAST(0");
    for (guint i = 0; i < findings_of(task)->origins->len; i++) {
        Conversion conversion = conversion_of(task, i);
        g_autofree char *loss = changes_type(&conversion) ? conversion_loss(&conversion) : NULL;
        if (loss)
            g_string_append_printf(sql, " + count(CASE WHEN %s THEN 1 END)", loss);
    }
    append_source(g_string_append(sql, " AS STRING), count(*)"), task);
    findings_of(task)->query = g_string_free(sql, FALSE);
    return true;
}

static void ask(Task *task, Errand *errand)
{
    errand->query = g_steal_pointer(&findings_of(task)->query);
    errand->is_own = true;
}

/* Hive's files keep such values, and ours do not once the snapshot expires. */
static bool note_loss(Task *task, GError **error)
{
    g_autofree char *count = batch_first_text(&task->fetched->columns[0]);
    if (g_str_equal(count, "0"))
        return true;
    if (!findings_of(task)->allows_any_type) {
        error_set(error, ERR_INVALID,
                  "Cannot change a column to a type that may not hold its values: %s would be cut, "
                  "rounded or NULL",
                  count);
        return error_hint(error, "To accept that, SET " TYPE_CHANGES_SETTING "=false.");
    }
    findings_of(task)->loss =
        g_strdup_printf("%s value(s) did not fit, and are cut, rounded or NULL. Until it "
                        "expires, FOR SYSTEM_VERSION AS OF %" PRId64 " reads the old ones",
                        count, source_snapshot(task));
    return true;
}

static bool write_conversion(Task *task, GError **error G_GNUC_UNUSED)
{
    GString *sql = g_string_new(NULL);
    for (guint i = 0; i < findings_of(task)->origins->len; i++) {
        Conversion conversion = conversion_of(task, i);
        g_autofree char *value = changes_type(&conversion) ? conversion_value(&conversion) : NULL;
        g_string_append(sql, i ? ", " : "SELECT ");
        if (value || !conversion.column)
            g_string_append(sql, value ? value : "NULL");
        else
            print_name(sql, conversion.column);
    }
    append_source(sql, task);
    findings_of(task)->query = g_string_free(sql, FALSE);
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
        {.on_thread = write_count},
        {.for_engine = ask},
        {.on_thread = note_loss},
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

static void note_uncut(Task *task)
{
    IcebergMetadata *metadata = task->commit->metadata;
    g_autoptr(json_t) fields = json_object();
    for (guint i = 0; i < findings_of(task)->origins->len; i++) {
        int id = field_id(metadata->schema, (int)i);
        int old = origin_of(task, i) == NO_ORIGIN ? id : source_id(task, origin_of(task, i));
        g_autofree char *key = g_strdup_printf("%d", id);
        if (old != id)
            json_object_set_new(fields, key, json_integer(old));
    }
    iceberg_note_uncut(metadata, source_snapshot(task), fields);
}

static bool take_files(Task *task, GError **error)
{
    if (!writing_apply(task, error))
        return false;
    task_notice(task, "The table's files were written anew, with the new types");
    if (findings_of(task)->loss) {
        task_notice(task, "%s", findings_of(task)->loss);
        note_uncut(task);
    }
    return true;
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
    return !findings_of(task)->rewrites || take_files(task, error);
}
