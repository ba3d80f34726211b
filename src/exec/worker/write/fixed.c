#include "exec/worker/write/fixed.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/udf/zones.h"

/* Drops from `files` those whose partition field at `place` has another value. */
static bool keep_equal(const IcebergMetadata *metadata, guint place, const json_t *values,
                       GPtrArray *files, GError **error)
{
    const IcebergPartitionField *field = &metadata->spec->fields[place];
    g_autofree char *path = iceberg_schema_path(metadata->schema, field->source_id);
    g_autofree char *name = text_fold(path ? path : field->name);
    const char *text = json_text_of(values, name);
    /* Hive spells its booleans in capitals. */
    g_autofree char *folded = text && field->type.kind == ICEBERG_BOOLEAN ? text_fold(text) : NULL;
    IcebergBuffer buffer;
    IcebergValue wanted = {0};
    if (text && !iceberg_value_parse_in(zones_session(), field->type, folded ? folded : text,
                                        &buffer, &wanted))
        return error_set(error, ERR_INVALID, "'%.100s' is not a value of the partition key %s",
                         text, name);
    for (guint i = files->len; i-- > 0;) {
        const IcebergFile *file = files->pdata[i];
        IcebergValue found;
        bool has_value =
            iceberg_value_decode(field->type, g_array_index(file->partition, Bytes, place), &found);
        if (has_value ? !text || iceberg_value_compare(field->type, found, wanted) : text != NULL)
            g_ptr_array_remove_index_fast(files, i);
    }
    return true;
}

/* The array borrows them. */
static GPtrArray *files_of_spec(const IcebergSpec *spec, const GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) inside = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++) {
        IcebergFile *file = files->pdata[i];
        if (file->spec_id == spec->id) {
            g_ptr_array_add(inside, file);
        } else if (file->content == ICEBERG_DATA) {
            error_set(error, ERR_UNSUPPORTED,
                      "Partitions cannot be overwritten while the table has files of an "
                      "earlier partition spec; OPTIMIZE it first");
            return NULL;
        }
    }
    return g_steal_pointer(&inside);
}

bool fixed_files_beside(const IcebergMetadata *metadata, const GPtrArray *added, guint first,
                        const GPtrArray *files, json_t *paths, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = first; i < added->len; i++)
        g_hash_table_add(keys, iceberg_file_partition_key(added->pdata[i]));
    g_autoptr(GPtrArray) candidates = files_of_spec(metadata->spec, files, error);
    for (guint i = 0; candidates && i < candidates->len; i++) {
        const IcebergFile *file = candidates->pdata[i];
        g_autofree char *key = iceberg_file_partition_key(file);
        if (g_hash_table_contains(keys, key))
            json_array_append_new(paths, json_string(file->path));
    }
    return candidates != NULL;
}

bool fixed_partition_files(const IcebergMetadata *metadata, const json_t *values,
                           const GPtrArray *files, json_t *paths, GError **error)
{
    const IcebergSpec *spec = metadata->spec;
    g_autoptr(GPtrArray) inside = files_of_spec(spec, files, error);
    if (!inside)
        return false;
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].transform.kind == TRANSFORM_IDENTITY &&
            !keep_equal(metadata, i, values, inside, error))
            return false;
    for (guint i = 0; i < inside->len; i++)
        json_array_append_new(paths, json_string(((IcebergFile *)inside->pdata[i])->path));
    return true;
}
