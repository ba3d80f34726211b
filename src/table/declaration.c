#include "table/declaration.h"

#include "base/error.h"

static const char *const layout_members[] = {DECLARED_BUCKETS, DECLARED_ORDER, DECLARED_SKEW};

void declaration_set_format(json_t *declaration, const Format *storage, const Format *serde)
{
    if (storage)
        json_object_set_new(declaration, DECLARED_STORAGE, json_string(storage->stored_as));
    if (storage || serde)
        json_object_set_new(declaration, DECLARED_SERDE,
                            json_string(serde ? serde->serde : storage->serde));
    json_object_del(declaration, DECLARED_IMPLIED);
}

void declaration_take_format(json_t *declaration, const Table *from)
{
    declaration_set_format(declaration, declaration_storage(from), NULL);
    json_object_set_new(declaration, DECLARED_SERDE, json_string(declaration_serde_class(from)));
}

void declaration_forget_format(json_t *declaration)
{
    json_object_del(declaration, DECLARED_STORAGE);
    json_object_del(declaration, DECLARED_SERDE);
    json_object_del(declaration, DECLARED_IMPLIED);
}

bool declaration_has_format(const Table *table)
{
    return json_object_get(table->declaration, DECLARED_SERDE) != NULL;
}

void declaration_copy_format(Table *to, const Table *from)
{
    if (from->format == FORMAT_ICEBERG && !declaration_has_format(from))
        return;
    declaration_take_format(to->declaration, from);
    if (json_flag_of(from->declaration, DECLARED_IMPLIED))
        json_object_set_new(to->declaration, DECLARED_IMPLIED, json_true());
    json_object_update_missing(to->serde_properties, from->serde_properties);
}

void declaration_copy_layout(Table *to, const Table *from)
{
    for (size_t i = 0; i < G_N_ELEMENTS(layout_members); i++) {
        const json_t *member = json_object_get(from->declaration, layout_members[i]);
        if (member && !json_object_get(to->declaration, layout_members[i]))
            json_object_set_new(to->declaration, layout_members[i], json_deep_copy(member));
    }
}

const Format *declaration_storage(const Table *table)
{
    const char *name = json_text_of(table->declaration, DECLARED_STORAGE);
    const Format *format = name ? format_by_name(name) : NULL;
    return format ? format : &formats[declaration_has_format(table) ? FORMAT_TEXT : table->format];
}

const Format *declaration_serde(const Table *table)
{
    const char *name = json_text_of(table->declaration, DECLARED_SERDE);
    const Format *format = name ? format_by_serde(name) : &formats[table->format];
    return format ? format : &foreign_serde;
}

const char *declaration_serde_class(const Table *table)
{
    const char *name = json_text_of(table->declaration, DECLARED_SERDE);
    return name ? name : formats[table->format].serde;
}

bool declaration_names_format(const Table *table)
{
    return declaration_has_format(table) && !json_flag_of(table->declaration, DECLARED_IMPLIED);
}

Table *declaration_as_files(const Table *table)
{
    Table *files = table_copy(table);
    if (table->format != FORMAT_ICEBERG)
        return files;
    g_clear_pointer(&files->metadata_location, g_free);
    const Format *storage = declaration_storage(table);
    const Format *serde = declaration_serde(table);
    files->format = declaration_has_format(table) ? format_of_pair(storage, serde) : FORMAT_PARQUET;
    if (files->format == FORMAT_OTHER && !files->refusal)
        files->refusal = format_refusal(storage, declaration_serde_class(table));
    return files;
}

int declaration_bucket_count(const Table *table)
{
    return (int)json_integer_of(json_object_get(table->declaration, DECLARED_BUCKETS), "count");
}

GPtrArray *declaration_texts(const json_t *array)
{
    GPtrArray *texts = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_ptr_array_add(texts, (char *)json_string_value(json_array_get(array, i)));
    return texts;
}

GPtrArray *declaration_columns(const Table *table, const char *member)
{
    return declaration_texts(
        json_object_get(json_object_get(table->declaration, member), "columns"));
}

bool declaration_descends(const Table *table, const char *column)
{
    g_autoptr(GPtrArray) names = declaration_texts(
        json_object_get(json_object_get(table->declaration, DECLARED_ORDER), "descending"));
    return g_ptr_array_find_with_equal_func(names, column, g_str_equal, NULL);
}

bool declaration_check_columns(const Table *table, GError **error)
{
    static const char *const clauses[] = {"CLUSTERED BY", "SORTED BY", "SKEWED BY"};
    for (size_t i = 0; i < G_N_ELEMENTS(layout_members); i++) {
        g_autoptr(GPtrArray) names = declaration_columns(table, layout_members[i]);
        for (guint n = 0; n < names->len; n++)
            if (table_find_column(table, names->pdata[n]) < 0)
                return error_set(error, ERR_INVALID, "%s names %s, which would be no column of %s",
                                 clauses[i], (char *)names->pdata[n], table->name);
    }
    return true;
}
