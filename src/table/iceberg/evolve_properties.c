#include "table/iceberg/evolve.h"

#include <string.h>

#include "base/error.h"
#include "table/iceberg/mapping.h"

#define FORMAT_VERSION "format-version"

static const char *const own_prefixes[] = {FORMAT_VERSION, "write.", "read.",   "commit.",
                                           "history.",     "gc.",    "schema.", "encryption."};

/* Settings that we honour only at one value, or not at all. */
static const struct {
    const char *name;
    const char *only;
    IcebergWrites bears_on;
} fixed_settings[] = {
    {"write.format.default", "parquet", ICEBERG_WRITES_SNAPSHOT},
    {"write.delete.format.default", "parquet", ICEBERG_WRITES_DELETES},
    {"write.delete.mode", "merge-on-read", ICEBERG_WRITES_DELETES},
    {"write.update.mode", "merge-on-read", ICEBERG_WRITES_DELETES},
    {"write.merge.mode", "merge-on-read", ICEBERG_WRITES_DELETES},
    {"write.metadata.compression-codec", "none", ICEBERG_WRITES_METADATA},
    {"write.object-storage.enabled", "false", ICEBERG_WRITES_SNAPSHOT},
    {"write.wap.enabled", "false", ICEBERG_WRITES_SNAPSHOT},
    {"write.data.path", NULL, ICEBERG_WRITES_SNAPSHOT},
    {"write.folder-storage.path", NULL, ICEBERG_WRITES_SNAPSHOT},
    {"write.object-storage.path", NULL, ICEBERG_WRITES_SNAPSHOT},
    {"write.metadata.path", NULL, ICEBERG_WRITES_METADATA},
    {"write.location-provider.impl", NULL, ICEBERG_WRITES_SNAPSHOT},
    {"encryption.key-id", NULL, ICEBERG_WRITES_METADATA},
};

static char *fold_own_name(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_prefixes); i++)
        if (g_ascii_strncasecmp(name, own_prefixes[i], strlen(own_prefixes[i])) == 0)
            return g_ascii_strdown(name, -1);
    return g_strdup(name);
}

static bool check_setting(const char *name, const char *value, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++) {
        const char *only = fixed_settings[i].only;
        if (strcmp(name, fixed_settings[i].name) != 0 ||
            (only && g_ascii_strcasecmp(value, only) == 0))
            continue;
        error_set(error, ERR_UNSUPPORTED, "The table property '%s'='%s' is not supported", name,
                  value);
        return only && error_hint(error, "It can only be '%s'.", only);
    }
    bool is_count =
        strcmp(name, ICEBERG_LOG_LENGTH) == 0 || strcmp(name, ICEBERG_SNAPSHOTS_KEPT) == 0;
    if ((is_count || strcmp(name, ICEBERG_REFERENCE_AGE) == 0) &&
        !g_ascii_string_to_signed(value, 10, 1, is_count ? INT32_MAX : INT64_MAX, NULL, NULL))
        return error_set(error, ERR_INVALID, "The table property '%s' takes a positive number",
                         name);
    return true;
}

static bool parse_version(const char *text, int *version, GError **error)
{
    if (!text)
        return error_set(error, ERR_INVALID, "A table's " FORMAT_VERSION " cannot be unset");
    g_autofree char *number = g_strstrip(g_strdup(text));
    *version = strcmp(number, "1") == 0 ? 1 : 2;
    if (*version == 1 || strcmp(number, "2") == 0)
        return true;
    error_set(error, ERR_UNSUPPORTED, "Iceberg format version '%s' is not supported", text);
    return error_hint(error, FORMAT_VERSION " is 1 or 2.");
}

static bool set_version(IcebergMetadata *metadata, const char *text, GError **error)
{
    int version = 0;
    if (!parse_version(text, &version, error))
        return false;
    if (version < metadata->format_version)
        return error_set(error, ERR_INVALID, "A table cannot go back to " FORMAT_VERSION " 1");
    for (guint i = 0; version > metadata->format_version && i < metadata->snapshots->len; i++) {
        if (((const IcebergSnapshot *)metadata->snapshots->pdata[i])->manifest_list)
            continue;
        error_set(error, ERR_WRONG_STATE, "Version 2 allows no snapshot without a manifest list");
        return error_hint(error, "Write to the table and expire its older snapshots first.");
    }
    json_object_set_new(metadata->document, FORMAT_VERSION, json_integer(version));
    return true;
}

bool iceberg_set_properties(IcebergMetadata *metadata, const json_t *changes, GError **error)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)changes, key, value) {
        g_autofree char *name = fold_own_name(key);
        const char *text = json_string_value(value);
        /* A mapping that a statement gives is for all files. */
        if (strcmp(name, ICEBERG_NAME_MAPPING) == 0 &&
            g_strcmp0(text, json_text_of(metadata->properties, name)) != 0)
            json_object_del(metadata->properties, ICEBERG_MAPPING_CHANGES);
        if (strcmp(name, FORMAT_VERSION) == 0) {
            if (!set_version(metadata, text, error))
                return false;
        } else if (!text) {
            json_object_del(metadata->properties, name);
        } else if (check_setting(name, text, error)) {
            json_object_set_new(metadata->properties, name, json_string(text));
        } else {
            return false;
        }
    }
    return iceberg_metadata_refresh(metadata, error);
}

bool iceberg_check_settings(const IcebergMetadata *metadata, IcebergWrites writes, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++) {
        const char *name = fixed_settings[i].name;
        const char *value = json_text_of(metadata->properties, name);
        if (value && fixed_settings[i].bears_on == writes && !check_setting(name, value, error))
            return error_hint(error, "The table has it from another engine; UNSET it to write.");
    }
    return true;
}

bool iceberg_requested_version(const json_t *properties, int *version, GError **error)
{
    *version = 2;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)properties, key, value)
        if (g_ascii_strcasecmp(key, FORMAT_VERSION) == 0 &&
            !parse_version(json_string_value(value), version, error))
            return false;
    return true;
}
