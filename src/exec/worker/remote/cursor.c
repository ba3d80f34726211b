#include "exec/worker/remote/cursor.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_ID_LENGTH 63
#define MAX_MESSAGE_BYTES 4096

bool cursor_is_id(const char *text)
{
    size_t length = text ? strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-") : 0;
    return length > 0 && length <= MAX_ID_LENGTH && !text[length];
}

static ErrorCode code_of(const json_t *failure)
{
    static const struct {
        const char *name;
        ErrorCode code;
    } codes[] = {
        {"SYNTAX_ERROR", ERR_SYNTAX},        {"TABLE_NOT_FOUND", ERR_TABLE_NOT_FOUND},
        {"SCHEMA_NOT_FOUND", ERR_NOT_FOUND}, {"CATALOG_NOT_FOUND", ERR_NOT_FOUND},
        {"PERMISSION_DENIED", ERR_DENIED},   {"NOT_SUPPORTED", ERR_UNSUPPORTED},
        {"DIVISION_BY_ZERO", ERR_DATA},      {"NUMERIC_VALUE_OUT_OF_RANGE", ERR_DATA},
        {"INVALID_CAST_ARGUMENT", ERR_DATA}, {"ADMINISTRATIVELY_KILLED", ERR_KILLED},
        {"USER_CANCELED", ERR_KILLED},       {"ADMINISTRATIVELY_PREEMPTED", ERR_KILLED},
        {"QUERY_QUEUE_FULL", ERR_REJECTED},  {"QUERY_REJECTED", ERR_REJECTED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (json_text_is(failure, "errorName", codes[i].name))
            return codes[i].code;
    if (json_text_is(failure, "errorType", "USER_ERROR"))
        return ERR_INVALID;
    return json_text_is(failure, "errorType", "INSUFFICIENT_RESOURCES") ? ERR_LIMIT : ERR_PROTOCOL;
}

static bool report_failure(const Cursor *cursor, const json_t *failure, GError **error)
{
    const char *name = json_text_of(failure, "errorName");
    const char *said = json_text_of(failure, "message");
    g_autofree char *message = text_shorten(said ? said : "no reason given", MAX_MESSAGE_BYTES);
    char *rest = message;
    int64_t line = g_str_has_prefix(message, "line ")
                       ? g_ascii_strtoll(message + strlen("line "), &rest, 10)
                       : 0;
    g_autofree char *place = line > cursor->lines_added
                                 ? g_strdup_printf("line %" PRId64, line - cursor->lines_added)
                                 : NULL;
    return error_set(error, code_of(failure), "Trino: %s%s (%.64s)", place ? place : "",
                     place ? rest : message, name ? name : "unnamed error");
}

static bool is_absent(const json_t *member)
{
    return !member || json_is_null(member);
}

static const char *find_flaw(const Cursor *cursor, const json_t *page)
{
    const char *id = json_text_of(page, "id");
    const json_t *stats = json_object_get(page, "stats");
    const json_t *next = json_object_get(page, "nextUri");
    const json_t *data = json_object_get(page, "data");
    if (!cursor_is_id(id) || !json_is_object(stats))
        return "a page lacks the query's id or statistics";
    if (cursor->page && !json_text_is(cursor->page, "id", id))
        return "a page is of another query";
    if (!is_absent(data) && !json_is_array(data))
        return "a page's data is not a list of rows";
    if (!is_absent(next) && !json_is_string(next))
        return "a link is not a URL";
    if (json_is_string(next) && json_equal(next, json_object_get(cursor->page, "nextUri")))
        return "a page links to itself";
    if (is_absent(next) && is_absent(json_object_get(page, "error")) &&
        json_text_is(stats, "state", "FAILED"))
        return "the query failed with no error";
    return NULL;
}

static bool take_page(Cursor *cursor, json_t *page, GError **error)
{
    if (!page)
        return false;
    const char *flaw = find_flaw(cursor, page);
    if (flaw) {
        json_decref(page);
        return trino_nonsense(error, flaw);
    }
    json_decref(cursor->page);
    cursor->page = page;
    const json_t *failure = json_object_get(page, "error");
    return is_absent(failure) || report_failure(cursor, failure, error);
}

bool cursor_open(Cursor *cursor, const char *sql, GError **error)
{
    return take_page(cursor, trino_post(cursor->trino, "/v1/statement", sql, error), error);
}

bool cursor_has_next(const Cursor *cursor)
{
    return json_text_of(cursor->page, "nextUri") != NULL;
}

bool cursor_next(Cursor *cursor, GError **error)
{
    /* So that only one page's rows are in memory at a time. */
    json_object_del(cursor->page, "data");
    const char *next = json_text_of(cursor->page, "nextUri");
    return take_page(cursor, trino_get(cursor->trino, next, error), error);
}

void cursor_clear(Cursor *cursor)
{
    if (cursor_has_next(cursor))
        trino_delete(cursor->trino, json_text_of(cursor->page, "nextUri"));
    g_clear_pointer(&cursor->page, json_decref);
}
