#include "metastore/amend.h"

#include "base/error.h"

ThriftIn amend_open(const MetastoreCall *call)
{
    ThriftIn in = {.bytes = call->bytes};
    thrift_next_field(&in, &(int){0}, &(ThriftType){0});
    return in;
}

static void copy_since(GByteArray *out, const ThriftIn *in, size_t start)
{
    g_byte_array_append(out, in->bytes->data + start, (guint)(in->at - start));
}

/* Gives the place of the omitted field's value, or 0. */
static size_t copy_fields(GByteArray *out, ThriftIn *in, int omitted)
{
    size_t place = 0;
    int id = 0;
    ThriftType type;
    for (size_t start = in->at; thrift_next_field(in, &id, &type); start = in->at) {
        place = id == omitted ? in->at : place;
        json_decref(thrift_take(in, type));
        if (id != omitted)
            copy_since(out, in, start);
    }
    return place;
}

void amend_copy_fields(GByteArray *out, ThriftIn *in, int omitted)
{
    copy_fields(out, in, omitted);
}

bool amend_is_statistic(const char *name)
{
    static const char *const names[] = {"COLUMN_STATS_ACCURATE", "numRows", "numFiles", "totalSize",
                                        "rawDataSize",           NULL};
    return g_strv_contains(names, name) || g_str_has_prefix(name, "spark.sql.statistics.");
}

/* The metastore sets the time anew when it is missing. */
static bool is_kept(Bytes key, bool (*is_dropped)(const char *name))
{
    g_autofree char *name = g_strndup((const char *)key.data, key.length);
    return !amend_is_statistic(name) && !g_str_equal(name, "transient_lastDdlTime") &&
           !(is_dropped && is_dropped(name));
}

void amend_parameters(GByteArray *out, ThriftIn *in, int id, bool (*is_dropped)(const char *name),
                      const char *const *added, size_t count)
{
    ThriftIn map = {.bytes = in->bytes, .at = copy_fields(out, in, id)};
    g_autoptr(GByteArray) entries = g_byte_array_new();
    for (size_t i = 0; i < 2 * count; i++)
        thrift_put_string(entries, added[i]);
    map.is_broken = !map.at;
    thrift_take_integer(&map, 2);
    for (int64_t left = thrift_take_integer(&map, sizeof(int32_t)); left > 0 && !map.is_broken;
         left--) {
        size_t start = map.at;
        bool keeps = is_kept(thrift_take_string(&map), is_dropped);
        thrift_take_string(&map);
        if (keeps)
            copy_since(entries, &map, start);
        count += keeps;
    }
    thrift_field_map_of_texts(out, id, count);
    thrift_put_stop(g_byte_array_append(out, entries->data, entries->len));
}

void amend_put_context(GByteArray *out, int id, const char *const *entries, size_t count)
{
    thrift_field(out, id, THRIFT_STRUCT);
    thrift_field_map_of_texts(out, 1, count + 1);
    thrift_put_string(out, "DO_NOT_UPDATE_STATS");
    thrift_put_string(out, "true");
    for (size_t i = 0; i < 2 * count; i++)
        thrift_put_string(out, entries[i]);
    thrift_put_stop(out);
}

bool amend_check(const ThriftIn *in, GError **error)
{
    return !in->is_broken ||
           error_set(error, ERR_STORAGE,
                     "The metastore's table is not in the form that Hive gives it");
}
