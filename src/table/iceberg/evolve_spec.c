#include "table/iceberg/evolve.h"

#include <string.h>

#include "base/error.h"
#include "table/iceberg/manifest.h"

/* Iceberg records no highest spec id, and that of a forgotten spec must not be given again. */
#define NEXT_SPEC_ID "penstock-next-spec-id"

static const IcebergPartitionField *find_same(const IcebergSpec *spec,
                                              const IcebergPartitionField *wanted)
{
    for (guint i = 0; i < spec->count; i++) {
        const IcebergPartitionField *field = &spec->fields[i];
        if (field->source_id == wanted->source_id &&
            field->transform.kind == wanted->transform.kind &&
            field->transform.parameter == wanted->transform.parameter)
            return field;
    }
    return NULL;
}

static bool has_name(const IcebergSpec *spec, const char *name)
{
    for (guint i = 0; i < spec->count; i++)
        if (g_ascii_strcasecmp(spec->fields[i].name, name) == 0)
            return true;
    return false;
}

/* Appends a copy, and takes `name` for it. */
static void append(IcebergSpec *spec, IcebergPartitionField field, char *name)
{
    field.name = name;
    spec->fields = g_renew(IcebergPartitionField, spec->fields, spec->count + 1);
    spec->fields[spec->count++] = field;
}

static char *choose_name(const IcebergMetadata *metadata, const IcebergSpec *spec,
                         const IcebergPartitionField *field)
{
    g_autofree char *source = iceberg_schema_path(metadata->schema, field->source_id);
    TransformKind kind = field->transform.kind;
    if (kind == TRANSFORM_IDENTITY && !has_name(spec, source))
        return g_steal_pointer(&source);
    const char *suffix = kind == TRANSFORM_TRUNCATE ? "trunc"
                         : kind == TRANSFORM_VOID   ? "null"
                                                    : iceberg_transform_name(field->transform);
    g_autofree char *name = g_strdup_printf("%s_%s", source, suffix);
    bool is_taken = has_name(spec, name) || iceberg_schema_find(metadata->schema, name) >= 0;
    for (guint i = 0; i < metadata->specs->len; i++)
        is_taken = is_taken || has_name(metadata->specs->pdata[i], name);
    return is_taken ? g_strdup_printf("%s_%d", name, field->id) : g_steal_pointer(&name);
}

/* The fields have neither ids nor names yet. */
static bool resolve_term(const IcebergSchema *schema, IcebergTerm term, IcebergSpec *wanted,
                         GError **error)
{
    int place = iceberg_schema_find(schema, term.column);
    if (place < 0)
        return error_set(error, ERR_NOT_FOUND, "The table has no column %s to partition by",
                         term.column);
    const IcebergField *source = schema->fields->pdata[place];
    const char *transform = iceberg_transform_name(term.transform);
    if (!iceberg_transform_accepts(term.transform, source->type)) {
        g_autofree char *type = iceberg_field_hive_type(source);
        return error_set(error, ERR_INVALID, "Cannot partition by %s of %s, whose type is %s",
                         transform, term.column, type);
    }
    IcebergPartitionField field = {.source_id = source->id, .transform = term.transform};
    if (find_same(wanted, &field))
        return error_set(error, ERR_INVALID, "The partition spec has %s of %s twice", transform,
                         term.column);
    append(wanted, field, NULL);
    return true;
}

/* Version 1 knows a field by its place, so one that goes stays behind as void. */
static void carry_over(const IcebergSpec *current, const IcebergSpec *wanted, IcebergSpec *next)
{
    for (guint i = 0; i < current->count; i++) {
        IcebergPartitionField field = current->fields[i];
        char *name = g_strdup(field.name);
        if (field.transform.kind != TRANSFORM_VOID && !find_same(wanted, &field)) {
            field.transform = (IcebergTransform){.kind = TRANSFORM_VOID};
            g_free(name);
            name = g_strdup_printf("%s_%d", field.name, field.id);
        }
        append(next, field, name);
    }
}

/* In version 2, a field that an earlier spec had comes back with its id. */
static const IcebergPartitionField *find_earlier(const IcebergMetadata *metadata,
                                                 const IcebergPartitionField *field)
{
    const IcebergPartitionField *earlier = find_same(metadata->spec, field);
    for (guint i = 0; !earlier && i < metadata->specs->len; i++)
        earlier = find_same(metadata->specs->pdata[i], field);
    return metadata->format_version == 1 ? NULL : earlier;
}

static IcebergSpec *build_spec(const IcebergMetadata *metadata, const IcebergSpec *wanted)
{
    IcebergSpec *next = g_new0(IcebergSpec, 1);
    if (metadata->format_version == 1)
        carry_over(metadata->spec, wanted, next);
    int64_t last_id = json_integer_of(metadata->document, "last-partition-id");
    for (guint i = 0; i < wanted->count; i++) {
        IcebergPartitionField field = wanted->fields[i];
        if (find_same(next, &field))
            continue;
        const IcebergPartitionField *earlier = find_earlier(metadata, &field);
        field.id = earlier ? earlier->id : (int)++last_id;
        bool keeps_name = earlier && !has_name(next, earlier->name);
        append(next, field,
               keeps_name ? g_strdup(earlier->name) : choose_name(metadata, next, &field));
    }
    return next;
}

/* Gives the spec the id of an equal one, or adds it under a new id. */
static void enter_spec(IcebergMetadata *metadata, IcebergSpec *spec)
{
    json_t *list = json_object_get(metadata->document, "partition-specs");
    /* A table that was never saved has no use for the spec that it started with. */
    if (!metadata->path && metadata->snapshots->len == 0)
        json_array_clear(list);
    int64_t free_id = json_integer_of(metadata->document, NEXT_SPEC_ID);
    for (size_t i = 0; i < json_array_size(list); i++) {
        spec->id = (int)json_integer_of(json_array_get(list, i), "spec-id");
        free_id = MAX(free_id, spec->id + 1LL);
        g_autoptr(json_t) object = iceberg_spec_to_json(spec);
        if (json_equal(object, json_array_get(list, i)))
            return;
    }
    spec->id = (int)free_id;
    json_array_append_new(list, iceberg_spec_to_json(spec));
}

bool iceberg_set_spec(IcebergMetadata *metadata, const IcebergTerm *terms, guint count,
                      GError **error)
{
    g_autoptr(IcebergSpec) wanted = g_new0(IcebergSpec, 1);
    for (guint i = 0; i < count; i++)
        if (!resolve_term(metadata->schema, terms[i], wanted, error))
            return false;
    g_autoptr(IcebergSpec) next = build_spec(metadata, wanted);
    enter_spec(metadata, next);
    json_object_set_new(metadata->document, "default-spec-id", json_integer(next->id));
    return iceberg_metadata_refresh(metadata, error);
}

bool iceberg_forget_unused_specs(IcebergMetadata *metadata, const Storage *storage, GError **error)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_hash_table_add(used, GINT_TO_POINTER(metadata->spec->id));
    for (guint i = 0;
         i < metadata->snapshots->len && g_hash_table_size(used) < metadata->specs->len; i++) {
        g_autoptr(GPtrArray) manifests =
            iceberg_manifest_list_read(metadata, metadata->snapshots->pdata[i], storage, error);
        if (!manifests)
            return false;
        for (guint j = 0; j < manifests->len; j++)
            g_hash_table_add(used,
                             GINT_TO_POINTER(((IcebergManifest *)manifests->pdata[j])->spec_id));
    }
    json_t *list = json_object_get(metadata->document, "partition-specs");
    for (guint i = metadata->specs->len; i-- > 0;) {
        int id = ((IcebergSpec *)metadata->specs->pdata[i])->id;
        if (g_hash_table_contains(used, GINT_TO_POINTER(id)))
            continue;
        if (id >= json_integer_of(metadata->document, NEXT_SPEC_ID))
            json_object_set_new(metadata->document, NEXT_SPEC_ID, json_integer(id + 1LL));
        json_array_remove(list, i);
    }
    return iceberg_metadata_refresh(metadata, error);
}
