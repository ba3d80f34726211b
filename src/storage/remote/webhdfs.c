/* HDFS, through the REST interface of its NameNodes and DataNodes. */
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/json.h"
#include "storage/remote/call.h"
#include "storage/remote/driver.h"
#include "storage/remote/hdfs_login.h"

typedef struct {
    const char *method;
    const char *query;
    bool has_data; /* so a DataNode does the work */
    Bytes body;
    GByteArray *answer;
} Request;

/* Counts the times that a NameNode was given up for the next. */
static atomic_uint failovers;

static char *name_node(const Place *place, unsigned turn)
{
    const Address *address = &place->address;
    char **urls = place->stores->webhdfs_urls;
    g_autofree char *named = stores_named_node(address);
    if (g_str_equal(address->scheme, "hdfs") || g_strv_contains((const char **)urls, named))
        return g_strdup(urls[turn % g_strv_length(urls)]);
    return g_steal_pointer(&named);
}

static bool follow(Call *call, HdfsLogin *login, const char *from, Request request, GError **error)
{
    static const char *const headers[] = {"Content-Type: application/octet-stream", NULL};
    g_autofree char *url = g_strdup(http_header(call->http, "Location"));
    if (!url || !(g_str_has_prefix(url, "https://") ||
                  (g_str_has_prefix(url, "http://") && g_str_has_prefix(from, "http://"))))
        return error_set(error, ERR_STORAGE, "the NameNode names no DataNode that is as safe");
    hdfs_login_note_redirect(login, url);
    return call_send(call,
                     (HttpRequest){.method = request.method,
                                   .url = url,
                                   .body = request.body.data,
                                   .body_length = request.body.length,
                                   .headers = request.body.data ? headers : NULL,
                                   .answer = request.answer},
                     error);
}

static json_t *parse(const GByteArray *answer)
{
    return json_loadb((const char *)answer->data, answer->len, 0, NULL);
}

/* Its message may go on with a stack trace. */
static bool refuse(const Call *call, const json_t *exception, GError **error)
{
    const char *message = json_text_of(exception, "message");
    g_autofree char *line = message ? g_strndup(message, strcspn(message, "\n")) : NULL;
    g_autofree char *detail = hdfs_login_explain(call, line);
    return call_fail(call, "HDFS", detail, error);
}

/* What is missing is no error. */
static bool ask(const Place *place, Request request, bool *is_missing, GError **error)
{
    static const char *const passing[] = {"StandbyException", "RetriableException",
                                          "SafeModeException", "ObserverRetryOnActiveException",
                                          NULL};
    g_autofree char *key = address_escape(place->address.key);
    g_auto(HdfsLogin) login = {0};
    for (Call call = {.stores = place->stores};;) {
        unsigned turn = failovers;
        g_autofree char *node = name_node(place, turn);
        if (!hdfs_login_prepare(&login, place->stores, node, request.has_data, error))
            return false;
        g_autofree char *url =
            g_strconcat(node, "/webhdfs/v1/", key, "?op=", request.query, login.query, NULL);
        HttpRequest first = {.method = request.method,
                             .url = url,
                             .answer = request.answer,
                             .headers = (const char *[]){login.header, NULL}};
        if (!call_send(&call, first, error))
            return false;
        bool is_passed_on = request.has_data && call.exchange->status == STATUS_REDIRECT;
        if (is_passed_on && !follow(&call, &login, url, request, error))
            return false;
        long status = call.exchange->fault ? 0 : call.exchange->status;
        g_autoptr(json_t) answer = status >= STATUS_MOVED ? parse(request.answer) : NULL;
        const json_t *exception = json_object_get(answer, "RemoteException");
        const char *kind = json_text_of(exception, "exception");
        /* To all but its superuser, HDFS denies a look beneath a file. */
        const char *message = json_text_of(exception, "message");
        *is_missing = g_strcmp0(kind, "FileNotFoundException") == 0 ||
                      (g_str_equal(request.method, "GET") && message &&
                       strstr(message, "is not a directory"));
        if (*is_missing ||
            (status >= STATUS_OK && status < STATUS_MOVED && (is_passed_on || !request.body.data)))
            return true;
        if (hdfs_login_may_do_better(&login, status, kind))
            continue;
        if (!call_may_pass(&call) && !(kind && g_strv_contains(passing, kind)))
            return refuse(&call, exception, error);
        if (!is_passed_on)
            atomic_compare_exchange_strong(&failovers, &turn, turn + 1);
        if (!call_back_off(&call))
            return refuse(&call, exception, error);
    }
}

/* Sets *found to that member of the answer, or to NULL if the path is missing. */
static bool ask_for(const Place *place, const char *method, const char *query, const char *member,
                    json_t **found, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bool is_missing = false;
    if (!ask(place, (Request){method, query, .answer = bytes}, &is_missing, error))
        return false;
    g_autoptr(json_t) answer = is_missing ? NULL : parse(bytes);
    *found = json_incref(json_object_get(answer, member));
    return is_missing || *found || error_set(error, ERR_STORAGE, "the answer is not WebHDFS's");
}

static RemoteInfo info_of(const json_t *status)
{
    if (!json_text_is(status, "type", "FILE"))
        return (RemoteInfo){.kind = status ? REMOTE_FOLDER : REMOTE_MISSING};
    int64_t facts[] = {json_integer_of(status, "length"),
                       json_integer_of(status, "modificationTime"),
                       json_integer_of(status, "fileId")};
    return (RemoteInfo){REMOTE_FILE, MAX(facts[0], 0), facts[1] / 1000,
                        XXH3_64bits(facts, sizeof facts)};
}

static bool look(const Place *place, RemoteInfo *info, GError **error)
{
    g_autoptr(json_t) status = NULL;
    bool looked = ask_for(place, "GET", "GETFILESTATUS", "FileStatus", &status, error);
    *info = info_of(status);
    return looked;
}

static bool list(const Place *place, EntryVisit *visit, void *data, GError **error)
{
    for (g_autoptr(GString) query = g_string_new("LISTSTATUS_BATCH");;) {
        g_autoptr(json_t) page = NULL;
        if (!ask_for(place, "GET", query->str, "DirectoryListing", &page, error))
            return false;
        const json_t *statuses = json_object_get(
            json_object_get(json_object_get(page, "partialListing"), "FileStatuses"), "FileStatus");
        const char *name = NULL;
        for (size_t i = 0; i < json_array_size(statuses); i++) {
            RemoteInfo info = info_of(json_array_get(statuses, i));
            if ((name = json_text_of(json_array_get(statuses, i), "pathSuffix")))
                visit(name, &info, data);
        }
        if (!json_integer_of(page, "remainingEntries"))
            return true;
        if (!name)
            return error_set(error, ERR_STORAGE, "HDFS does not say how its listing goes on");
        g_string_append_uri_escaped(g_string_assign(query, "LISTSTATUS_BATCH&startAfter="), name,
                                    NULL, FALSE);
    }
}

/* A read cannot name the version that it wants, so the file is looked at afterwards. */
static bool fetch(const Place *place, const RemoteInfo *info, int64_t offset, size_t length,
                  GByteArray *out, GError **error)
{
    g_autofree char *query = g_strdup_printf("OPEN&offset=%" PRId64 "&length=%zu", offset, length);
    g_autoptr(GError) fault = NULL;
    bool is_missing = false;
    bool was_sent = ask(place, (Request){"GET", query, true, .answer = out}, &is_missing, &fault);
    RemoteInfo now = *info;
    if (was_sent && !look(place, &now, error))
        return false;
    if (is_missing || now.kind != REMOTE_FILE || now.version != info->version)
        return error_set(error, ERR_STORAGE, REMOTE_REPLACED);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    return was_sent &&
           (out->len == length ||
            error_set(error, ERR_STORAGE, "HDFS sent %u bytes of it for %zu", out->len, length));
}

/* It overwrites, since an earlier try may have left a part. */
static bool put(const Place *place, Bytes contents, const char *note G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GByteArray) answer = g_byte_array_new();
    bool is_missing = false;
    RemoteInfo info;
    return ask(place, (Request){"PUT", "CREATE&overwrite=true", true, contents, answer},
               &is_missing, error) &&
           look(place, &info, error) &&
           ((info.kind == REMOTE_FILE && info.bytes == (int64_t)contents.length) ||
            error_set(error, ERR_STORAGE, "HDFS did not keep all of it"));
}

static bool make_folder(const Place *place, GError **error)
{
    g_autoptr(json_t) is_made = NULL;
    return ask_for(place, "PUT", "MKDIRS", "boolean", &is_made, error) &&
           (json_is_true(is_made) || error_set(error, ERR_STORAGE, "HDFS did not make it"));
}

static bool remove_path(const Place *place, bool is_folder G_GNUC_UNUSED, GError **error)
{
    g_autoptr(json_t) was_there = NULL;
    return ask_for(place, "DELETE", "DELETE&recursive=false", "boolean", &was_there, error);
}

const StoreDriver webhdfs_driver = {look, list, fetch, put, make_folder, remove_path};
