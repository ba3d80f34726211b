/* JSON and URLs, as Impala takes them apart. */
#include "base/json.h"
#include "base/reader.h"
#include "exec/worker/udf/impala/functions.h"
#include "sql/query/function/java/document.h"

#define MAX_INDEX_DIGITS 9

/* A key or an index. With neither, it takes every member. */
typedef struct {
    bool in_array;
    UdfText key;
    int index;
} Step;

static void skip_spaces(Reader *path)
{
    while (reader_take(path, ' '))
        continue;
}

static bool take_step(Reader *path, Step *step)
{
    *step = (Step){.in_array = reader_take(path, '['), .index = -1};
    if (!step->in_array && !reader_take(path, '.'))
        return false;
    skip_spaces(path);
    bool is_valid = reader_take(path, '*');
    if (!is_valid && step->in_array) {
        is_valid = reader_take_number(path, MAX_INDEX_DIGITS, &step->index);
    } else if (!is_valid) {
        step->key.at = path->at;
        while (!reader_at_end(path) &&
               (g_ascii_isalnum(*path->at) || *path->at == '_' || *path->at == '-'))
            path->at++;
        is_valid = (step->key.length = (size_t)(path->at - step->key.at)) > 0;
    }
    skip_spaces(path);
    return is_valid && (!step->in_array || reader_take(path, ']'));
}

static void follow(json_t *value, Step step, json_t *found)
{
    const char *key = NULL;
    json_t *member = NULL;
    if (step.key.at)
        json_array_append(found, json_object_getn(value, step.key.at, step.key.length));
    else if (step.index >= 0)
        json_array_append(found, json_array_get(value, (size_t)step.index));
    else if (step.in_array)
        json_array_extend(found, value);
    else
        json_object_foreach (value, key, member)
            json_array_append(found, member);
}

/* Several results come as an array, and one as itself. */
static bool json_path(UdfCall *call)
{
    UdfText text = udf_text(call, 0), written = udf_text(call, 1);
    Reader path = reader_trimmed(written.at, written.length);
    g_autoptr(json_t) found = json_array();
    json_t *document = json_loadb(text.at, text.length, JSON_DECODE_ANY, NULL);
    /* Jansson refuses the longest numbers. */
    if (!document && !(document = document_read(text.at, text.length)))
        return false;
    json_array_append_new(found, document);
    bool is_valid = reader_take(&path, '$');
    for (Step step; is_valid && !reader_at_end(&path);) {
        skip_spaces(&path);
        is_valid = take_step(&path, &step);
        g_autoptr(json_t) before = g_steal_pointer(&found);
        found = json_array();
        for (size_t i = 0; is_valid && i < json_array_size(before); i++)
            follow(json_array_get(before, i), step, found);
    }
    if (!is_valid)
        return udf_fail(call, "Failed to parse the JSON path '%.*s'", (int)MIN(written.length, 100),
                        written.at);
    return document_write(json_array_size(found) > 1 ? found : json_array_get(found, 0), call->out);
}

static bool give_until(UdfCall *call, const char *start, const char *ends)
{
    if (start)
        udf_append(call, (UdfText){start, strcspn(start, ends)});
    return start != NULL;
}

static const char *after(const char *text, const char *mark)
{
    const char *found = strstr(text, mark);
    return found ? found + strlen(mark) : NULL;
}

static char *url_of(const UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return g_strstrip(g_strndup(text.at, text.length));
}

static bool url_part(UdfCall *call)
{
    enum { PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, FILE_PART, QUERY, REF };
    static const char *const names[] = {"PROTOCOL", "AUTHORITY", "USERINFO", "HOST",
                                        "PATH",     "FILE",      "QUERY",    "REF"};
    size_t part = 0;
    while (!udf_text_is(udf_text(call, 1), names[part], strlen(names[part])))
        if (++part == G_N_ELEMENTS(names))
            return udf_fail(call, "A URL's parts are PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, "
                                  "FILE, QUERY and REF");
    g_autofree char *url = url_of(call);
    const char *rest = after(url, "://");
    if (!rest)
        return false;
    const char *user_end = memchr(rest, '@', strcspn(rest, "/?")),
               *path = rest + strcspn(rest, "/");
    switch (part) {
    case PROTOCOL:
        udf_append(call, (UdfText){url, (size_t)(rest - url) - strlen("://")});
        return true;
    case AUTHORITY:
        return give_until(call, rest, "/?");
    case USERINFO:
        return user_end && give_until(call, rest, "@");
    case HOST:
        return give_until(call, user_end ? user_end + 1 : rest, ":/?");
    case PATH:
    case FILE_PART:
        return give_until(call, path, part == PATH && strchr(path, '?') ? "?" : "#");
    default:
        return give_until(call, after(rest, part == QUERY ? "?" : "#"), part == QUERY ? "#" : "");
    }
}

static bool url_key(UdfCall *call)
{
    g_autofree char *url = url_of(call);
    UdfText key = udf_text(call, 1);
    for (const char *at = url; (at = strpbrk(at, "?&"));)
        if (strnlen(++at, key.length) == key.length && memcmp(at, key.at, key.length) == 0 &&
            at[key.length] == '=')
            return give_until(call, at + key.length + 1, "&#");
    return false;
}

const Udf udf_impala_documents[] = {
    {"impala_json_path", "ss>s", .row = json_path},
    {"impala_url_part", "ss>s", .row = url_part},
    {"impala_url_key", "ss>s", .row = url_key},
    {0},
};
