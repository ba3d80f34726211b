#include "table/iceberg/spec.h"

#include "base/error.h"

static bool find_source_type(const GPtrArray *schemas, int id, IcebergType *type)
{
    bool found = false;
    for (guint i = 0; i < schemas->len; i++) {
        const IcebergField *source = iceberg_schema_field(schemas->pdata[i], id);
        if (source && (!found || iceberg_type_widens(*type, source->type)))
            *type = source->type;
        found = found || source;
    }
    return found;
}

static bool read_field(IcebergPartitionField *field, const json_t *object, const GPtrArray *schemas,
                       GError **error)
{
    const char *name;
    const char *transform;
    if (json_array_size(json_object_get(object, "source-ids")) > 1)
        return error_set(error, ERR_UNSUPPORTED,
                         "Partition transforms of several columns are not supported");
    if (json_unpack((json_t *)object, "{ss ss si s?i}", "name", &name, "transform", &transform,
                    "source-id", &field->source_id, "field-id", &field->id) != 0)
        return error_set(error, ERR_DATA, "A partition field lacks its name, transform or source");
    field->name = g_strdup(name);
    if (!iceberg_transform_parse(transform, &field->transform, error))
        return false;
    if (!find_source_type(schemas, field->source_id, &field->source_type)) {
        if (field->transform.kind != TRANSFORM_VOID)
            return error_set(error, ERR_DATA, "No schema has the source of the partition field %s",
                             name);
        field->source_type = (IcebergType){.kind = ICEBERG_INT};
    }
    field->type = iceberg_transform_result(field->transform, field->source_type);
    return iceberg_transform_accepts(field->transform, field->source_type) ||
           error_set(error, ERR_DATA, "The transform %s does not fit the partition field %s",
                     transform, name);
}

IcebergSpec *iceberg_spec_from_json(const json_t *object, const GPtrArray *schemas, GError **error)
{
    const json_t *list = json_object_get(object, "fields");
    if (!json_is_array(list)) {
        error_set(error, ERR_DATA, "A partition spec has no list of fields");
        return NULL;
    }
    g_autoptr(IcebergSpec) spec = g_new(IcebergSpec, 1);
    spec->id = (int)json_integer_of(object, "spec-id");
    spec->count = (guint)json_array_size(list);
    spec->fields = g_new0(IcebergPartitionField, spec->count);
    for (guint i = 0; i < spec->count; i++) {
        /* Version 1 may leave the ids out. */
        spec->fields[i].id = ICEBERG_FIRST_PARTITION_ID + (int)i;
        if (!read_field(&spec->fields[i], json_array_get(list, i), schemas, error))
            return NULL;
    }
    return g_steal_pointer(&spec);
}

json_t *iceberg_spec_to_json(const IcebergSpec *spec)
{
    json_t *list = json_array();
    for (guint i = 0; i < spec->count; i++) {
        const IcebergPartitionField *field = &spec->fields[i];
        g_autofree char *transform = iceberg_transform_format(field->transform);
        json_array_append_new(list, json_pack("{ss ss si si}", "name", field->name, "transform",
                                              transform, "source-id", field->source_id, "field-id",
                                              field->id));
    }
    return json_pack("{si so}", "spec-id", spec->id, "fields", list);
}

void iceberg_spec_free(IcebergSpec *spec)
{
    if (!spec)
        return;
    for (guint i = 0; i < spec->count; i++)
        g_free(spec->fields[i].name);
    g_free(spec->fields);
    g_free(spec);
}

bool iceberg_spec_is_partitioned(const IcebergSpec *spec)
{
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].transform.kind != TRANSFORM_VOID)
            return true;
    return false;
}

char *iceberg_spec_describe(const IcebergSpec *spec, const Bytes *partition)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < spec->count; i++) {
        const IcebergPartitionField *field = &spec->fields[i];
        IcebergValue value;
        g_autofree char *text =
            iceberg_value_decode(field->type, partition[i], &value)
                ? iceberg_transform_describe(field->transform, field->source_type, value)
                : g_strdup("null");
        g_string_append_printf(out, "%s%s=%s", i ? "/" : "", field->name, text);
        if (field->type.kind == ICEBERG_TIMESTAMPTZ && partition[i].data)
            g_string_append(out, "+00:00");
    }
    return g_string_free(out, FALSE);
}
