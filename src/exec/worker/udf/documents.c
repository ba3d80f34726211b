/* Functions that look into JSON and URLs. */
#include "base/json.h"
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

static Reader reader_of(const UdfCall *call, idx_t index)
{
    UdfText text = udf_text(call, index);
    return (Reader){text.at, text.at + text.length};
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
    Reader url = reader_of(call, 0), query;
    if (url_find_part(url, reader_of(call, argument), part))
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
    {"hive_json_path", "ss>s", .row = json_path},
    {"hive_json_keys", "ss*>S", .row = json_keys, .sees_nulls = true},
    {"hive_url_part", "ss>s", .row = url_part},
    {"hive_url_parts", "ss*>S", .row = url_parts, .sees_nulls = true},
    {0},
};
