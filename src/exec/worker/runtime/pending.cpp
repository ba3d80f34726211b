/* In C++ because the C interface streams only what was prepared, and so plans it twice. */
#include "exec/worker/runtime/pending.h"

#include <duckdb/main/capi/capi_internal.hpp>

using namespace duckdb;

bool pending_start(duckdb_connection connection, const char *sql, duckdb_pending_result *pending)
{
    auto *started = new PendingStatementWrapper{
        reinterpret_cast<Connection *>(connection)->PendingQuery(sql, true), true};
    *pending = reinterpret_cast<duckdb_pending_result>(started);
    return !started->statement->HasError();
}
