#include "table/iceberg/metrics.h"

#include <string.h>

#include "base/error.h"
#include "table/properties.h"

#define DEFAULT_PROPERTY "write.metadata.metrics.default"
#define COLUMN_PREFIX "write.metadata.metrics.column."
#define INFERRED_PROPERTY "write.metadata.metrics.max-inferred-column-defaults"
#define TRUNCATE "truncate("

static bool read_count(const char *text, int least, int *count)
{
    gint64 number = 0;
    bool is_valid = g_ascii_string_to_signed(text, 10, least, INT32_MAX, &number, NULL);
    *count = (int)number;
    return is_valid;
}

static bool read_mode(const char *name, const char *value, int *mode, GError **error)
{
    static const struct {
        const char *word;
        int mode;
    } words[] = {{"none", METRICS_NONE}, {"counts", METRICS_COUNTS}, {"full", INT32_MAX}};
    g_autofree char *text = g_strstrip(g_ascii_strdown(value, -1));
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(text, words[i].word)) {
            *mode = words[i].mode;
            return true;
        }
    if (g_str_has_prefix(text, TRUNCATE) && g_str_has_suffix(text, ")")) {
        text[strlen(text) - 1] = '\0';
        if (read_count(text + strlen(TRUNCATE), 1, mode))
            return true;
    }
    return error_set(
        error, ERR_INVALID,
        "The table property '%s' takes none, counts, truncate(n) or full, not '%.100s'", name,
        value);
}

static bool read_inferred(const char *value, int *count, GError **error)
{
    return read_count(value, 0, count) ||
           error_set(error, ERR_INVALID,
                     "The table property '" INFERRED_PROPERTY "' takes a number of columns");
}

bool iceberg_metrics_check(const char *name, const char *value, GError **error)
{
    int unused = 0;
    if (g_str_equal(name, INFERRED_PROPERTY))
        return read_inferred(value, &unused, error);
    bool is_mode = g_str_equal(name, DEFAULT_PROPERTY) || g_str_has_prefix(name, COLUMN_PREFIX);
    return !is_mode || read_mode(name, value, &unused, error);
}

/* A field without a mode of its own has its parent's. */
static bool add_modes(GHashTable *modes, const json_t *properties, const IcebergField *field,
                      const char *prefix, int mode, GError **error)
{
    g_autofree char *name = g_strconcat(prefix, field->name, NULL);
    const char *value = properties_find_folded(properties, name);
    if (value && !read_mode(name, value, &mode, error))
        return false;
    g_hash_table_insert(modes, GINT_TO_POINTER(field->id), GINT_TO_POINTER(mode));
    g_autofree char *inner = g_strconcat(name, ".", NULL);
    for (guint i = 0; i < field->children->len; i++)
        if (!add_modes(modes, properties, field->children->pdata[i], inner, mode, error))
            return false;
    return true;
}

GHashTable *iceberg_metrics_modes(const IcebergMetadata *metadata, GError **error)
{
    const char *chosen = json_text_of(metadata->properties, DEFAULT_PROPERTY);
    const char *inferred = chosen ? NULL : json_text_of(metadata->properties, INFERRED_PROPERTY);
    int mode = METRICS_USUAL;
    int measured = INT32_MAX;
    if ((chosen && !read_mode(DEFAULT_PROPERTY, chosen, &mode, error)) ||
        (inferred && !read_inferred(inferred, &measured, error)))
        return NULL;
    g_autoptr(GHashTable) modes = g_hash_table_new(NULL, NULL);
    const GPtrArray *fields = metadata->schema->fields;
    for (guint i = 0; i < fields->len; i++)
        if (!add_modes(modes, metadata->properties, fields->pdata[i], COLUMN_PREFIX,
                       (int)i < measured ? mode : METRICS_NONE, error))
            return NULL;
    return g_steal_pointer(&modes);
}
