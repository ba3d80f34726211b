/* Registers a function that is written against the engine's C++ interface. */
#pragma once

#include <duckdb.hpp>
#include <duckdb/catalog/catalog.hpp>

template <class Info, class Make> bool udf_register_native(duckdb_connection connection, Make make)
{
    try {
        Info entry(make());
        duckdb::ClientContext &context =
            *reinterpret_cast<duckdb::Connection *>(connection)->context;
        context.RunFunctionInTransaction(
            [&] { duckdb::Catalog::GetSystemCatalog(context).CreateFunction(context, entry); });
        return true;
    } catch (const std::exception &) {
        return false;
    }
}
