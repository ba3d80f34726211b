#include "table/field.h"

#include "base/error.h"
#include "base/text.h"

void *stored_field_new(size_t size, const char *name, size_t length, DataType type)
{
    StoredField *field = g_malloc0(size);
    field->name = g_utf8_make_valid(name, (gssize)length);
    field->id = -1;
    field->type = type;
    field->children = g_ptr_array_new_with_free_func((GDestroyNotify)stored_field_free);
    return field;
}

void stored_field_free(StoredField *field)
{
    if (!field)
        return;
    g_free(field->name);
    g_free(field->folded);
    g_free(field->alias);
    g_ptr_array_unref(field->children);
    g_free(field);
}

/* The engine ignores case, and has columns of its own. Made-up aliases start with a space. */
static bool settle_names(StoredField *parent, bool is_root)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (is_root) {
        g_hash_table_add(taken, g_strdup("file_index"));
        g_hash_table_add(taken, g_strdup("file_row_number"));
        g_hash_table_add(taken, g_strdup("filename"));
    }
    bool are_own = true;
    for (guint i = 0; i < parent->children->len; i++) {
        StoredField *child = parent->children->pdata[i];
        child->folded = text_fold(child->name);
        bool is_usable = *child->name && *child->name != ' ' &&
                         g_hash_table_add(taken, g_ascii_strdown(child->name, -1));
        child->alias = is_usable ? g_strdup(child->name) : g_strdup_printf(" %u", i);
        are_own &= is_usable || parent->type.kind != TYPE_STRUCT;
        if (child->children->len)
            are_own &= settle_names(child, false);
    }
    return are_own;
}

bool stored_settle_names(StoredField *root)
{
    return settle_names(root, true);
}

static void describe(GString *out, const StoredField *field)
{
    const int numbers[] = {field->id, field->type.kind, field->type.precision, field->type.scale,
                           (int)field->children->len};
    g_string_append_len(out, (const char *)numbers, sizeof numbers);
    g_string_append_c(g_string_append(out, field->name), '\0');
    for (guint i = 0; i < field->children->len; i++)
        describe(out, stored_child(field, i));
}

GBytes *stored_describe(const StoredField *root)
{
    GString *out = g_string_new(NULL);
    describe(out, root);
    return g_string_free_to_bytes(out);
}

static bool append_type(GString *out, const StoredField *field, GError **error)
{
    TypeKind kind = field->type.kind;
    if (kind == TYPE_COUNT)
        return error_set(error, ERR_UNSUPPORTED, "Hive has no type for its values");
    if (!field->children->len) {
        g_autofree char *name =
            datatype_format(kind == TYPE_VOID ? (DataType){.kind = TYPE_STRING} : field->type);
        g_string_append(out, name);
        return true;
    }
    g_string_append(out, kind == TYPE_STRUCT ? "struct<" : kind == TYPE_MAP ? "map<" : "array<");
    for (guint i = 0; i < field->children->len; i++) {
        const StoredField *child = stored_child(field, i);
        g_string_append(out, i ? "," : "");
        if (kind == TYPE_STRUCT) {
            if (!datatype_check_field_name(child->folded, error))
                return false;
            g_string_append_printf(out, "%s:", child->folded);
        }
        if (!append_type(out, child, error))
            return false;
    }
    g_string_append_c(out, '>');
    return true;
}

static bool add_column(GPtrArray *columns, const StoredField *field, GError **error)
{
    g_autoptr(GString) spelling = g_string_new(NULL);
    DataType type;
    if (!append_type(spelling, field, error) || !datatype_parse(spelling->str, &type, error)) {
        g_prefix_error(error, "The file's column %s: ", field->folded);
        return false;
    }
    columns_add(columns, field->folded, type, NULL);
    return true;
}

GPtrArray *stored_columns(const StoredField *root, GError **error)
{
    g_autoptr(GPtrArray) columns = columns_new();
    for (guint i = 0; i < root->children->len; i++)
        if (!add_column(columns, stored_child(root, i), error))
            return NULL;
    return g_steal_pointer(&columns);
}
