#include "storage/remote/s3_call.h"

#include <string.h>

#include "base/error.h"
#include "storage/remote/keys.h"

#define MAX_XML_DEPTH 16

/* The elements that are open, and the text of the innermost. */
typedef struct {
    json_t *open[MAX_XML_DEPTH];
    int depth;
    GString *text;
} Parsing;

static void on_start(GMarkupParseContext *context G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
                     const char **keys G_GNUC_UNUSED, const char **values G_GNUC_UNUSED, void *data,
                     GError **error)
{
    Parsing *parsing = data;
    g_string_truncate(parsing->text, 0);
    if (parsing->depth + 1 < MAX_XML_DEPTH)
        parsing->open[++parsing->depth] = json_object();
    else
        error_set(error, ERR_LIMIT, "It nests too deep");
}

static void on_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length,
                    void *data, GError **error G_GNUC_UNUSED)
{
    g_string_append_len(((Parsing *)data)->text, text, (gssize)length);
}

static void on_end(GMarkupParseContext *context G_GNUC_UNUSED, const char *name, void *data,
                   GError **error G_GNUC_UNUSED)
{
    Parsing *parsing = data;
    g_autoptr(json_t) element = parsing->open[parsing->depth--];
    json_t *parent = parsing->open[parsing->depth];
    if (!json_object_get(parent, name))
        json_object_set_new(parent, name, json_array());
    json_array_append_new(json_object_get(parent, name), json_object_size(element)
                                                             ? json_incref(element)
                                                             : json_string(parsing->text->str));
}

json_t *s3_parse(const GByteArray *answer, GError **error)
{
    static const GMarkupParser parser = {on_start, on_end, on_text, NULL, NULL};
    g_autoptr(GString) text = g_string_new(NULL);
    Parsing parsing = {.open = {json_object()}, .text = text};
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &parsing, NULL);
    bool is_whole =
        answer->len &&
        g_markup_parse_context_parse(context, (const char *)answer->data, answer->len, NULL) &&
        g_markup_parse_context_end_parse(context, NULL);
    json_t *root = json_array_get(json_object_iter_value(json_object_iter(parsing.open[0])), 0);
    root = is_whole && json_is_object(root) ? json_incref(root) : NULL;
    for (int i = 0; i <= parsing.depth; i++)
        json_decref(parsing.open[i]);
    if (!root)
        error_set(error, ERR_STORAGE, "what s3_endpoint answers is not S3's XML");
    return root;
}

const char *s3_text(const json_t *element, const char *name)
{
    return json_string_value(json_array_get(json_object_get(element, name), 0));
}

static bool send_signed(Call *call, const Place *place, const S3Request *request, GError **error)
{
    const Stores *stores = place->stores;
    g_auto(Keys) keys = {0};
    if (!keys_load(stores->s3_credentials_file, &keys, error))
        return false;
    g_autofree char *key = address_escape(request->key);
    g_autofree char *url = g_strconcat(stores->s3_endpoint, "/", place->address.authority, "/", key,
                                       request->query ? "?" : "", request->query, NULL);
    g_autofree char *digest = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, request->body.data ? request->body.data : (const uint8_t *)"",
        request->body.length);
    g_autofree char *payload = g_strconcat("x-amz-content-sha256: ", digest, NULL);
    g_autofree char *token = g_strconcat("x-amz-security-token: ", keys.token, NULL);
    const char *headers[5] = {payload};
    size_t count = 1;
    if (keys.token)
        headers[count++] = token;
    if (request->range)
        headers[count++] = request->range;
    if (request->body.data)
        headers[count++] = "Content-Type: application/octet-stream";
    HttpSigning signing = {stores->s3_region, keys.id, keys.secret};
    return call_send(call,
                     (HttpRequest){.method = request->method,
                                   .url = url,
                                   .body = request->body.data,
                                   .body_length = request->body.length,
                                   .headers = headers,
                                   .signing = keys.id ? &signing : NULL,
                                   .answer = request->answer},
                     error);
}

/* Only the code, as a message may quote the request with its key. */
static char *error_code_of(const Call *call, const S3Request *request)
{
    /* Joining an upload's parts can fail after its answer has begun. */
    bool may_have_failed =
        call->exchange->status >= STATUS_MOVED || g_str_equal(request->method, "POST");
    g_autoptr(json_t) answer = may_have_failed ? s3_parse(request->answer, NULL) : NULL;
    return g_strdup(s3_text(answer, "Code"));
}

static bool is_one_of(const char *code, const char *const *codes)
{
    return code && g_strv_contains(codes, code);
}

static bool refuse(const Call *call, const char *code, GError **error)
{
    static const char *const of_keys[] = {"InvalidAccessKeyId",
                                          "SignatureDoesNotMatch",
                                          "ExpiredToken",
                                          "InvalidToken",
                                          "InvalidTokenId",
                                          "AccessDenied",
                                          NULL};
    static const char *const of_region[] = {"PermanentRedirect", "AuthorizationHeaderMalformed",
                                            "IllegalLocationConstraintException", NULL};
    g_autofree char *detail =
        g_strconcat(code,
                    is_one_of(code, of_keys)     ? "; check the server's keys and their rights"
                    : is_one_of(code, of_region) ? "; check s3_region"
                                                 : "",
                    NULL);
    return call_fail(call, "S3", detail, error);
}

bool s3_call(Call *call, const Place *place, S3Request request, GError **error)
{
    static const char *const passing[] = {"InternalError", "SlowDown", "RequestTimeout",
                                          "ServiceUnavailable", NULL};
    *call = (Call){.stores = place->stores, .is_cleanup = call->is_cleanup};
    while (send_signed(call, place, &request, error)) {
        long status = call->exchange->fault ? 0 : call->exchange->status;
        g_autofree char *code = error_code_of(call, &request);
        if ((status >= STATUS_OK && status < STATUS_MOVED && !code) ||
            (status == STATUS_NOT_FOUND && request.may_be_missing &&
             g_strcmp0(code, "NoSuchBucket") != 0))
            return true;
        if (!(call_may_pass(call) || is_one_of(code, passing)) || !call_back_off(call))
            return refuse(call, code, error);
    }
    return false;
}
