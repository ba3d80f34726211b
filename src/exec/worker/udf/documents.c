/* Functions that look into JSON and URLs. */
#include "base/calendar.h"
#include "base/column.h"
#include "base/json.h"
#include "base/number.h"
#include "exec/worker/udf/functions.h"
#include "sql/query/function/java/document.h"
#include "sql/query/function/java/regex.h"
#include "sql/query/function/java/search.h"
#include "sql/query/function/java/url.h"

#define QUERY "QUERY"
#define QUERY_KEY QUERY ":"

static bool json_path(UdfCall *call)
{
    UdfText text = udf_text(call, 0), path = udf_text(call, 1);
    g_autoptr(json_t) document = document_read(text.at, text.length);
    g_autoptr(json_t) found = document_find(document, path.at, path.length);
    return document_write(found, call->out);
}

static bool json_keys(UdfCall *call)
{
    if (udf_is_null(call, 0))
        return false;
    UdfText text = udf_text(call, 0);
    g_autoptr(json_t) document = document_read(text.at, text.length);
    for (idx_t i = 1; i < call->count; i++) {
        json_t *value = udf_is_null(call, i) ? NULL
                                             : json_object_getn(document, udf_text(call, i).at,
                                                                udf_text(call, i).length);
        bool found = document_write(value, g_string_truncate(call->out, 0));
        udf_add_element(call, found ? call->out->str : NULL, call->out->len);
    }
    return true;
}

static bool is_value_of(TypeKind kind, const GString *text)
{
    DataType type = {.kind = kind};
    int64_t whole = 0, limit = INT64_MAX;
    double real = 0;
    if (datatype_is_integer(type)) {
        limit >>= 64 - (8 << (kind - TYPE_TINYINT));
        return number_parse_integer(text->str, text->len, &whole) && whole <= limit &&
               whole >= -limit - 1;
    }
    if (kind == TYPE_BOOLEAN)
        return g_str_equal(text->str, "true") || g_str_equal(text->str, "false");
    return datatype_is_text(type) ||
           (datatype_is_time(type) ? calendar_cast_timestamp(text->str, text->len, &whole)
                                   : number_parse_real(text->str, text->len, false, &real));
}

static json_t *fit(UdfCall *call, json_t *value, DataType type);

static const Column *field_named(const GPtrArray *fields, const char *name)
{
    for (guint i = 0; i < fields->len; i++)
        if (g_ascii_strcasecmp(((Column *)fields->pdata[i])->name, name) == 0)
            return fields->pdata[i];
    return NULL;
}

static json_t *fit_object(UdfCall *call, json_t *object, TypeKind kind, const GPtrArray *members)
{
    json_t *fitted = json_object(), *value = NULL;
    for (guint i = 0; kind == TYPE_STRUCT && i < members->len; i++)
        json_object_set_new(fitted, ((Column *)members->pdata[i])->name, json_null());
    const char *key = NULL;
    json_object_foreach (object, key, value) {
        const Column *member = kind == TYPE_MAP ? members->pdata[1] : field_named(members, key);
        if (member)
            json_object_set_new(fitted, kind == TYPE_MAP ? key : member->name,
                                fit(call, value, member->type));
        else
            udf_fail(call, "json_read met the field %.100s, which its type lacks", key);
    }
    return fitted;
}

/* With the type's own names for fields, and strings for plain values. */
static json_t *fit(UdfCall *call, json_t *value, DataType type)
{
    if (json_is_null(value))
        return json_null();
    g_autoptr(GPtrArray) members = datatype_members(type);
    if (json_is_object(value) && (type.kind == TYPE_MAP || type.kind == TYPE_STRUCT))
        return fit_object(call, value, type.kind, members);
    if (json_is_array(value) && type.kind == TYPE_ARRAY) {
        json_t *fitted = json_array();
        for (size_t i = 0; i < json_array_size(value); i++)
            json_array_append_new(
                fitted, fit(call, json_array_get(value, i), ((Column *)members->pdata[0])->type));
        return fitted;
    }
    if (!members->len && !json_is_object(value) && !json_is_array(value) &&
        document_write(value, g_string_truncate(call->out, 0)) && is_value_of(type.kind, call->out))
        return json_stringn(call->out->str, call->out->len);
    g_autofree char *name = datatype_format(type);
    udf_fail(call, "json_read met something that is no %s", name);
    return json_null();
}

/* JSON, and Hive's name for a type. */
static bool json_fit(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    Reader trimmed = reader_trimmed(text.at, text.length);
    g_autofree char *spelling = g_strndup(udf_text(call, 1).at, udf_text(call, 1).length);
    DataType type;
    if (reader_at_end(&trimmed) || !datatype_parse(spelling, &type, NULL))
        return false;
    g_autoptr(json_t) document = document_read(text.at, text.length);
    if (!document)
        return udf_fail(call, "json_read met text that is not JSON");
    g_autoptr(json_t) fitted = fit(call, document, type);
    g_autofree char *written = json_dumps(fitted, JSON_COMPACT | JSON_ENCODE_ANY);
    return written && g_string_assign(call->out, written);
}

static void free_regex(void *regex)
{
    if (regex)
        g_regex_unref(regex);
}

/* What Hive looks for in a query, or NULL if `key` is no regular expression. */
static const GRegex *regex_of_key(UdfCall *call, const char *key)
{
    if (!call->state) {
        call->state = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_regex);
        call->free_state = (GDestroyNotify)g_hash_table_unref;
    }
    if (!g_hash_table_contains(call->state, key)) {
        g_autofree char *pattern = g_strconcat("(&|^)", key, "=([^&]*)", NULL);
        g_hash_table_insert(call->state, g_strdup(key),
                            java_regex_compile(pattern, strlen(pattern), NULL));
    }
    return g_hash_table_lookup(call->state, key);
}

/* Hive takes a query's key for a regular expression, so its users escape one such as ids[]. */
static bool find_part(UdfCall *call, idx_t argument, Reader *part)
{
    Reader url = udf_reader(call, 0), query;
    if (url_find_part(url, udf_reader(call, argument), part))
        return true;
    g_autofree char *name = g_strndup(udf_text(call, argument).at, udf_text(call, argument).length);
    if (!g_str_has_prefix(name, QUERY_KEY) || !strpbrk(name, "\\|([*+?") ||
        !url_find_part(url, reader_trimmed(QUERY, strlen(QUERY)), &query))
        return false;
    const GRegex *regex = regex_of_key(call, name + strlen(QUERY_KEY));
    g_autoptr(GError) error = NULL;
    int bounds[2];
    if (!regex || !java_regex_find(regex, query.at, query.end - query.at, 2, bounds, &error) ||
        bounds[0] < 0)
        return error && udf_fail(call, "%s", error->message);
    *part = (Reader){query.at + bounds[0], query.at + bounds[1]};
    return true;
}

static bool url_part(UdfCall *call)
{
    Reader part;
    return find_part(call, 1, &part) && g_string_append_len(call->out, part.at, part.end - part.at);
}

static bool url_parts(UdfCall *call)
{
    if (udf_is_null(call, 0))
        return false;
    for (idx_t i = 1; i < call->count; i++) {
        Reader part;
        if (!udf_is_null(call, i) && find_part(call, i, &part))
            udf_add_element(call, part.at, part.end - part.at);
        else
            udf_add_element(call, NULL, 0);
    }
    return true;
}

const Udf udf_documents[] = {
    {"hive_json_fit", "ss>s", .row = json_fit},
    {"hive_json_path", "ss>s", .row = json_path},
    {"hive_json_keys", "ss*>S", .row = json_keys, .sees_nulls = true},
    {"hive_url_part", "ss>s", .row = url_part},
    {"hive_url_parts", "ss*>S", .row = url_parts, .sees_nulls = true},
    {0},
};
