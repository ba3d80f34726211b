#include "exec/worker/scan/parquet/infer.h"

#include "base/error.h"
#include "exec/worker/scan/parquet/files.h"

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

GPtrArray *infer_parquet_columns(const char *path, GError **error)
{
    ParquetFile file;
    if (!parquet_files_open(path, &file, error)) {
        g_prefix_error(error, "Cannot read the columns of a Parquet file: ");
        return NULL;
    }
    const StoredField *root = file.footer->schema.root;
    g_autoptr(GPtrArray) columns = columns_new();
    for (guint i = 0; i < root->children->len; i++)
        if (!add_column(columns, stored_child(root, i), error))
            return NULL;
    return g_steal_pointer(&columns);
}
