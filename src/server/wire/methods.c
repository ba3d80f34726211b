#include "server/wire/methods.h"

#include "server/wire/fetch.h"
#include "server/wire/impala_calls.h"
#include "server/wire/impala_profile.h"
#include "server/wire/metadata_calls.h"
#include "server/wire/operation_calls.h"
#include "server/wire/session_calls.h"

#define SESSION_OF(Request) ABOUT_SESSION, offsetof(Request, session)
#define OPERATION_OF(Request) ABOUT_OPERATION, offsetof(Request, operation)

static const Method methods[] = {
    {"FetchResults", hs_fetch_request_get_type, OPERATION_OF(HsFetchRequest), call_fetch},
    {"GetOperationStatus", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest),
     call_poll},
    {"ExecuteStatement", hs_execute_request_get_type, SESSION_OF(HsExecuteRequest), call_execute},
    {"GetResultSetMetadata", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest),
     call_get_schema},
    {"CloseOperation", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest),
     call_close_operation},
    {"CancelOperation", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest),
     call_cancel},
    {"GetQueryId", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest),
     call_get_query_id},
    {"OpenSession", hs_open_session_request_get_type, ABOUT_NOTHING, 0, call_open_session},
    {"CloseSession", hs_session_request_get_type, SESSION_OF(HsSessionRequest), call_close_session},
    {"GetInfo", hs_info_request_get_type, SESSION_OF(HsInfoRequest), call_get_info},
    {"SetClientInfo", hs_client_info_request_get_type, SESSION_OF(HsClientInfoRequest),
     call_set_client_info},
    {"GetCatalogs", hs_session_request_get_type, SESSION_OF(HsSessionRequest), call_get_catalogs},
    {"GetSchemas", hs_names_request_get_type, SESSION_OF(HsNamesRequest), call_get_schemas},
    {"GetTableTypes", hs_session_request_get_type, SESSION_OF(HsSessionRequest),
     call_get_table_types},
    {"GetTables", hs_tables_request_get_type, SESSION_OF(HsTablesRequest), call_get_tables},
    {"GetColumns", hs_names_request_get_type, SESSION_OF(HsNamesRequest), call_get_columns},
    {"GetTypeInfo", hs_session_request_get_type, SESSION_OF(HsSessionRequest), call_get_type_info},
    {"GetFunctions", hs_names_request_get_type, SESSION_OF(HsNamesRequest), call_get_functions},
    {"GetPrimaryKeys", hs_names_request_get_type, SESSION_OF(HsNamesRequest),
     call_get_primary_keys},
    {"GetCrossReference", hs_cross_reference_request_get_type, SESSION_OF(HsCrossReferenceRequest),
     call_get_cross_reference},
    {"CloseImpalaOperation", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest),
     call_close_with_count},
    {"GetLog", hs_operation_request_get_type, OPERATION_OF(HsOperationRequest), call_get_log},
    {"GetRuntimeProfile", hs_profile_request_get_type, SESSION_OF(HsProfileRequest),
     call_get_profile},
    {"GetExecSummary", hs_summary_request_get_type, SESSION_OF(HsSummaryRequest), call_get_summary},
    {"PingImpalaHS2Service", hs_session_request_get_type, SESSION_OF(HsSessionRequest), call_ping},
};

const Method *method_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        if (g_strcmp0(name, methods[i].name) == 0)
            return &methods[i];
    return NULL;
}

Session *method_find_session(const Method *method, Call *call)
{
    if (method->subject == ABOUT_NOTHING)
        return NULL;
    const void *handle = G_STRUCT_MEMBER(void *, call->request, method->handle_offset);
    if (method->subject == ABOUT_SESSION)
        return call_find_session(call, handle, NULL);
    const Operation *operation = call_find_operation(call, handle, NULL);
    return operation ? operation->session : NULL;
}

/* Only a call that has something to end is urgent, so a storm of them cannot pass the line. */
Urgency method_urgency(const Method *method, const Call *call)
{
    const Operation *operation = call->operation;
    CallHandler handler = method ? method->handler : NULL;
    if (operation && operation->session &&
        (handler == call_close_operation || handler == call_close_with_count ||
         (handler == call_cancel && !operation_has_ended(operation))))
        return URGENCY_AT_ONCE;
    if (handler == call_close_session &&
        call_find_session(call, ((HsSessionRequest *)call->request)->session, NULL))
        return URGENCY_AT_ONCE;
    return call->is_heavy || (operation && !operation->is_small) ? URGENCY_NONE : URGENCY_SMALL;
}
