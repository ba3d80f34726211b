#include "table/iceberg/partitions.h"

#include "base/error.h"
#include "base/pace.h"
#include "table/iceberg/declared.h"
#include "table/partition.h"

#define KEPT_MEMBER "penstock-partitions"

/* The place of the field that holds a column's own values, or -1. */
static int find_identity(const IcebergMetadata *metadata, const IcebergSpec *spec, const char *name)
{
    int place = iceberg_schema_find(metadata->schema, name);
    const IcebergField *column = place < 0 ? NULL : metadata->schema->fields->pdata[place];
    for (guint i = 0; column && i < spec->count; i++)
        if (spec->fields[i].source_id == column->id &&
            spec->fields[i].transform.kind == TRANSFORM_IDENTITY)
            return (int)i;
    return -1;
}

/* As an INSERT stores the value that PARTITION gives a CHAR or a VARCHAR. */
static char *stored_text(const IcebergField *column, const char *value)
{
    if (!column->is_declared || !datatype_is_text(column->declared))
        return g_strdup(value);
    glong length = MIN(g_utf8_strlen(value, -1), column->declared.precision);
    while (column->declared.kind == TYPE_CHAR && length &&
           *g_utf8_offset_to_pointer(value, length - 1) == ' ')
        length--;
    return g_utf8_substring(value, 0, length);
}

static char *spell(const IcebergPartitionField *field, Bytes bytes)
{
    IcebergValue value;
    if (!iceberg_value_decode(field->type, bytes, &value))
        return g_strdup(DEFAULT_PARTITION);
    g_autofree char *text = iceberg_value_format(field->type, value);
    Column decimal = {.name = field->name,
                      .type = {TYPE_DECIMAL, field->type.precision, field->type.scale, NULL}};
    char *trimmed =
        field->type.kind == ICEBERG_DECIMAL ? partition_value(&decimal, text, NULL) : NULL;
    return trimmed ? trimmed : g_steal_pointer(&text);
}

char *iceberg_partition_name(const IcebergMetadata *metadata, const IcebergFile *file)
{
    pace_point();
    const IcebergSpec *spec = iceberg_metadata_spec(metadata, file->spec_id);
    const Bytes *values = (const void *)file->partition->data;
    if (spec != metadata->spec || !iceberg_has_hive_keys(metadata))
        return iceberg_spec_describe(spec, values);
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < spec->count; i++) {
        g_autofree char *value = spell(&spec->fields[i], values[i]);
        partition_name_append(name, &(Column){.name = spec->fields[i].name}, value);
    }
    return g_string_free(name, FALSE);
}

/* A value that a user gave for a partition field. Its text is NULL for NULL. */
typedef struct {
    char *text;
    IcebergBuffer buffer;
    IcebergValue value;
} Given;

static void given_clear(Given *given)
{
    g_free(given->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Given, given_clear)

static bool given_read(Given *given, const IcebergMetadata *metadata, const Zone *zone,
                       const IcebergPartitionField *field, const char *text, GError **error)
{
    if (!text || g_str_equal(text, DEFAULT_PARTITION))
        return true;
    given->text = stored_text(iceberg_schema_field(metadata->schema, field->source_id), text);
    return iceberg_value_parse_in(zone, field->type, given->text, &given->buffer, &given->value) ||
           error_set(error, ERR_INVALID, "'%s' is not a value of the partition column %s", text,
                     field->name);
}

/* A TINYINT or a SMALLINT is stored as an int, which holds more. */
static bool check_declared(const IcebergField *column, const Given *given, GError **error)
{
    if (!given->text || !column->is_declared || !datatype_is_integer(column->declared))
        return true;
    g_autofree char *value = partition_value(
        &(Column){.name = column->name, .type = column->declared}, given->text, error);
    return value != NULL;
}

static IcebergFile *stand_in(const IcebergMetadata *metadata, const Zone *zone,
                             const char *const *values, GError **error)
{
    const IcebergSpec *spec = metadata->spec;
    g_autoptr(IcebergFile) file = iceberg_file_new(ICEBERG_DATA, NULL, spec->id);
    for (guint i = 0; i < spec->count; i++) {
        g_auto(Given) given = {0};
        if (!given_read(&given, metadata, zone, &spec->fields[i], values[i], error) ||
            !check_declared(iceberg_schema_field(metadata->schema, spec->fields[i].source_id),
                            &given, error))
            return NULL;
        iceberg_file_add_partition(file, spec->fields[i].type, given.text ? &given.value : NULL);
    }
    return g_steal_pointer(&file);
}

static bool refuse_key(const char *name, bool in_older_files, GError **error)
{
    return error_set(error, ERR_INVALID, "%s partitioned by the values of %s; use DELETE",
                     in_older_files ? "Older files of the table are not" : "The table is not",
                     name);
}

IcebergFile *iceberg_partition_named(const IcebergMetadata *metadata, const Zone *zone,
                                     const PartitionSpec *clause, GError **error)
{
    const IcebergSpec *spec = metadata->spec;
    if (!iceberg_has_plain_keys(metadata)) {
        error_set(error, ERR_UNSUPPORTED,
                  "This is supported only on a table that is partitioned by columns' values alone, "
                  "and has always been");
        return NULL;
    }
    g_autofree const char **values = g_new0(const char *, spec->count);
    guint given = 0;
    for (guint i = 0; i < clause->terms->len; i++) {
        const SpecTerm *term = &g_array_index(clause->terms, SpecTerm, i);
        int place = find_identity(metadata, spec, term->column);
        if (place < 0) {
            error_set(error, ERR_INVALID, "%s is not a partition key of the table", term->column);
            return NULL;
        }
        given += term->test == TEST_EQUAL && !values[place];
        values[place] = term->value ? term->value : DEFAULT_PARTITION;
    }
    if (given == spec->count && given == clause->terms->len)
        return stand_in(metadata, zone, values, error);
    error_set(error, ERR_INVALID, "PARTITION must give one value to each partition key");
    return NULL;
}

/* Clears *matches if the file is of another partition. With no file, it only checks the term. */
static bool test_term(const IcebergMetadata *metadata, const Zone *zone, const SpecTerm *term,
                      const IcebergFile *file, bool *matches, GError **error)
{
    const IcebergSpec *spec =
        file ? iceberg_metadata_spec(metadata, file->spec_id) : metadata->spec;
    int place = find_identity(metadata, spec, term->column);
    if (place < 0)
        return refuse_key(term->column, file != NULL, error);
    g_auto(Given) wanted = {0};
    if (!given_read(&wanted, metadata, zone, &spec->fields[place], term->value, error))
        return false;
    if (!file || term->test == TEST_ANY)
        return true;
    IcebergType type = spec->fields[place].type;
    IcebergValue value;
    bool wants_null = !wanted.text;
    bool is_null =
        !iceberg_value_decode(type, g_array_index(file->partition, Bytes, place), &value);
    unsigned outcome = is_null == wants_null ? TEST_EQUAL : TEST_LESS | TEST_GREATER;
    if (is_null || wants_null) {
        *matches &= (term->test & outcome) == outcome && (!is_null || wants_null);
        return true;
    }
    int order = iceberg_value_compare(type, value, wanted.value);
    outcome = order < 0 ? TEST_LESS : order > 0 ? TEST_GREATER : TEST_EQUAL;
    *matches &= (term->test & outcome) != 0;
    return true;
}

/* Sets `used[i]` for each clause that the file matches, and *matches if there is one. */
static bool test_file(const IcebergMetadata *metadata, const Zone *zone, const GPtrArray *clauses,
                      const IcebergFile *file, bool *used, bool *matches, GError **error)
{
    *matches = !clauses->len;
    for (guint i = 0; i < clauses->len; i++) {
        pace_point();
        const GArray *terms = ((const PartitionSpec *)clauses->pdata[i])->terms;
        bool passes = true;
        for (guint j = 0; j < terms->len; j++)
            if (!test_term(metadata, zone, &g_array_index(terms, SpecTerm, j), file, &passes,
                           error))
                return false;
        used[i] |= passes && file;
        *matches |= passes;
    }
    return true;
}

static GPtrArray *stand_ins(const IcebergMetadata *metadata)
{
    GPtrArray *files = iceberg_files_new();
    const json_t *kept = json_object_get(metadata->document, KEPT_MEMBER);
    for (size_t i = 0; iceberg_has_hive_keys(metadata) && i < json_array_size(kept); i++) {
        pace_point();
        const char *name = json_string_value(json_array_get(kept, i));
        g_auto(GStrv) values = partition_name_values(name ? name : "");
        IcebergFile *file = g_strv_length(values) == metadata->spec->count
                                ? stand_in(metadata, zone_utc(), (const char *const *)values, NULL)
                                : NULL;
        if (file)
            g_ptr_array_add(files, file);
    }
    return files;
}

GPtrArray *iceberg_partitions_find(const IcebergMetadata *metadata, const Storage *storage,
                                   const Zone *zone, const GPtrArray *clauses, bool *unmatched,
                                   GError **error)
{
    g_autofree bool *used = g_new0(bool, clauses->len);
    bool matches = false;
    g_autoptr(GPtrArray) files =
        test_file(metadata, zone, clauses, NULL, used, &matches, error)
            ? iceberg_snapshot_files(metadata, metadata->current, storage, error)
            : NULL;
    if (!files)
        return NULL;
    g_ptr_array_extend_and_steal(files, stand_ins(metadata));
    for (guint i = files->len; i-- > 0;) {
        if (!test_file(metadata, zone, clauses, files->pdata[i], used, &matches, error))
            return NULL;
        if (!matches)
            g_ptr_array_remove_index_fast(files, i);
    }
    for (guint i = 0; unmatched && i < clauses->len; i++)
        *unmatched |= !used[i];
    return g_steal_pointer(&files);
}

json_t *iceberg_partitions_names(const IcebergMetadata *metadata, const GPtrArray *files)
{
    json_t *names = json_object();
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = iceberg_partition_name(metadata, files->pdata[i]);
        json_object_set_new(names, name, json_true());
    }
    return names;
}

json_t *iceberg_partitions_paths(const GPtrArray *files)
{
    json_t *paths = json_array();
    for (guint i = 0; i < files->len; i++)
        if (((const IcebergFile *)files->pdata[i])->path)
            json_array_append_new(paths, json_string(((const IcebergFile *)files->pdata[i])->path));
    return paths;
}

/* The names of BINARY values do not read back. */
static bool keeps_partitions(const IcebergMetadata *metadata)
{
    bool keeps = iceberg_has_hive_keys(metadata);
    for (guint i = 0; keeps && i < metadata->spec->count; i++)
        keeps = metadata->spec->fields[i].type.kind != ICEBERG_BINARY;
    return keeps;
}

static void change_kept(IcebergMetadata *metadata, const GPtrArray *files, bool keeps)
{
    if (!keeps_partitions(metadata))
        return;
    g_autoptr(GPtrArray) old = stand_ins(metadata);
    g_autoptr(json_t) names = iceberg_partitions_names(metadata, old);
    g_autoptr(json_t) changed = iceberg_partitions_names(metadata, files);
    if (keeps)
        json_object_update(names, changed);
    json_t *kept = json_array();
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        if (keeps || !json_object_get(changed, json_object_iter_key(at)))
            json_array_append_new(kept, json_string(json_object_iter_key(at)));
    json_object_set_new(metadata->document, KEPT_MEMBER, kept);
}

void iceberg_partitions_keep(IcebergMetadata *metadata, const GPtrArray *files)
{
    change_kept(metadata, files, true);
}

void iceberg_partitions_forget(IcebergMetadata *metadata, const GPtrArray *files)
{
    change_kept(metadata, files, false);
}

void iceberg_partitions_keep_named(IcebergMetadata *metadata, const Zone *zone,
                                   const json_t *values)
{
    const IcebergSpec *spec = metadata->spec;
    if (!keeps_partitions(metadata) || json_object_size(values) != spec->count)
        return;
    g_autofree const char **texts = g_new(const char *, spec->count);
    for (guint i = 0; i < spec->count; i++)
        texts[i] = json_text_of(values, spec->fields[i].name);
    g_autoptr(GPtrArray) files = iceberg_files_new();
    IcebergFile *file = stand_in(metadata, zone, texts, NULL);
    if (file)
        g_ptr_array_add(files, file);
    iceberg_partitions_keep(metadata, files);
}
