/*
 * A cast before the engine's avg costs more than the sum does, so this converts as it adds. It is
 * in C++ because the C interface would first copy each vector that has a dictionary.
 */
#include "exec/worker/udf/average.h"

#include <duckdb.hpp>
#include <duckdb/function/aggregate_function.hpp>
#include <duckdb/parser/parsed_data/create_aggregate_function_info.hpp>

#include "exec/worker/udf/native.h"

namespace
{

using namespace duckdb;

struct Total {
    double sum;
    uint64_t count;

    void Add(double value, uint64_t values)
    {
        sum += value;
        count += values;
    }
};

struct Mean {
    template <class STATE> static void Initialize(STATE &total)
    {
        total = {};
    }

    template <class INTEGER, class STATE, class OP>
    static void Operation(STATE &total, const INTEGER &value, AggregateUnaryInput & /* row */)
    {
        total.Add(static_cast<double>(value), 1);
    }

    template <class INTEGER, class STATE, class OP>
    static void ConstantOperation(STATE &total, const INTEGER &value,
                                  AggregateUnaryInput & /* row */, idx_t count)
    {
        total.Add(static_cast<double>(value) * static_cast<double>(count), count);
    }

    template <class STATE, class OP>
    static void Combine(const STATE &part, STATE &total, AggregateInputData & /* input */)
    {
        total.Add(part.sum, part.count);
    }

    template <class RESULT, class STATE>
    static void Finalize(STATE &total, RESULT &mean, AggregateFinalizeData &row)
    {
        if (total.count)
            mean = total.sum / static_cast<double>(total.count);
        else
            row.ReturnNull();
    }

    static bool IgnoreNull()
    {
        return true;
    }
};

bool has_plain_dictionary(Vector &column)
{
    return column.GetVectorType() == VectorType::DICTIONARY_VECTOR &&
           DictionaryVector::DictionarySize(column).IsValid() &&
           DictionaryVector::SelVector(column).IsSet() &&
           DictionaryVector::Child(column).GetVectorType() == VectorType::FLAT_VECTOR;
}

/* No entry before this one is NULL. Parquet's reader puts its NULL last. */
idx_t valid_prefix(const ValidityMask &validity, idx_t size)
{
    constexpr idx_t step = ValidityMask::BITS_PER_VALUE;
    idx_t end = 0;
    while (end + step <= size && ValidityMask::AllValid(validity.GetValidityEntry(end / step)))
        end += step;
    while (end < size && validity.RowIsValid(end))
        end++;
    return end;
}

/* Parquet's integers mostly have a dictionary, for which the engine has only a general loop. */
template <class INTEGER>
void add_to_groups(Vector inputs[], AggregateInputData &data, idx_t input_count, Vector &groups,
                   idx_t count)
{
    if (!has_plain_dictionary(*inputs) || groups.GetVectorType() != VectorType::FLAT_VECTOR) {
        AggregateFunction::UnaryScatterUpdate<Total, INTEGER, Mean>(inputs, data, input_count,
                                                                    groups, count);
        return;
    }
    Vector &dictionary = DictionaryVector::Child(*inputs);
    const INTEGER *values = FlatVector::GetData<INTEGER>(dictionary);
    const ValidityMask &validity = FlatVector::Validity(dictionary);
    idx_t valid = valid_prefix(validity, DictionaryVector::DictionarySize(*inputs).GetIndex());
    const sel_t *entries = DictionaryVector::SelVector(*inputs).data();
    Total *const *totals = FlatVector::GetData<Total *>(groups);
    for (idx_t row = 0; row < count; row++) {
        idx_t entry = entries[row];
        if (G_LIKELY(entry < valid) || validity.RowIsValid(entry))
            totals[row]->Add(static_cast<double>(values[entry]), 1);
    }
}

template <class INTEGER> AggregateFunction mean_of(const LogicalType &type)
{
    auto function =
        AggregateFunction::UnaryAggregate<Total, INTEGER, double, Mean>(type, LogicalType::DOUBLE);
    function.update = add_to_groups<INTEGER>;
    return function;
}

} // namespace

bool udf_register_average(duckdb_connection connection)
{
    return udf_register_native<CreateAggregateFunctionInfo>(connection, [] {
        AggregateFunctionSet overloads("hive_avg");
        overloads.AddFunction(mean_of<int8_t>(LogicalType::TINYINT));
        overloads.AddFunction(mean_of<int16_t>(LogicalType::SMALLINT));
        overloads.AddFunction(mean_of<int32_t>(LogicalType::INTEGER));
        overloads.AddFunction(mean_of<int64_t>(LogicalType::BIGINT));
        return overloads;
    });
}
