#include "server/wire/fetch.h"

#include <string.h>

#include "base/error.h"
#include "hs2/rowset.h"

/* Clients go on until a batch is empty, so one may have fewer rows than they asked for. */
#define MAX_FETCH_BYTES ((size_t)2 * MIB)
/* A client goes on reading a reply after its pool has had to give way, so that must be brief. */
#define BRIEF_FETCH_BYTES ((size_t)64 * KIB)
#define MAX_LOG_BYTES UNCOUNTED_BYTES
/* A column takes as long to set up and write as this many bytes of its values. */
#define COLUMN_WEIGHT 512

static guint rows_wanted(const HsFetchRequest *request)
{
    return request->max_rows > 0 ? (guint)MIN(request->max_rows, G_MAXINT)
                                 : WIRE_DEFAULT_FETCH_ROWS;
}

static bool fetch_log(Call *call, Operation *operation)
{
    const HsFetchRequest *request = call->request;
    g_autoptr(GPtrArray) columns = columns_new();
    columns_add(columns, "operation_log", (DataType){.kind = TYPE_STRING}, NULL);
    g_autoptr(Batch) lines = batch_new(columns);
    guint first = request->orientation == FETCH_FIRST ? 0 : operation->log_lines_fetched;
    guint next = first;
    while (next < operation->log->len && next - first < rows_wanted(request) &&
           batch_bytes(lines) < MAX_LOG_BYTES)
        batch_add_text(&lines->columns[0], operation->log->pdata[next++]);
    operation->log_lines_fetched = next;
    rowset_write(call->codec, call->reply, &call->header, lines, first, false);
    return true;
}

static bool prepare_fetch(Operation *operation, int32_t orientation, GError **error)
{
    if (!operation->columns)
        return error_set(error, ERR_WRONG_STATE, "The statement has no result set");
    if (orientation == FETCH_FIRST)
        return operation_rewind(operation, error);
    return orientation == FETCH_NEXT ||
           error_set(error, ERR_UNSUPPORTED, "Only FETCH_NEXT and FETCH_FIRST are supported");
}

static void write_rows(Call *call)
{
    Portion *portion = &call->portion;
    g_autoptr(Batch) batch = batch_new(portion->columns);
    if (cursor_read(portion, batch, &call->error))
        rowset_write(call->codec, call->reply, &call->header, batch, portion->first_row,
                     portion->has_more);
    else
        call_reply_status(call, call->error);
}

static bool send_rows(Call *call, Operation *operation)
{
    Portion *portion = &call->portion;
    size_t room = payer_has_waited(&call->client->payer) ? BRIEF_FETCH_BYTES : MAX_FETCH_BYTES;
    if (!client_has_room(call->client, room))
        room = UNCOUNTED_BYTES;
    if (!operation_lend_rows(operation, rows_wanted(call->request), room, portion))
        return call_reply_status(call, operation->error);
    g_autoptr(GError) refusal = NULL;
    /* Clients take an empty batch for the end of the result. */
    bool waits = portion->has_more && !portion->rows;
    if (waits || !client_reserve(call->client, portion->bytes, &refusal)) {
        operation_return_rows(operation, portion, NULL);
        return !waits && call_reply_status(call, refusal);
    }
    size_t weight = portion->weight + (size_t)portion->columns->len * COLUMN_WEIGHT;
    return call_do(call, write_rows, weight > LIGHT_BYTES);
}

bool call_fetch(Call *call)
{
    if (call->work == write_rows)
        return true;
    const HsFetchRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    Operation *operation = call_find_operation(call, request->operation, &error);
    if (!operation)
        return call_reply_status(call, error);
    if (request->fetch_type == FETCH_LOG)
        return fetch_log(call, operation);
    /* Another connection is fetching. */
    if (!operation->cursor && !operation->error)
        return false;
    if (!prepare_fetch(operation, request->orientation, &error))
        return call_reply_status(call, error);
    return !operation_awaits_columns(operation) && send_rows(call, operation);
}
