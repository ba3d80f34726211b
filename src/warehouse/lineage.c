#include "warehouse/lineage.h"

#include <string.h>

#include "base/error.h"
#include "storage/file.h"
#include "table/iceberg/document.h"
#include "table/iceberg/versions.h"

#define SIGNATURE "penstock-warehouse"
#define UNKNOWN_NOTE "_commits_after_backup"

void lineage_sign(IcebergMetadata *metadata, const char *warehouse_dir)
{
    json_object_set_new(metadata->document, SIGNATURE, json_string(warehouse_dir));
}

/* Stored tables may be unsigned. No other engine writes the members in this order, or keeps it. */
static bool has_our_layout(const json_t *document)
{
    static const char *const members[] = {"format-version",  "table-uuid",     "location",
                                          "last-updated-ms", "last-column-id", "current-schema-id"};
    json_t *object = (json_t *)document;
    void *at = json_object_iter(object);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++, at = json_object_iter_next(object, at))
        if (g_strcmp0(json_object_iter_key(at), members[i]) != 0)
            return false;
    return true;
}

bool lineage_is_ours(const json_t *document, const char *warehouse_dir)
{
    const char *signature = json_text_of(document, SIGNATURE);
    return signature ? g_str_equal(signature, warehouse_dir) : has_our_layout(document);
}

/* RFC 9562: the first 12 digits are milliseconds since 1970, and the next is the version. */
static char *uuid_prefix(int64_t seconds)
{
    uint64_t ms = (uint64_t)seconds * 1000;
    return g_strdup_printf("%08x-%04x-7", (unsigned)(ms >> 16), (unsigned)(ms & 0xffff));
}

void lineage_date(IcebergMetadata *metadata, const Table *table)
{
    g_autofree char *prefix = uuid_prefix(table->create_time);
    const char *random = json_text_of(metadata->document, "table-uuid");
    json_object_set_new(metadata->document, "table-uuid",
                        json_sprintf("%s%s", prefix, random + strlen(prefix)));
}

bool lineage_is_younger(const IcebergMetadata *metadata, const Table *table)
{
    g_autofree char *prefix = uuid_prefix(table->create_time);
    size_t length = strlen(prefix);
    const char *uuid = json_text_of(metadata->document, "table-uuid");
    return uuid && g_uuid_string_is_valid(uuid) && uuid[length - 1] == '7' &&
           g_ascii_strncasecmp(uuid, prefix, length) > 0;
}

bool lineage_check_owned(const Table *table, const IcebergMetadata *metadata,
                         const char *warehouse_dir, GError **error)
{
    const char *handed_over = json_text_of(table->properties, HANDED_OVER_PROPERTY);
    if (handed_over ? g_ascii_strcasecmp(handed_over, "true") == 0
                    : table->managed || lineage_is_ours(metadata->document, warehouse_dir))
        return true;
    error_set(error, ERR_WRONG_STATE,
              "%s.%s is read-only: it belongs to another catalog, which would not see the change",
              table->database, table->name);
    return error_hint(error, "Once no other catalog uses it, hand it over: ALTER TABLE ... SET "
                             "TBLPROPERTIES ('" HANDED_OVER_PROPERTY "'='true').");
}

/* The other catalog counts on from its own pointer, so its number may be the lower. */
char *lineage_find_foreign(const char *folder, const char *pointer, const json_t *document,
                           const char *warehouse_dir, bool with_creations)
{
    g_autofree char *inner = g_build_filename(folder, METADATA_FOLDER, NULL);
    g_autoptr(GPtrArray) paths = iceberg_versions_list(inner);
    g_autoptr(Storage) storage = storage_with(NULL, folder);
    int64_t written = iceberg_version_time(pointer);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        int64_t ahead = iceberg_version_of(path) - iceberg_version_of(pointer);
        if (g_str_equal(path, pointer) || (ahead < 0 && iceberg_version_time(path) < written) ||
            iceberg_version_is_logged(document, path) ||
            (!with_creations && iceberg_version_of(path) == 0))
            continue;
        g_autoptr(json_t) other = iceberg_document_read(path, storage, NULL);
        bool is_higher = ahead > 0 && iceberg_version_of(pointer) >= 0 &&
                         json_equal(json_object_get(other, "table-uuid"),
                                    json_object_get(document, "table-uuid"));
        if (other && !lineage_is_ours(other, warehouse_dir) &&
            (is_higher || json_integer_of(other, "last-updated-ms") >
                              json_integer_of(document, "last-updated-ms")))
            return g_strdup(path);
    }
    return NULL;
}

bool lineage_note_unknown(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, UNKNOWN_NOTE, NULL);
    return file_exists(path) || file_create(path, "", 0, error);
}

bool lineage_has_unknown(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, UNKNOWN_NOTE, NULL);
    return file_exists(path);
}
