#include "table/iceberg/declared.h"

#include "base/error.h"

#define DECLARED_MEMBER "penstock-declared-types"
#define CONVERTED_MEMBER "penstock-converted-schema-id"
#define UNCUT_MEMBER "penstock-uncut"
#define ID_BYTES 12

json_t *iceberg_declarations(const IcebergMetadata *metadata)
{
    return json_object_get(metadata->document, DECLARED_MEMBER);
}

bool iceberg_is_declared(const IcebergMetadata *metadata)
{
    return json_is_object(iceberg_declarations(metadata));
}

const IcebergField *iceberg_key_column(const IcebergMetadata *metadata, guint index)
{
    const GPtrArray *fields = metadata->schema->fields;
    for (guint i = fields->len; i-- > 0;)
        if (((IcebergField *)fields->pdata[i])->id == metadata->spec->fields[index].source_id)
            return fields->pdata[i];
    return NULL;
}

bool iceberg_has_plain_keys(const IcebergMetadata *metadata)
{
    const IcebergSpec *spec = metadata->spec;
    bool has = spec->id == 0 && spec->count;
    for (guint i = 0; has && i < spec->count; i++)
        has =
            spec->fields[i].transform.kind == TRANSFORM_IDENTITY && iceberg_key_column(metadata, i);
    return has;
}

bool iceberg_has_hive_keys(const IcebergMetadata *metadata)
{
    return iceberg_is_declared(metadata) && iceberg_has_plain_keys(metadata);
}

static bool narrows(DataType type, const IcebergField *field)
{
    return field->type.kind == ICEBERG_INT
               ? type.kind == TYPE_TINYINT || type.kind == TYPE_SMALLINT
               : field->type.kind == ICEBERG_STRING && datatype_is_text(type) && type.precision;
}

static void view_fields(const GPtrArray *fields, const json_t *types)
{
    for (guint i = 0; i < fields->len; i++) {
        IcebergField *field = fields->pdata[i];
        char id[ID_BYTES];
        g_snprintf(id, sizeof id, "%d", field->id);
        const char *spelling = json_text_of(types, id);
        field->is_declared = spelling && datatype_parse(spelling, &field->declared, NULL) &&
                             narrows(field->declared, field);
        view_fields(field->children, types);
    }
}

void iceberg_view_declared(IcebergMetadata *metadata)
{
    for (guint i = 0; iceberg_is_declared(metadata) && i < metadata->schemas->len; i++)
        view_fields(((IcebergSchema *)metadata->schemas->pdata[i])->fields,
                    iceberg_declarations(metadata));
}

static bool was_written(const IcebergMetadata *metadata, const IcebergField *field)
{
    for (guint i = 0; i < metadata->snapshots->len; i++) {
        const IcebergSnapshot *snapshot = metadata->snapshots->pdata[i];
        const IcebergSchema *schema = iceberg_metadata_schema(metadata, snapshot->schema_id);
        if (!schema || iceberg_schema_field(schema, field->id))
            return true;
    }
    return false;
}

/* A CHAR is stored without the trailing spaces that other text may have. */
static bool holds_all(DataType type, DataType old)
{
    if (datatype_is_integer(type))
        return old.kind <= type.kind;
    return old.precision <= type.precision && (type.kind != TYPE_CHAR || old.kind == TYPE_CHAR);
}

json_t *iceberg_schema_members(const IcebergMetadata *metadata)
{
    static const char *const names[] = {
        "schemas",     "current-schema-id",     "last-column-id", "partition-specs",
        "sort-orders", "default-sort-order-id", DECLARED_MEMBER};
    json_t *members = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        json_object_set(members, names[i], json_object_get(metadata->document, names[i]));
    return members;
}

bool iceberg_take_schema(IcebergMetadata *metadata, const json_t *members, GError **error)
{
    if (!members)
        return true;
    json_object_update(metadata->document, (json_t *)members);
    return iceberg_metadata_refresh(metadata, error);
}

void iceberg_mark_converted(IcebergMetadata *metadata)
{
    json_object_set_new(metadata->document, CONVERTED_MEMBER, json_integer(metadata->schema->id));
}

bool iceberg_predates_conversion(const IcebergMetadata *metadata, int schema_id)
{
    const json_t *converted = json_object_get(metadata->document, CONVERTED_MEMBER);
    return converted && schema_id < json_integer_value(converted);
}

void iceberg_note_uncut(IcebergMetadata *metadata, int64_t snapshot_id, json_t *fields)
{
    json_object_set_new(
        metadata->document, UNCUT_MEMBER,
        json_pack("{sI sI sO}", "snapshot-id", (json_int_t)snapshot_id, "cut-snapshot-id",
                  (json_int_t)iceberg_metadata_current_id(metadata), "fields", fields));
}

const IcebergSnapshot *iceberg_uncut_snapshot(const IcebergMetadata *metadata)
{
    const json_t *uncut = json_object_get(metadata->document, UNCUT_MEMBER);
    return uncut && json_integer_of(uncut, "cut-snapshot-id") ==
                        iceberg_metadata_current_id(metadata)
               ? iceberg_metadata_snapshot(metadata, json_integer_of(uncut, "snapshot-id"))
               : NULL;
}

int iceberg_uncut_field(const IcebergMetadata *metadata, int id)
{
    char key[ID_BYTES];
    g_snprintf(key, sizeof key, "%d", id);
    const json_t *old = json_object_get(
        json_object_get(json_object_get(metadata->document, UNCUT_MEMBER), "fields"), key);
    return old ? (int)json_integer_value(old) : id;
}

bool iceberg_has_narrowed(const IcebergMetadata *metadata, int schema_id, const json_t *before)
{
    const IcebergSchema *schema = iceberg_metadata_schema(metadata, schema_id);
    const char *id = NULL;
    json_t *spelling = NULL;
    json_object_foreach (iceberg_declarations(metadata), id, spelling) {
        const IcebergField *field =
            schema ? iceberg_schema_field(schema, (int)g_ascii_strtoll(id, NULL, 10)) : NULL;
        const char *old_spelling = json_text_of(before, id);
        DataType old;
        if (field && field->is_declared &&
            !(old_spelling && datatype_parse(old_spelling, &old, NULL) &&
              holds_all(field->declared, old)))
            return true;
    }
    return iceberg_predates_conversion(metadata, schema_id);
}

static bool refuse_narrowing(const IcebergMetadata *metadata, const IcebergField *field,
                             const char *to, GError **error)
{
    g_autofree char *name = iceberg_schema_path(metadata->schema, field->id);
    g_autofree char *from = iceberg_field_hive_type(field);
    error_set(error, ERR_INVALID, "Cannot change %s from %s to %s, which may not hold its values",
              name, from, to);
    return error_hint(error, "CREATE TABLE ... AS SELECT with a CAST makes a copy of that type.");
}

static bool declare_field(IcebergMetadata *metadata, const IcebergField *field, DataType type,
                          GError **error)
{
    char id[ID_BYTES];
    g_snprintf(id, sizeof id, "%d", field->id);
    if (narrows(type, field)) {
        g_autofree char *spelling = datatype_format(type);
        bool widens = field->is_declared && holds_all(type, field->declared);
        if (!widens && was_written(metadata, field))
            return refuse_narrowing(metadata, field, spelling, error);
        json_object_set_new(iceberg_declarations(metadata), id, json_string(spelling));
        return true;
    }
    json_object_del(iceberg_declarations(metadata), id);
    g_autoptr(GPtrArray) members = datatype_members(type);
    for (guint i = 0; i < members->len; i++)
        if (!declare_field(metadata, field->children->pdata[i], ((Column *)members->pdata[i])->type,
                           error))
            return false;
    return true;
}

bool iceberg_declare(IcebergMetadata *metadata, const GPtrArray *columns, GError **error)
{
    if (!iceberg_is_declared(metadata))
        json_object_set_new(metadata->document, DECLARED_MEMBER, json_object());
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = columns->pdata[i];
        int place = iceberg_schema_find(metadata->schema, column->name);
        if (!declare_field(metadata, metadata->schema->fields->pdata[place], column->type, error))
            return false;
    }
    return iceberg_metadata_refresh(metadata, error);
}
