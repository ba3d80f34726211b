#include "storage/remote/s3_upload.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "storage/remote/s3_call.h"

#define PART_BYTES ((size_t)(16 * MIB))
#define MAX_PARTS 10000

typedef struct {
    const Place *place;
    char *query; /* that names the upload */
    GByteArray *answer;
} Upload;

static bool begin(Upload *upload, const char *note, GError **error)
{
    const Address *address = &upload->place->address;
    S3Request request = {"POST", address->key, "uploads=", .body = {(const uint8_t *)"", 0},
                         .answer = upload->answer};
    if (!s3_call(&(Call){0}, upload->place, request, error))
        return false;
    g_autoptr(json_t) begun = s3_parse(upload->answer, NULL);
    if (!s3_text(begun, "UploadId"))
        return error_set(error, ERR_STORAGE, "S3 gave the upload no id");
    g_autofree char *id = g_uri_escape_string(s3_text(begun, "UploadId"), NULL, FALSE);
    upload->query = g_strconcat("uploadId=", id, NULL);
    g_autofree char *path = address_path(address);
    g_autofree char *text = g_strconcat(upload->query, "\n", path, NULL);
    return g_file_set_contents_full(note, text, -1, G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static bool send_parts(const Upload *upload, Bytes contents, GString *list, GError **error)
{
    size_t step = MAX(PART_BYTES, contents.length / MAX_PARTS + 1);
    for (size_t done = 0, number = 1; done < contents.length; done += step, number++) {
        g_autofree char *query = g_strdup_printf("partNumber=%zu&%s", number, upload->query);
        S3Request request = {"PUT", upload->place->address.key, query,
                             .body = {contents.data + done, MIN(step, contents.length - done)},
                             .answer = upload->answer};
        Call call = {0};
        if (!s3_call(&call, upload->place, request, error))
            return false;
        const char *tag = http_header(call.http, "ETag");
        g_autofree char *part = g_markup_printf_escaped(
            "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", number, tag ? tag : "");
        g_string_append(list, part);
    }
    return true;
}

static bool finish(const Upload *upload, Bytes contents, GError **error)
{
    const Place *place = upload->place;
    g_autoptr(GString) list = g_string_new("<CompleteMultipartUpload>");
    if (!send_parts(upload, contents, list, error))
        return false;
    g_string_append(list, "</CompleteMultipartUpload>");
    S3Request request = {"POST",
                         place->address.key,
                         upload->query,
                         .body = {(const uint8_t *)list->str, list->len},
                         .answer = upload->answer,
                         .may_be_missing = true};
    /* An upload is missing too when it was finished by a try whose answer was lost. */
    RemoteInfo info;
    return s3_call(&(Call){0}, place, request, error) && s3_driver.look(place, &info, error) &&
           ((info.kind == REMOTE_FILE && info.bytes == (int64_t)contents.length) ||
            error_set(error, ERR_STORAGE, "S3 has lost the upload"));
}

static bool abandon(const Place *place, const char *query, bool is_cleanup, GError **error)
{
    g_autoptr(GByteArray) answer = g_byte_array_new();
    S3Request request = {"DELETE", place->address.key, query, .answer = answer,
                         .may_be_missing = true};
    return s3_call(&(Call){.is_cleanup = is_cleanup}, place, request, error);
}

bool s3_upload(const Place *place, Bytes contents, const char *note, GError **error)
{
    g_autoptr(GByteArray) answer = g_byte_array_new();
    if (!note || contents.length <= PART_BYTES)
        return s3_call(&(Call){0}, place,
                       (S3Request){"PUT", place->address.key, .body = contents, .answer = answer},
                       error);
    Upload upload = {place, NULL, answer};
    bool is_done = begin(&upload, note, error) && finish(&upload, contents, error);
    if (is_done || (upload.query && abandon(place, upload.query, true, NULL)))
        unlink(note);
    g_free(upload.query);
    return is_done;
}

bool s3_abandon(const Stores *stores, const char *note, GError **error)
{
    g_autofree char *query = NULL;
    if (!g_file_get_contents(note, &query, NULL, error))
        return false;
    char *path = strchr(query, '\n');
    g_auto(Address) address = {0};
    if (path) {
        *path++ = '\0';
        if (address_kind(path) == STORE_S3 && address_parse(path, &address, NULL) &&
            stores_reach(stores, &address) == REACH_INSIDE &&
            !abandon(&(Place){stores, address}, query, false, error))
            return false;
    }
    unlink(note);
    return true;
}
