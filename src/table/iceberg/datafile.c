#include "table/iceberg/datafile.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/pace.h"

#define BOUND_LENGTH 16
#define ARENA_BLOCK 256
#define LAST_CHARACTER 0x10FFFF
#define FIRST_SURROGATE 0xD800
#define AFTER_SURROGATES 0xE000

IcebergFile *iceberg_file_new(IcebergContent content, const char *path, int spec_id)
{
    IcebergFile *file = g_new(IcebergFile, 1);
    *file = (IcebergFile){.content = content,
                          .path = g_strdup(path),
                          .spec_id = spec_id,
                          .partition = g_array_new(FALSE, FALSE, sizeof(Bytes)),
                          .stats = g_array_new(FALSE, FALSE, sizeof(IcebergStats)),
                          .status = ICEBERG_ADDED,
                          .snapshot_id = ICEBERG_UNKNOWN,
                          .sequence_number = ICEBERG_UNKNOWN,
                          .file_sequence_number = ICEBERG_UNKNOWN,
                          .arena = g_string_chunk_new(ARENA_BLOCK)};
    return file;
}

void iceberg_file_free(IcebergFile *file)
{
    pace_point();
    if (!file)
        return;
    g_free(file->path);
    g_array_unref(file->partition);
    g_array_unref(file->stats);
    g_string_chunk_free(file->arena);
    g_free(file);
}

GPtrArray *iceberg_files_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)iceberg_file_free);
}

Bytes iceberg_file_keep(IcebergFile *file, Bytes bytes)
{
    return iceberg_bytes_keep(file->arena, bytes);
}

static Bytes keep_value(IcebergFile *file, IcebergType type, IcebergValue value)
{
    IcebergBuffer buffer;
    return iceberg_file_keep(file, iceberg_value_encode(type, value, &buffer));
}

void iceberg_file_add_partition(IcebergFile *file, IcebergType type, const IcebergValue *value)
{
    Bytes bytes = value ? keep_value(file, type, *value) : (Bytes){0};
    g_array_append_val(file->partition, bytes);
}

/* Stats are in the order of their ids. This is the place where a field's are, or belong. */
static guint place_of(const GArray *stats, int field_id)
{
    guint low = 0;
    for (guint high = stats->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(stats, IcebergStats, middle).field_id < field_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const GArray *stats, guint place, int field_id)
{
    return place < stats->len && g_array_index(stats, IcebergStats, place).field_id == field_id;
}

const IcebergStats *iceberg_file_stats(const IcebergFile *file, int field_id)
{
    guint place = place_of(file->stats, field_id);
    return is_at(file->stats, place, field_id) ? &g_array_index(file->stats, IcebergStats, place)
                                               : NULL;
}

IcebergStats *iceberg_file_edit_stats(IcebergFile *file, int field_id)
{
    guint place = place_of(file->stats, field_id);
    if (!is_at(file->stats, place, field_id)) {
        IcebergStats unknown = {.field_id = field_id,
                                .bytes = ICEBERG_UNKNOWN,
                                .values = ICEBERG_UNKNOWN,
                                .nulls = ICEBERG_UNKNOWN,
                                .nans = ICEBERG_UNKNOWN};
        g_array_insert_val(file->stats, place, unknown);
    }
    return &g_array_index(file->stats, IcebergStats, place);
}

/* Each makes a prefix greater than all that start with it, and is false if nothing is. */
static bool raise_binary(GString *prefix)
{
    while (prefix->len && (uint8_t)prefix->str[prefix->len - 1] == UINT8_MAX)
        g_string_truncate(prefix, prefix->len - 1);
    if (prefix->len)
        ((uint8_t *)prefix->str)[prefix->len - 1]++;
    return prefix->len > 0;
}

static bool raise_string(GString *prefix)
{
    while (prefix->len) {
        const char *last = g_utf8_find_prev_char(prefix->str, prefix->str + prefix->len);
        if (!last)
            return false;
        gunichar character = g_utf8_get_char_validated(last, -1);
        g_string_truncate(prefix, (gsize)(last - prefix->str));
        if (character < LAST_CHARACTER) {
            character++;
            g_string_append_unichar(prefix,
                                    character == FIRST_SURROGATE ? AFTER_SURROGATES : character);
            return true;
        }
    }
    return false;
}

static Bytes keep_short_bound(IcebergFile *file, IcebergType type, Bytes whole, bool is_upper,
                              size_t length)
{
    Bytes cut = iceberg_bytes_prefix(type, whole, length);
    g_autoptr(GString) bound = g_string_new_len((const char *)cut.data, (gssize)cut.length);
    if (is_upper && cut.length < whole.length &&
        !(type.kind == ICEBERG_STRING ? raise_string(bound) : raise_binary(bound)))
        return (Bytes){0};
    return iceberg_file_keep(file, (Bytes){(const uint8_t *)bound->str, bound->len});
}

static Bytes keep_bound(IcebergFile *file, int field_id, IcebergType type,
                        const IcebergValue *value, bool is_upper, size_t length)
{
    if (!value || (iceberg_type_is_real(type) && isnan(value->real)))
        return (Bytes){0};
    if ((type.kind == ICEBERG_STRING || type.kind == ICEBERG_BINARY) &&
        field_id != ICEBERG_DELETE_PATH_ID)
        return keep_short_bound(file, type, value->bytes, is_upper, length);
    return keep_value(file, type, iceberg_value_as_bound(type, *value, is_upper));
}

void iceberg_file_set_bounds(IcebergFile *file, int field_id, IcebergType type,
                             const IcebergValue *lower, const IcebergValue *upper)
{
    iceberg_file_set_cut_bounds(file, field_id, type, lower, upper, BOUND_LENGTH);
}

void iceberg_file_set_cut_bounds(IcebergFile *file, int field_id, IcebergType type,
                                 const IcebergValue *lower, const IcebergValue *upper,
                                 size_t length)
{
    IcebergStats *stats = iceberg_file_edit_stats(file, field_id);
    stats->lower = keep_bound(file, field_id, type, lower, false, length);
    stats->upper = keep_bound(file, field_id, type, upper, true, length);
}

char *iceberg_file_partition_key(const IcebergFile *file)
{
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%d", file->spec_id);
    for (guint i = 0; i < file->partition->len; i++) {
        Bytes bytes = g_array_index(file->partition, Bytes, i);
        g_autofree char *hex = iceberg_bytes_to_hex(bytes);
        g_string_append(g_string_append_c(key, '/'), bytes.data ? hex : "null");
    }
    return g_string_free(key, FALSE);
}

static json_t *bytes_to_json(Bytes bytes)
{
    g_autofree char *hex = iceberg_bytes_to_hex(bytes);
    return bytes.data ? json_string(hex) : json_null();
}

json_t *iceberg_file_to_json(const IcebergFile *file)
{
    json_t *partition = json_array();
    for (guint i = 0; i < file->partition->len; i++)
        json_array_append_new(partition, bytes_to_json(g_array_index(file->partition, Bytes, i)));
    json_t *list = json_array();
    for (guint i = 0; i < file->stats->len; i++) {
        const IcebergStats *stats = &g_array_index(file->stats, IcebergStats, i);
        json_array_append_new(list,
                              json_pack("[iIIIIoo]", stats->field_id, (json_int_t)stats->bytes,
                                        (json_int_t)stats->values, (json_int_t)stats->nulls,
                                        (json_int_t)stats->nans, bytes_to_json(stats->lower),
                                        bytes_to_json(stats->upper)));
    }
    return json_pack("{ss ss sI sI si so so}", "content",
                     file->content == ICEBERG_DATA ? "data" : "deletes", "path", file->path, "rows",
                     (json_int_t)file->rows, "bytes", (json_int_t)file->bytes, "spec_id",
                     file->spec_id, "partition", partition, "stats", list);
}

static bool bytes_from_json(IcebergFile *file, const json_t *hex, Bytes *kept)
{
    *kept = (Bytes){0};
    g_autoptr(GBytes) bytes =
        json_is_string(hex) ? iceberg_bytes_from_hex(json_string_value(hex)) : NULL;
    if (!bytes)
        return json_is_null(hex);
    gsize length;
    const uint8_t *data = g_bytes_get_data(bytes, &length);
    *kept = iceberg_file_keep(file, (Bytes){length ? data : (const uint8_t *)"", length});
    return true;
}

static bool stats_from_json(IcebergFile *file, json_t *row)
{
    int field_id;
    json_int_t bytes, values, nulls, nans;
    json_t *lower, *upper;
    if (json_unpack(row, "[iIIIIoo]", &field_id, &bytes, &values, &nulls, &nans, &lower, &upper))
        return false;
    IcebergStats *stats = iceberg_file_edit_stats(file, field_id);
    *stats = (IcebergStats){
        .field_id = field_id, .bytes = bytes, .values = values, .nulls = nulls, .nans = nans};
    return bytes_from_json(file, lower, &stats->lower) &&
           bytes_from_json(file, upper, &stats->upper);
}

static bool fill_from_json(IcebergFile *file, const json_t *object)
{
    const char *path;
    json_int_t rows, bytes;
    json_t *partition, *stats;
    if (json_unpack((json_t *)object, "{ss sI sI si so so}", "path", &path, "rows", &rows, "bytes",
                    &bytes, "spec_id", &file->spec_id, "partition", &partition, "stats", &stats))
        return false;
    file->path = g_strdup(path);
    file->rows = rows;
    file->bytes = bytes;
    g_array_set_size(file->partition, (guint)json_array_size(partition));
    for (guint i = 0; i < file->partition->len; i++)
        if (!bytes_from_json(file, json_array_get(partition, i),
                             &g_array_index(file->partition, Bytes, i)))
            return false;
    for (size_t i = 0; i < json_array_size(stats); i++)
        if (!stats_from_json(file, json_array_get(stats, i)))
            return false;
    return rows >= 0 && bytes >= 0;
}

IcebergFile *iceberg_file_from_json(const json_t *object, GError **error)
{
    bool is_data = json_text_is(object, "content", "data");
    g_autoptr(IcebergFile) file =
        iceberg_file_new(is_data ? ICEBERG_DATA : ICEBERG_POSITION_DELETES, NULL, 0);
    if ((is_data || json_text_is(object, "content", "deletes")) && fill_from_json(file, object))
        return g_steal_pointer(&file);
    error_set(error, ERR_PROTOCOL, "The description of a written file is not valid");
    return NULL;
}
