/* In C++ because a function of the C interface gets one thread where rows must keep their order. */
#include "exec/worker/scan/decoded/function.h"

#include <duckdb.hpp>
#include <duckdb/catalog/catalog.hpp>
#include <duckdb/parser/parsed_data/create_table_function_info.hpp>

namespace
{

using namespace duckdb;

/* A query that needs no column asks for the first. */
enum : column_t { FILE_INDEX, ROW_NUMBER, FILE_NAME, FIRST_FIELD };

FunctionHost host;

struct Bound : TableFunctionData {
    const Source *source = nullptr;
};

struct Shared : GlobalTableFunctionState {
    vector<column_t> outputs;
    std::unique_ptr<Pass, decltype(&pass_free)> pass{nullptr, pass_free};
    idx_t threads = 1;

    idx_t MaxThreads() const override
    {
        return threads;
    }
};

struct Own : LocalTableFunctionState {
    Cursor cursor{};
    vector<duckdb_vector> vectors;

    ~Own() override
    {
        cursor_close(&cursor);
    }
};

LogicalType TypeOf(const StoredField *field)
{
    static const LogicalTypeId plain[] = {
        LogicalTypeId::BOOLEAN, LogicalTypeId::TINYINT,  LogicalTypeId::SMALLINT,
        LogicalTypeId::INTEGER, LogicalTypeId::BIGINT,   LogicalTypeId::FLOAT,
        LogicalTypeId::DOUBLE,  LogicalTypeId::DECIMAL,  LogicalTypeId::VARCHAR,
        LogicalTypeId::VARCHAR, LogicalTypeId::VARCHAR,  LogicalTypeId::BLOB,
        LogicalTypeId::DATE,    LogicalTypeId::TIMESTAMP};
    static_assert(G_N_ELEMENTS(plain) == TYPE_ARRAY);
    child_list_t<LogicalType> members;
    for (guint i = 0; i < field->children->len; i++)
        members.emplace_back(stored_child(field, i)->alias, TypeOf(stored_child(field, i)));
    switch (field->type.kind) {
    case TYPE_DECIMAL:
        return LogicalType::DECIMAL(field->type.precision, field->type.scale);
    case TYPE_ARRAY:
        return LogicalType::LIST(members[0].second);
    case TYPE_MAP:
        return LogicalType::MAP(members[0].second, members[1].second);
    case TYPE_STRUCT:
        return LogicalType::STRUCT(members);
    case TYPE_VOID:
        return LogicalTypeId::INTEGER;
    default:
        return field->type.kind < TYPE_ARRAY ? plain[field->type.kind] : LogicalTypeId::BLOB;
    }
}

unique_ptr<FunctionData> Bind(ClientContext & /* context */, TableFunctionBindInput &input,
                              vector<LogicalType> &types, vector<string> &names)
{
    auto bound = make_uniq<Bound>();
    bound->source = host.find_source(IntegerValue::Get(input.inputs[0]));
    names = {"file_index", "file_row_number", "filename"};
    types = {LogicalTypeId::BIGINT, LogicalTypeId::BIGINT, LogicalTypeId::VARCHAR};
    for (guint i = 0; i < bound->source->root->children->len; i++) {
        names.push_back("c" + std::to_string(i));
        types.push_back(TypeOf(stored_child(bound->source->root, i)));
    }
    return std::move(bound);
}

unique_ptr<NodeStatistics> CountRows(ClientContext & /* context */, const FunctionData *data)
{
    return make_uniq<NodeStatistics>(static_cast<const Bound *>(data)->source->rows);
}

unique_ptr<GlobalTableFunctionState> Begin(ClientContext & /* context */,
                                           TableFunctionInitInput &input)
{
    const Source *source = static_cast<const Bound &>(*input.bind_data).source;
    auto shared = make_uniq<Shared>();
    vector<guint> fields;
    bool numbers_rows = false;
    for (const column_t column : input.column_ids) {
        shared->outputs.push_back(IsVirtualColumn(column) ? FILE_INDEX : column);
        numbers_rows |= column == ROW_NUMBER;
        if (shared->outputs.back() >= FIRST_FIELD)
            fields.push_back(column - FIRST_FIELD);
    }
    shared->pass.reset(pass_new(source, fields.data(), fields.size(), numbers_rows));
    shared->threads = MaxValue<idx_t>(source->parts, 1);
    return std::move(shared);
}

unique_ptr<LocalTableFunctionState> Join(ExecutionContext & /* context */,
                                         TableFunctionInitInput & /* input */,
                                         GlobalTableFunctionState * /* shared */)
{
    return make_uniq<Own>();
}

void Scan(ClientContext & /* context */, TableFunctionInput &input, DataChunk &output)
{
    const Source *source = static_cast<const Bound &>(*input.bind_data).source;
    auto &shared = static_cast<Shared &>(*input.global_state);
    auto &own = static_cast<Own &>(*input.local_state);
    own.vectors.clear();
    for (idx_t i = 0; i < shared.outputs.size(); i++)
        if (shared.outputs[i] >= FIRST_FIELD)
            own.vectors.push_back(reinterpret_cast<duckdb_vector>(&output.data[i]));
    GError *fault = nullptr;
    const int64_t rows = pass_read(shared.pass.get(), &own.cursor, own.vectors.data(), &fault);
    if (rows < 0) {
        host.note_fault(fault);
        throw InvalidInputException(string("A file cannot be decoded"));
    }
    const guint file = own.cursor.file_index;
    for (idx_t i = 0; rows && i < shared.outputs.size(); i++) {
        if (shared.outputs[i] == FILE_INDEX)
            output.data[i].Reference(Value::BIGINT(file));
        else if (shared.outputs[i] == ROW_NUMBER)
            output.data[i].Sequence(own.cursor.first_row, 1, rows);
        else if (shared.outputs[i] == FILE_NAME)
            output.data[i].Reference(Value(g_array_index(source->files, SourceFile, file).path));
    }
    output.SetCardinality(rows);
}

OperatorPartitionData TellPart(ClientContext & /* context */, TableFunctionGetPartitionInput &input)
{
    return OperatorPartitionData(static_cast<Own &>(*input.local_state).cursor.part);
}

} // namespace

bool function_register(duckdb_connection connection, FunctionHost given)
{
    host = given;
    try {
        TableFunction function(DECODED_FUNCTION, {LogicalTypeId::INTEGER}, Scan, Bind, Begin, Join);
        function.projection_pushdown = true;
        function.cardinality = CountRows;
        function.get_partition_data = TellPart;
        CreateTableFunctionInfo info(function);
        ClientContext &context = *reinterpret_cast<Connection *>(connection)->context;
        context.RunFunctionInTransaction(
            [&] { Catalog::GetSystemCatalog(context).CreateTableFunction(context, info); });
        return true;
    } catch (const std::exception &) {
        return false;
    }
}
