#include "table/write_spec.h"

WriteSpec *write_spec_new(void)
{
    WriteSpec *spec = g_new(WriteSpec, 1);
    *spec = (WriteSpec){.keys_given = -1};
    return spec;
}

void write_spec_free(WriteSpec *spec)
{
    g_clear_pointer(&spec->table, table_free);
    json_decref(spec->static_partition);
    g_free(spec);
}

/* Writers take turns by the id, and no catalog has a negative one. */
Table *table_new_directory(const char *location)
{
    Table *table = table_new("", location);
    table->id = -1 - (int64_t)g_str_hash(location);
    table->location = g_strdup(location);
    return table;
}

bool table_is_directory(const Table *table)
{
    return !*table->database;
}

char *table_label(const Table *table)
{
    return table_is_directory(table) ? g_strdup(table->location)
                                     : g_strjoin(".", table->database, table->name, NULL);
}

guint write_specs_lead(const GPtrArray *specs, guint index)
{
    const Table *table = ((const WriteSpec *)specs->pdata[index])->table;
    for (guint i = 0; table->format == FORMAT_ICEBERG && i < index; i++) {
        const Table *other = ((const WriteSpec *)specs->pdata[i])->table;
        if (other->format == FORMAT_ICEBERG && other->id == table->id)
            return i;
    }
    return index;
}
