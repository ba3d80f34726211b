/* S3 as a store of files and folders. A folder is there while some key starts with its name. */
#include <curl/curl.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "base/error.h"
#include "storage/remote/s3_call.h"
#include "storage/remote/s3_upload.h"

/* A listing and a header may quote a tag differently. */
static uint64_t version_of(const char *tag)
{
    g_autofree char *bare = g_strstrip(g_strdelimit(g_strdup(tag ? tag : ""), "\"", ' '));
    return XXH3_64bits(bare, strlen(bare));
}

static char *prefix_of(const Place *place)
{
    return g_strconcat(place->address.key, *place->address.key ? "/" : "", NULL);
}

static json_t *fetch_page(const Place *place, const char *after, bool wants_one, GError **error)
{
    g_autofree char *prefix = prefix_of(place);
    g_autoptr(GString) query = g_string_new(NULL);
    if (after) {
        g_string_append_uri_escaped(g_string_append(query, "continuation-token="), after, NULL,
                                    FALSE);
        g_string_append_c(query, '&');
    }
    g_string_append_printf(query, "delimiter=%%2F&encoding-type=url&list-type=2&%sprefix=",
                           wants_one ? "max-keys=1&" : "");
    g_string_append_uri_escaped(query, prefix, NULL, FALSE);
    g_autoptr(GByteArray) answer = g_byte_array_new();
    if (!s3_call(&(Call){0}, place, (S3Request){"GET", "", query->str, .answer = answer}, error))
        return NULL;
    g_autoptr(json_t) page = s3_parse(answer, error);
    if (page && !s3_text(page, "IsTruncated"))
        error_set(error, ERR_STORAGE, "what s3_endpoint answers is not a listing");
    return s3_text(page, "IsTruncated") ? g_steal_pointer(&page) : NULL;
}

static bool look_for_folder(const Place *place, RemoteInfo *info, GError **error)
{
    g_autoptr(json_t) page = fetch_page(place, NULL, true, error);
    if (json_object_get(page, "Contents") || json_object_get(page, "CommonPrefixes") ||
        g_strcmp0(s3_text(page, "IsTruncated"), "true") == 0)
        *info = (RemoteInfo){.kind = REMOTE_FOLDER};
    return page != NULL;
}

static bool look(const Place *place, RemoteInfo *info, GError **error)
{
    g_autoptr(GByteArray) answer = g_byte_array_new();
    g_autoptr(GError) fault = NULL;
    S3Request request = {"HEAD", place->address.key, .answer = answer, .may_be_missing = true};
    Call call = {0};
    *info = (RemoteInfo){0};
    if (!s3_call(&call, place, request, &fault)) {
        /* Only the answer to a GET says why. */
        request.method = "GET";
        request.range = "Range: bytes=0-0";
        bool was_refused = call.exchange && !call.exchange->fault && !call_may_pass(&call);
        if (!was_refused || s3_call(&call, place, request, error))
            g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    const char *length = http_header(call.http, "Content-Length");
    if (call.exchange->status != STATUS_NOT_FOUND) {
        *info = (RemoteInfo){REMOTE_FILE,
                             .bytes = length ? MAX(g_ascii_strtoll(length, NULL, 10), 0) : 0};
        const char *time = http_header(call.http, "Last-Modified");
        info->modified = time ? curl_getdate(time, NULL) : 0;
        info->version = version_of(http_header(call.http, "ETag"));
    }
    /* Some tools mark a folder with an empty object of its very name. */
    return info->bytes || look_for_folder(place, info, error);
}

static RemoteInfo info_of(const json_t *object)
{
    const char *size = s3_text(object, "Size");
    const char *time = s3_text(object, "LastModified");
    g_autoptr(GDateTime) modified = time ? g_date_time_new_from_iso8601(time, NULL) : NULL;
    return (RemoteInfo){REMOTE_FILE, size ? MAX(g_ascii_strtoll(size, NULL, 10), 0) : 0,
                        modified ? g_date_time_to_unix(modified) : 0,
                        version_of(s3_text(object, "ETag"))};
}

static void visit_page(const Place *place, const json_t *page, bool folders, EntryVisit *visit,
                       void *data)
{
    g_autofree char *prefix = prefix_of(place);
    const json_t *entries = json_object_get(page, folders ? "CommonPrefixes" : "Contents");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        g_autofree char *written = g_strdup(s3_text(entry, folders ? "Prefix" : "Key"));
        g_autofree char *key = written && s3_text(page, "EncodingType")
                                   ? g_uri_unescape_string(g_strdelimit(written, "+", ' '), NULL)
                                   : g_strdup(written);
        if (!key || !g_str_has_prefix(key, prefix))
            continue;
        char *name = key + strlen(prefix);
        *strchrnul(name, '/') = '\0';
        RemoteInfo info = folders ? (RemoteInfo){.kind = REMOTE_FOLDER} : info_of(entry);
        visit(name, &info, data);
    }
}

static bool list(const Place *place, EntryVisit *visit, void *data, GError **error)
{
    for (g_autofree char *after = NULL;;) {
        g_autoptr(json_t) page = fetch_page(place, after, false, error);
        if (!page)
            return false;
        visit_page(place, page, false, visit, data);
        visit_page(place, page, true, visit, data);
        const char *next = s3_text(page, "NextContinuationToken");
        if (!g_str_equal(s3_text(page, "IsTruncated"), "true"))
            return true;
        if (!next || g_strcmp0(next, after) == 0)
            return error_set(error, ERR_STORAGE, "S3 does not say how its listing goes on");
        g_free(after);
        after = g_strdup(next);
    }
}

static bool fetch(const Place *place, const RemoteInfo *info, int64_t offset, size_t length,
                  GByteArray *out, GError **error)
{
    g_autofree char *range =
        g_strdup_printf("Range: bytes=%" PRId64 "-%" PRId64, offset, offset + (int64_t)length - 1);
    S3Request request = {"GET", place->address.key, .range = range, .answer = out,
                         .may_be_missing = true};
    Call call = {0};
    g_autoptr(GError) fault = NULL;
    if (!s3_call(&call, place, request, &fault) &&
        (!call.exchange || call.exchange->status != STATUS_BAD_RANGE)) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (call.exchange->status >= STATUS_MOVED ||
        version_of(http_header(call.http, "ETag")) != info->version)
        return error_set(error, ERR_STORAGE, REMOTE_REPLACED);
    return out->len == length ||
           error_set(error, ERR_STORAGE, "S3 sent %u bytes of it for %zu", out->len, length);
}

static bool mark(const Place *place, const char *method, const char *key, GError **error)
{
    g_autoptr(GByteArray) answer = g_byte_array_new();
    bool puts = g_str_equal(method, "PUT");
    S3Request request = {method, key, .body.data = puts ? (const uint8_t *)"" : NULL,
                         .answer = answer, .may_be_missing = !puts};
    return s3_call(&(Call){0}, place, request, error);
}

/* Hadoop marks an empty folder so too. */
static bool make_folder(const Place *place, GError **error)
{
    g_autofree char *prefix = prefix_of(place);
    return mark(place, "PUT", prefix, error);
}

static bool remove_key(const Place *place, bool is_folder, GError **error)
{
    g_autofree char *prefix = prefix_of(place);
    return mark(place, "DELETE", is_folder ? prefix : place->address.key, error);
}

const StoreDriver s3_driver = {look, list, fetch, s3_upload, make_folder, remove_key};
