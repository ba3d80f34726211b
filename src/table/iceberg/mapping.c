#include "table/iceberg/mapping.h"

/*
 * A change gave the field "field-id" a "name", which it took "from" another field, if any had it.
 * The field may have been "added" then. "sequence-number" and "timestamp-ms" are the highest that
 * any snapshot had.
 */

struct IcebergMappings {
    const IcebergMetadata *metadata;
    json_t *changes;
    json_t *current;
    json_t **earlier; /* by the number of changes that had been made; filled as they are needed */
};

static json_t *read_list(const IcebergMetadata *metadata, const char *property)
{
    const char *text = json_text_of(metadata->properties, property);
    g_autoptr(json_t) list = text ? json_loads(text, 0, NULL) : NULL;
    return json_is_array(list) ? g_steal_pointer(&list) : NULL;
}

static void write_list(IcebergMetadata *metadata, const char *property, const json_t *list)
{
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    json_object_set_new(metadata->properties, property, json_string(text));
}

static json_t *find_entry(const json_t *entries, int64_t id)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const json_t *mapped = json_object_get(entry, "field-id");
        json_t *found = json_is_integer(mapped) && json_integer_value(mapped) == id
                            ? entry
                            : find_entry(json_object_get(entry, "fields"), id);
        if (found)
            return found;
    }
    return NULL;
}

static json_t *list_in(json_t *entry, const char *key)
{
    if (!json_is_array(json_object_get(entry, key)))
        json_object_set_new(entry, key, json_array());
    return json_object_get(entry, key);
}

/* True if the entry had it. */
static bool remove_name(json_t *entry, const char *name)
{
    json_t *names = json_object_get(entry, "names");
    size_t count = json_array_size(names);
    for (size_t i = count; i-- > 0;)
        if (g_strcmp0(json_string_value(json_array_get(names, i)), name) == 0)
            json_array_remove(names, i);
    return json_array_size(names) < count;
}

/* The field keeps its earlier names. Gives the id of the field that had this one, or NULL. */
static json_t *assign_name(json_t *entries, const IcebergField *field)
{
    json_t *from = NULL;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (remove_name(json_array_get(entries, i), field->name))
            from = json_object_get(json_array_get(entries, i), "field-id");
    if (!find_entry(entries, field->id))
        json_array_append_new(entries, json_pack("{si}", "field-id", field->id));
    json_array_append_new(list_in(find_entry(entries, field->id), "names"),
                          json_string(field->name));
    return from;
}

static void note_change(const IcebergMetadata *metadata, const IcebergField *field, bool is_added,
                        json_t *from, json_t *changes)
{
    /* Version 1 cannot always tell a file's age, and a further name harms no file. */
    if (!metadata->snapshots->len || (metadata->format_version == 1 && !is_added && !from))
        return;
    json_int_t time_ms = 0;
    for (guint i = 0; i < metadata->snapshots->len; i++)
        time_ms = MAX(time_ms, ((IcebergSnapshot *)metadata->snapshots->pdata[i])->timestamp_ms);
    json_array_append_new(
        changes, json_pack("{si ss sO* sb sI sI}", "field-id", field->id, "name", field->name,
                           "from", from, "added", is_added, "sequence-number",
                           (json_int_t)metadata->last_sequence_number, "timestamp-ms", time_ms));
}

static void map_fields(const IcebergMetadata *metadata, json_t *entries, const GPtrArray *fields,
                       json_t *changes)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        const IcebergField *was = iceberg_schema_field(metadata->schema, field->id);
        if (!was || !g_str_equal(was->name, field->name))
            note_change(metadata, field, !was, assign_name(entries, field), changes);
        json_t *entry = field->children->len ? find_entry(entries, field->id) : NULL;
        if (entry)
            map_fields(metadata, list_in(entry, "fields"), field->children, changes);
    }
}

void iceberg_mapping_follow(IcebergMetadata *metadata, const IcebergSchema *next)
{
    g_autoptr(json_t) mapping = read_list(metadata, ICEBERG_NAME_MAPPING);
    if (!mapping)
        return;
    g_autoptr(json_t) changes = read_list(metadata, ICEBERG_MAPPING_CHANGES);
    if (!changes)
        changes = json_array();
    map_fields(metadata, mapping, next->fields, changes);
    write_list(metadata, ICEBERG_NAME_MAPPING, mapping);
    if (json_array_size(changes))
        write_list(metadata, ICEBERG_MAPPING_CHANGES, changes);
}

static int field_of(const json_t *change)
{
    return (int)json_integer_of(change, "field-id");
}

void iceberg_mapping_want_stats(const IcebergMetadata *metadata, GArray *ids)
{
    g_autoptr(json_t) changes = read_list(metadata, ICEBERG_MAPPING_CHANGES);
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        int id = field_of(change);
        if (json_integer_of(change, "sequence-number") == 0)
            g_array_append_val(ids, id);
    }
}

static const IcebergField *find_misplaced(const json_t *entries, GPtrArray *fields,
                                          const IcebergSchema *schema)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const IcebergField *field = json_is_integer(json_object_get(entry, "field-id"))
                                        ? iceberg_schema_field(schema, field_of(entry))
                                        : NULL;
        if (field && g_ptr_array_find(fields, field, NULL))
            field = find_misplaced(json_object_get(entry, "fields"), field->children, schema);
        if (field)
            return field;
    }
    return NULL;
}

const IcebergField *iceberg_mapping_misplaced(const json_t *mapping, const IcebergSchema *schema)
{
    return find_misplaced(mapping, schema->fields, schema);
}

IcebergMappings *iceberg_mappings_new(const IcebergMetadata *metadata)
{
    json_t *changes = read_list(metadata, ICEBERG_MAPPING_CHANGES);
    IcebergMappings *mappings = g_new(IcebergMappings, 1);
    *mappings = (IcebergMappings){metadata, changes, read_list(metadata, ICEBERG_NAME_MAPPING),
                                  g_new0(json_t *, json_array_size(changes))};
    return mappings;
}

void iceberg_mappings_free(IcebergMappings *mappings)
{
    for (size_t i = 0; i < json_array_size(mappings->changes); i++)
        json_decref(mappings->earlier[i]);
    g_free(mappings->earlier);
    json_decref(mappings->changes);
    json_decref(mappings->current);
    g_free(mappings);
}

/* Version 1 has no sequence numbers. Once its snapshot has expired, only stats date a file. */
static bool came_after(const IcebergMetadata *metadata, const IcebergFile *file,
                       const json_t *change)
{
    int64_t sequence_number = json_integer_of(change, "sequence-number");
    if (file->sequence_number > 0 || sequence_number > 0)
        return file->sequence_number > sequence_number;
    const IcebergSnapshot *snapshot = iceberg_metadata_snapshot(metadata, file->snapshot_id);
    if (snapshot)
        return snapshot->timestamp_ms > json_integer_of(change, "timestamp-ms");
    return json_flag_of(change, "added") && iceberg_file_stats(file, field_of(change));
}

static void undo(json_t *mapping, const json_t *change)
{
    const json_t *from = json_object_get(change, "from");
    remove_name(find_entry(mapping, field_of(change)), json_text_of(change, "name"));
    json_t *owner = from ? find_entry(mapping, json_integer_value(from)) : NULL;
    if (owner)
        json_array_append(list_in(owner, "names"), json_object_get(change, "name"));
}

const json_t *iceberg_mappings_find(IcebergMappings *mappings, const IcebergFile *file)
{
    size_t count = json_array_size(mappings->changes);
    size_t made = count;
    while (made &&
           !came_after(mappings->metadata, file, json_array_get(mappings->changes, made - 1)))
        made--;
    if (made == count || !mappings->current)
        return mappings->current;
    if (!mappings->earlier[made]) {
        mappings->earlier[made] = json_deep_copy(mappings->current);
        for (size_t i = count; i-- > made;)
            undo(mappings->earlier[made], json_array_get(mappings->changes, i));
    }
    return mappings->earlier[made];
}
