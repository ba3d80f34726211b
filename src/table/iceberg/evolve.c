#include "table/iceberg/evolve.h"

#include <string.h>

#include "base/error.h"
#include "table/iceberg/names.h"

/* A copy of the current schema, on its way to being the next. */
typedef struct {
    IcebergMetadata *metadata;
    IcebergSchema *schema;
    int last_id;
} Draft;

static void draft_clear(Draft *draft)
{
    iceberg_schema_free(draft->schema);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static Draft draft_of(IcebergMetadata *metadata)
{
    g_autoptr(json_t) current = iceberg_schema_to_json(metadata->schema);
    return (Draft){metadata, iceberg_schema_from_json(current, NULL),
                   (int)json_integer_of(metadata->document, "last-column-id")};
}

/* Java's library cannot load a table of which any spec has lost a source. */
static bool check_sources(const Draft *draft, const IcebergSpec *spec, GError **error)
{
    const IcebergMetadata *metadata = draft->metadata;
    for (guint i = 0; i < spec->count; i++) {
        int id = spec->fields[i].source_id;
        g_autofree char *name = iceberg_schema_path(metadata->schema, id);
        if (!name || iceberg_schema_field(draft->schema, id))
            continue;
        if (spec == metadata->spec)
            return error_set(error, ERR_INVALID,
                             "Cannot drop the column %s: the partition spec uses it", name);
        error_set(error, ERR_INVALID,
                  "Cannot drop the column %s: snapshots still have files partitioned by it", name);
        return error_hint(error, "OPTIMIZE the table and expire its older snapshots first.");
    }
    return true;
}

static bool check_draft(const Draft *draft, GError **error)
{
    const IcebergMetadata *metadata = draft->metadata;
    if (draft->schema->fields->len == 0)
        return error_set(error, ERR_INVALID, "A table needs at least one column");
    for (guint i = 0; i < metadata->specs->len; i++)
        if (!check_sources(draft, metadata->specs->pdata[i], error))
            return false;
    for (size_t i = 0; i < json_array_size(draft->schema->identifier_ids); i++) {
        int id = (int)json_integer_value(json_array_get(draft->schema->identifier_ids, i));
        g_autofree char *name = iceberg_schema_path(metadata->schema, id);
        if (name && !iceberg_schema_field(draft->schema, id))
            return error_set(error, ERR_INVALID,
                             "Cannot drop the column %s: it is an identifier field", name);
    }
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(draft->schema, error);
    return columns != NULL;
}

static bool has_sources(const IcebergSchema *schema, const json_t *order)
{
    const json_t *fields = json_object_get(order, "fields");
    for (size_t i = 0; i < json_array_size(fields); i++)
        if (!iceberg_schema_field(schema,
                                  (int)json_integer_of(json_array_get(fields, i), "source-id")))
            return false;
    return true;
}

/* Another engine's sort order goes when a column in it does. */
static void drop_broken_orders(const Draft *draft)
{
    json_t *document = draft->metadata->document;
    json_t *orders = json_object_get(document, "sort-orders");
    bool has_unsorted = false;
    for (size_t i = json_array_size(orders); i-- > 0;) {
        int64_t id = json_integer_of(json_array_get(orders, i), "order-id");
        has_unsorted = has_unsorted || id == 0;
        if (has_sources(draft->schema, json_array_get(orders, i)))
            continue;
        if (id == json_integer_of(document, "default-sort-order-id"))
            json_object_set_new(document, "default-sort-order-id", json_integer(0));
        json_array_remove(orders, i);
    }
    if (!has_unsorted)
        json_array_append_new(orders, json_pack("{si s[]}", "order-id", 0, "fields"));
}

/* An identity field follows its column's name, and no other may share a column's. */
static void rename_partition_field(const Draft *draft, IcebergPartitionField *field)
{
    g_autofree char *old_source = iceberg_schema_path(draft->metadata->schema, field->source_id);
    char *name = NULL;
    if (field->transform.kind == TRANSFORM_IDENTITY && g_strcmp0(old_source, field->name) == 0) {
        name = iceberg_schema_path(draft->schema, field->source_id);
    } else {
        int place = iceberg_schema_find(draft->schema, field->name);
        const IcebergField *namesake = place < 0 ? NULL : draft->schema->fields->pdata[place];
        if (namesake && namesake->id != field->source_id)
            name = g_strdup_printf("%s_%d", field->name, field->id);
    }
    if (name) {
        g_free(field->name);
        field->name = name;
    }
}

static void rename_partition_fields(const Draft *draft)
{
    json_t *list = json_object_get(draft->metadata->document, "partition-specs");
    for (guint i = 0; i < draft->metadata->specs->len; i++) {
        IcebergSpec *spec = draft->metadata->specs->pdata[i];
        for (guint j = 0; j < spec->count; j++)
            rename_partition_field(draft, &spec->fields[j]);
        json_array_set_new(list, i, iceberg_spec_to_json(spec));
    }
}

static bool install(Draft *draft, GError **error)
{
    IcebergMetadata *metadata = draft->metadata;
    g_autoptr(json_t) before = iceberg_schema_to_json(metadata->schema);
    g_autoptr(json_t) after = iceberg_schema_to_json(draft->schema);
    if (json_equal(before, after))
        return true;
    if (!check_draft(draft, error))
        return false;
    drop_broken_orders(draft);
    rename_partition_fields(draft);
    iceberg_names_follow(metadata, draft->schema);
    json_int_t id = 0;
    for (guint i = 0; i < metadata->schemas->len; i++)
        id = MAX(id, ((const IcebergSchema *)metadata->schemas->pdata[i])->id + 1LL);
    json_object_set_new(after, "schema-id", json_integer(id));
    json_array_append(json_object_get(metadata->document, "schemas"), after);
    json_object_set_new(metadata->document, "current-schema-id", json_integer(id));
    json_object_set_new(metadata->document, "last-column-id", json_integer(draft->last_id));
    return iceberg_metadata_refresh(metadata, error);
}

static bool add_field(Draft *draft, GPtrArray *fields, const Column *column, GError **error)
{
    IcebergField *field = iceberg_field_from_column(column, &draft->last_id, error);
    if (field)
        g_ptr_array_add(fields, field);
    return field != NULL;
}

static bool retype(Draft *draft, IcebergField *field, DataType type, GError **error);

/* Makes *fields match `columns`, keeping the fields whose names stay. */
static bool match_fields(Draft *draft, GPtrArray **fields, const GPtrArray *columns, GError **error)
{
    g_autoptr(GPtrArray) old = *fields;
    *fields = iceberg_fields_new();
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        int place = iceberg_fields_find(old, column->name);
        if (place < 0) {
            if (!add_field(draft, *fields, column, error))
                return false;
            continue;
        }
        IcebergField *field = g_ptr_array_steal_index(old, (guint)place);
        g_ptr_array_add(*fields, field);
        if (column->comment) {
            g_free(field->doc);
            field->doc = g_strdup(column->comment);
        }
        if (!retype(draft, field, column->type, error))
            return false;
    }
    return true;
}

static bool refuse_type(const Draft *draft, const IcebergField *field, DataType type,
                        GError **error)
{
    g_autofree char *name = iceberg_schema_path(draft->metadata->schema, field->id);
    g_autofree char *from =
        iceberg_field_hive_type(iceberg_schema_field(draft->metadata->schema, field->id));
    g_autofree char *to = datatype_format(type);
    error_set(error, ERR_INVALID, "Cannot change %s from %s to %s", name, from, to);
    return error_hint(
        error, "A type can only widen: an integer to a larger one, FLOAT to DOUBLE, or a DECIMAL "
               "to more digits at the same scale. A map's key cannot change.");
}

/* A uuid shows as STRING, for one, and naming that type must leave it a uuid. */
static bool shows_alike(const IcebergField *a, const IcebergField *b)
{
    g_autofree char *type_of_a = iceberg_field_hive_type(a);
    g_autofree char *type_of_b = iceberg_field_hive_type(b);
    return strcmp(type_of_a, type_of_b) == 0;
}

static bool retype(Draft *draft, IcebergField *field, DataType type, GError **error)
{
    int unused_id = 0;
    g_autoptr(IcebergField) wanted =
        iceberg_field_from_column(&(Column){.name = field->name, .type = type}, &unused_id, error);
    if (!wanted)
        return false;
    if (shows_alike(field, wanted))
        return true;
    if (!iceberg_type_widens(field->type, wanted->type) ||
        (type.kind == TYPE_MAP &&
         !shows_alike(field->children->pdata[0], wanted->children->pdata[0])))
        return refuse_type(draft, field, type, error);
    field->type = wanted->type;
    g_autoptr(GPtrArray) members = datatype_members(type);
    if (type.kind == TYPE_STRUCT)
        return match_fields(draft, &field->children, members, error);
    for (guint i = 0; i < members->len; i++)
        if (!retype(draft, field->children->pdata[i], ((Column *)members->pdata[i])->type, error))
            return false;
    return true;
}

static int find_column(const IcebergSchema *schema, const char *name, GError **error)
{
    int place = iceberg_schema_find(schema, name);
    if (place < 0)
        error_set(error, ERR_NOT_FOUND, "The table has no column %s", name);
    return place;
}

bool iceberg_add_columns(IcebergMetadata *metadata, const GPtrArray *columns, GError **error)
{
    g_auto(Draft) draft = draft_of(metadata);
    for (guint i = 0; i < columns->len; i++)
        if (!add_field(&draft, draft.schema->fields, columns->pdata[i], error))
            return false;
    return install(&draft, error);
}

bool iceberg_replace_columns(IcebergMetadata *metadata, const GPtrArray *columns, GError **error)
{
    g_auto(Draft) draft = draft_of(metadata);
    return match_fields(&draft, &draft.schema->fields, columns, error) && install(&draft, error);
}

bool iceberg_change_column(IcebergMetadata *metadata, const char *name, const Column *column,
                           bool first, const char *after, GError **error)
{
    g_auto(Draft) draft = draft_of(metadata);
    GPtrArray *fields = draft.schema->fields;
    int from = find_column(draft.schema, name, error);
    if (from < 0)
        return false;
    int to = first ? 0 : from;
    if (after) {
        int anchor = find_column(draft.schema, after, error);
        if (anchor < 0)
            return false;
        to = anchor + (anchor < from);
    }
    IcebergField *field = g_ptr_array_steal_index(fields, (guint)from);
    g_ptr_array_insert(fields, to, field);
    if (iceberg_schema_find(metadata->schema, column->name) != from) {
        g_free(field->name);
        field->name = g_strdup(column->name);
    }
    if (column->comment) {
        g_free(field->doc);
        field->doc = g_strdup(column->comment);
    }
    return retype(&draft, field, column->type, error) && install(&draft, error);
}

bool iceberg_reshape_columns(IcebergMetadata *metadata, const GPtrArray *columns, const int *kept,
                             GError **error)
{
    g_auto(Draft) draft = draft_of(metadata);
    g_autoptr(GPtrArray) old = draft.schema->fields;
    draft.schema->fields = iceberg_fields_new();
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        if (kept[i] < 0) {
            if (!add_field(&draft, draft.schema->fields, column, error))
                return false;
            continue;
        }
        IcebergField *field = g_steal_pointer(&old->pdata[kept[i]]);
        g_ptr_array_add(draft.schema->fields, field);
        g_free(field->name);
        field->name = g_strdup(column->name);
        g_free(field->doc);
        field->doc = g_strdup(column->comment);
        if (!retype(&draft, field, column->type, error))
            return false;
    }
    return install(&draft, error);
}

bool iceberg_drop_column(IcebergMetadata *metadata, const char *name, GError **error)
{
    g_auto(Draft) draft = draft_of(metadata);
    int place = find_column(draft.schema, name, error);
    if (place < 0)
        return false;
    g_ptr_array_remove_index(draft.schema->fields, (guint)place);
    return install(&draft, error);
}
