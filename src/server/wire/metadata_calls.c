#include "server/wire/metadata_calls.h"

#include "server/statement/metadata.h"

static const OperationType operation_types[] = {
    [INQUIRY_CATALOGS] = OPERATION_GET_CATALOGS,       [INQUIRY_SCHEMAS] = OPERATION_GET_SCHEMAS,
    [INQUIRY_TABLE_TYPES] = OPERATION_GET_TABLE_TYPES, [INQUIRY_TABLES] = OPERATION_GET_TABLES,
    [INQUIRY_COLUMNS] = OPERATION_GET_COLUMNS,         [INQUIRY_TYPES] = OPERATION_GET_TYPE_INFO,
    [INQUIRY_FUNCTIONS] = OPERATION_GET_FUNCTIONS,     [INQUIRY_PRIMARY_KEYS] = OPERATION_OTHER,
    [INQUIRY_CROSS_REFERENCE] = OPERATION_OTHER,
};

/* The fields of a request that matter. There are no catalogs, so a catalog's name does not. */
typedef struct {
    InquiryKind kind;
    const HsSessionHandle *session;
    const char *schema;
    const char *name;
    const char *column;
    const GPtrArray *table_types;
    const char *parent_schema;
    const char *parent_name;
} Question;

/* The product is a Question at first, and then its Inquiry. */
static void make_inquiry(Call *call)
{
    g_autofree Question *question = call->product;
    call->product = inquiry_new(question->kind, question->schema, question->name, question->column,
                                question->table_types, &call->error);
    if (call->product)
        inquiry_name_tables(call->product,
                            (const char *[]){question->schema, question->name,
                                             question->parent_schema, question->parent_name});
    call->free_product = (GDestroyNotify)inquiry_free;
}

static void start_inquiry(Call *call, const HsSessionHandle *handle, GError **error)
{
    Server *server = call->client->server;
    Session *session = call_find_session(call, handle, error);
    if (session && call->error)
        g_propagate_error(error, g_steal_pointer(&call->error));
    Operation *operation =
        session && call->product ? session_add_operation(server, session, error) : NULL;
    if (!operation)
        return;
    call_follow(call, operation);
    call->handle_unsent = true;
    metadata_answer(server, operation, g_steal_pointer(&call->product));
}

/* JDBC does not poll these operations, so the reply waits for the answer. */
static bool ask(Call *call, Question question)
{
    g_autoptr(GError) error = NULL;
    if (call->work != make_inquiry)
        call->product = g_memdup2(&question, sizeof question);
    if (!call_do(call, make_inquiry, call->is_heavy))
        return false;
    if (!call->operation)
        start_inquiry(call, question.session, &error);
    Operation *operation = call->operation;
    if (operation && !operation_has_ended(operation))
        return false;
    wire_auto HsExecuteReply *reply = g_object_new(HS_TYPE_EXECUTE_REPLY, NULL);
    if (operation && operation->error) {
        error = g_error_copy(operation->error);
    } else if (operation) {
        call->handle_unsent = false;
        reply->__isset_operation = TRUE;
        reply->operation->operation_type = (gint32)operation_types[question.kind];
        reply->operation->has_result_set = TRUE;
        call_write_handle(reply->operation->id, &operation->handle);
    }
    return call_reply(call, reply, reply->status, error);
}

static bool ask_plainly(Call *call, InquiryKind kind)
{
    const HsSessionRequest *request = call->request;
    return ask(call, (Question){.kind = kind, .session = request->session});
}

static bool ask_by_name(Call *call, InquiryKind kind)
{
    const HsNamesRequest *request = call->request;
    return ask(call, (Question){.kind = kind,
                                .session = request->session,
                                .schema = request->schema,
                                .name = request->name,
                                .column = request->column,
                                .table_types = NULL});
}

bool call_get_catalogs(Call *call)
{
    return ask_plainly(call, INQUIRY_CATALOGS);
}

bool call_get_schemas(Call *call)
{
    return ask_by_name(call, INQUIRY_SCHEMAS);
}

bool call_get_table_types(Call *call)
{
    return ask_plainly(call, INQUIRY_TABLE_TYPES);
}

bool call_get_tables(Call *call)
{
    const HsTablesRequest *request = call->request;
    return ask(call, (Question){.kind = INQUIRY_TABLES,
                                .session = request->session,
                                .schema = request->schema,
                                .name = request->name,
                                .column = NULL,
                                .table_types = request->table_types});
}

bool call_get_columns(Call *call)
{
    return ask_by_name(call, INQUIRY_COLUMNS);
}

bool call_get_type_info(Call *call)
{
    return ask_plainly(call, INQUIRY_TYPES);
}

bool call_get_functions(Call *call)
{
    return ask_by_name(call, INQUIRY_FUNCTIONS);
}

bool call_get_primary_keys(Call *call)
{
    return ask_by_name(call, INQUIRY_PRIMARY_KEYS);
}

bool call_get_cross_reference(Call *call)
{
    const HsCrossReferenceRequest *request = call->request;
    return ask(call, (Question){.kind = INQUIRY_CROSS_REFERENCE,
                                .session = request->session,
                                .schema = request->schema,
                                .name = request->name,
                                .parent_schema = request->parent_schema,
                                .parent_name = request->parent_name});
}
