/*
 * Every CHAR and VARCHAR column of a file passes through here, and nearly all its values fit. It is
 * in C++ because the C interface cannot hand a vector on as it came, with its dictionary.
 */
#include "exec/worker/udf/cut.h"

#include <duckdb.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>

#include "exec/worker/udf/native.h"

namespace
{

using namespace duckdb;

struct Width {
    idx_t characters;
    bool drops_padding;

    idx_t BytesKept(const string_t &text) const
    {
        const char *bytes = text.GetData();
        idx_t kept = text.GetSize();
        if (kept > characters) {
            const char *end = bytes;
            for (idx_t seen = 0; seen < characters && end < bytes + kept; seen++)
                end = g_utf8_next_char(end);
            kept = MinValue<idx_t>(kept, end - bytes);
        }
        while (drops_padding && kept && bytes[kept - 1] == ' ')
            kept--;
        return kept;
    }
};

bool all_fit(Vector &texts, idx_t count, Width width)
{
    UnifiedVectorFormat format;
    texts.ToUnifiedFormat(count, format);
    const string_t *values = UnifiedVectorFormat::GetData<string_t>(format);
    for (idx_t row = 0; row < count; row++) {
        idx_t entry = format.sel->get_index(row);
        if (format.validity.RowIsValid(entry) &&
            width.BytesKept(values[entry]) != values[entry].GetSize())
            return false;
    }
    return true;
}

void cut(DataChunk &arguments, ExpressionState & /*state*/, Vector &result)
{
    Vector &texts = arguments.data[0];
    Width width = {arguments.GetValue(1, 0).GetValue<idx_t>(),
                   arguments.GetValue(2, 0).GetValue<bool>()};
    if (all_fit(texts, arguments.size(), width)) {
        result.Reference(texts);
        return;
    }
    UnaryExecutor::Execute<string_t, string_t>(texts, result, arguments.size(), [&](string_t text) {
        return StringVector::AddString(result, text.GetData(), width.BytesKept(text));
    });
}

} // namespace

bool udf_register_cut(duckdb_connection connection)
{
    return udf_register_native<CreateScalarFunctionInfo>(connection, [] {
        return ScalarFunction("hive_cut",
                              {LogicalType::VARCHAR, LogicalType::INTEGER, LogicalType::BOOLEAN},
                              LogicalType::VARCHAR, cut);
    });
}
