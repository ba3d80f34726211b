#include "exec/worker/scan/orc/module/transfer.h"

#include <cstring>
#include <stdexcept>

#include "exec/worker/scan/orc/module/fields.h"

namespace
{

/* One batch and the vector that gets its first `rows` values. */
struct Move {
    const orc::Type &type;
    orc::ColumnVectorBatch &batch;
    duckdb_vector vector;
    uint64_t rows;
    Clock &clock;

    template <class Batch> Batch &From() const
    {
        return dynamic_cast<Batch &>(batch);
    }

    template <class Value> Value *To() const
    {
        return static_cast<Value *>(duckdb_vector_get_data(vector));
    }

    template <class Action> void EachValue(Action action) const
    {
        const char *is_there = batch.hasNulls ? batch.notNull.data() : nullptr;
        for (uint64_t row = 0; row < rows; row++)
            if (!is_there || is_there[row])
                action(row);
    }
};

void MoveAny(const Move &move);

void Require(bool is_sound, const char *fault)
{
    if (!is_sound)
        throw std::runtime_error(std::string("it has ") + fault);
}

template <class Batch> void CopyNumbers(const Move &move)
{
    const auto *numbers = move.From<Batch>().data.data();
    memcpy(move.To<void>(), numbers, move.rows * sizeof *numbers);
}

void MoveDates(const Move &move)
{
    const int64_t *days = move.From<orc::LongVectorBatch>().data.data();
    auto *dates = move.To<int32_t>();
    move.EachValue([&](uint64_t row) {
        Require(days[row] > -INT32_MAX / 2 && days[row] < INT32_MAX / 2, "a date out of range");
        dates[row] = static_cast<int32_t>(move.clock.Date(days[row]));
    });
}

void MoveTimes(const Move &move)
{
    const int64_t *seconds = move.From<orc::TimestampVectorBatch>().data.data();
    const int64_t *nanos = move.From<orc::TimestampVectorBatch>().nanoseconds.data();
    auto *times = move.To<int64_t>();
    const bool is_instant = move.type.getKind() == orc::TIMESTAMP_INSTANT;
    move.EachValue([&](uint64_t row) {
        int64_t micros = 0;
        Require(!__builtin_mul_overflow(seconds[row], G_USEC_PER_SEC, &micros) &&
                    !__builtin_add_overflow(micros, divide_down(nanos[row], 1000), &micros),
                "a timestamp out of range");
        times[row] = move.clock.Time(micros, is_instant);
    });
}

void MoveDecimals(const Move &move)
{
    const DataType type = orc_hive_type(move.type);
    void *values = move.To<void>();
    bool all_fit = true;
    if (auto *wide = dynamic_cast<orc::Decimal128VectorBatch *>(&move.batch)) {
        move.EachValue([&](uint64_t row) {
            const orc::Int128 &units = wide->values[row];
            all_fit &= vector_put_decimal(
                values, type, row, units.getHighBits() * (__int128{1} << 64) + units.getLowBits());
        });
    } else {
        const int64_t *units = move.From<orc::Decimal64VectorBatch>().values.data();
        const auto limit = static_cast<int64_t>(decimal_power(type.precision));
        auto narrow = [&](auto *narrowed) {
            move.EachValue([&](uint64_t row) {
                narrowed[row] = static_cast<std::decay_t<decltype(*narrowed)>>(units[row]);
                all_fit &= units[row] < limit && units[row] > -limit;
            });
        };
        if (type.precision <= 4)
            narrow(move.To<int16_t>());
        else if (type.precision <= 9)
            narrow(move.To<int32_t>());
        else
            narrow(move.To<int64_t>());
    }
    Require(all_fit, "a decimal with more digits than its type");
}

void PutString(const orc::Type &type, duckdb_vector vector, duckdb_string_t *strings, uint64_t row,
               const char *bytes, int64_t length)
{
    Require(length >= 0 && length <= INT32_MAX, "a string of an impossible length");
    const orc::TypeKind kind = type.getKind();
    if (kind == orc::STRING || kind == orc::VARCHAR || kind == orc::CHAR)
        vector_put_text(vector, strings, row, bytes, length, kind == orc::CHAR);
    else
        vector_put_bytes(vector, strings, row, bytes, length);
}

uint64_t CountEntries(const orc::StringDictionary &dictionary)
{
    return dictionary.dictionaryOffset.size() ? dictionary.dictionaryOffset.size() - 1 : 0;
}

void PutEntry(const orc::Type &type, duckdb_vector vector, duckdb_string_t *strings, uint64_t row,
              const orc::StringDictionary &dictionary, uint64_t entry)
{
    Require(entry < CountEntries(dictionary), "a value that is not in its dictionary");
    const int64_t *offsets = dictionary.dictionaryOffset.data() + entry;
    PutString(type, vector, strings, row, dictionary.dictionaryBlob.data() + offsets[0],
              offsets[1] - offsets[0]);
}

void MoveStrings(const Move &move)
{
    auto *strings = move.To<duckdb_string_t>();
    if (move.batch.isEncoded) {
        auto &encoded = move.From<orc::EncodedStringVectorBatch>();
        move.EachValue([&](uint64_t row) {
            PutEntry(move.type, move.vector, strings, row, *encoded.dictionary, encoded.index[row]);
        });
        return;
    }
    char *const *starts = move.From<orc::StringVectorBatch>().data.data();
    const int64_t *lengths = move.From<orc::StringVectorBatch>().length.data();
    move.EachValue([&](uint64_t row) {
        PutString(move.type, move.vector, strings, row, starts[row], lengths[row]);
    });
}

void MoveMember(const Move &move, uint64_t index, orc::ColumnVectorBatch &batch,
                duckdb_vector vector, uint64_t rows)
{
    Require(rows <= batch.numElements, "fewer nested values than it says");
    if (rows)
        MoveAny({*move.type.getSubtype(index), batch, vector, rows, move.clock});
}

/* Gives the number of the lists' elements. */
uint64_t MoveOffsets(const Move &move, const int64_t *offsets)
{
    auto *entries = move.To<duckdb_list_entry>();
    for (uint64_t row = 0; row < move.rows; row++) {
        Require(offsets[row] >= 0 && offsets[row] <= offsets[row + 1], "a list of negative length");
        entries[row] = {static_cast<uint64_t>(offsets[row]),
                        static_cast<uint64_t>(offsets[row + 1] - offsets[row])};
    }
    duckdb_list_vector_reserve(move.vector, offsets[move.rows]);
    duckdb_list_vector_set_size(move.vector, offsets[move.rows]);
    return offsets[move.rows];
}

void MoveLists(const Move &move)
{
    auto &lists = move.From<orc::ListVectorBatch>();
    const uint64_t count = MoveOffsets(move, lists.offsets.data());
    MoveMember(move, 0, *lists.elements, duckdb_list_vector_get_child(move.vector), count);
}

void MoveMaps(const Move &move)
{
    auto &maps = move.From<orc::MapVectorBatch>();
    const uint64_t count = MoveOffsets(move, maps.offsets.data());
    duckdb_vector entries = duckdb_list_vector_get_child(move.vector);
    MoveMember(move, 0, *maps.keys, duckdb_struct_vector_get_child(entries, 0), count);
    MoveMember(move, 1, *maps.elements, duckdb_struct_vector_get_child(entries, 1), count);
}

void MoveStructs(const Move &move)
{
    auto &structs = move.From<orc::StructVectorBatch>();
    for (uint64_t i = 0; i < structs.fields.size(); i++)
        MoveMember(move, i, *structs.fields[i], duckdb_struct_vector_get_child(move.vector, i),
                   move.rows);
}

/* The values of each choice lie together, and are spread out to their rows. */
void MoveChoice(const Move &move, orc::UnionVectorBatch &unions, uint64_t choice)
{
    duckdb_vector field = duckdb_struct_vector_get_child(move.vector, choice + 1);
    uint64_t count = 0;
    move.EachValue([&](uint64_t row) { count += unions.tags[row] == choice; });
    const std::unique_ptr<Dictionary, decltype(&dictionary_free)> values(
        dictionary_new(field, count), dictionary_free);
    MoveMember(move, choice, *unions.children[choice], dictionary_values(values.get()), count);
    duckdb_selection_vector selection = duckdb_create_selection_vector(move.rows);
    sel_t *places = duckdb_selection_vector_get_data_ptr(selection);
    std::fill_n(places, move.rows, count);
    sel_t next = 0;
    move.EachValue(
        [&](uint64_t row) { places[row] = unions.tags[row] == choice ? next++ : count; });
    duckdb_vector_copy_sel(dictionary_values(values.get()), field, selection, move.rows, 0, 0);
    duckdb_destroy_selection_vector(selection);
}

void MoveUnions(const Move &move)
{
    auto &unions = move.From<orc::UnionVectorBatch>();
    memcpy(duckdb_vector_get_data(duckdb_struct_vector_get_child(move.vector, 0)),
           unions.tags.data(), move.rows);
    for (uint64_t choice = 0; choice < unions.children.size(); choice++)
        MoveChoice(move, unions, choice);
}

void MoveValues(const Move &move, TypeKind kind)
{
    switch (kind) {
    case TYPE_BOOLEAN:
    case TYPE_TINYINT:
        return CopyNumbers<orc::ByteVectorBatch>(move);
    case TYPE_SMALLINT:
        return CopyNumbers<orc::ShortVectorBatch>(move);
    case TYPE_INT:
        return CopyNumbers<orc::IntVectorBatch>(move);
    case TYPE_BIGINT:
        return CopyNumbers<orc::LongVectorBatch>(move);
    case TYPE_FLOAT:
        return CopyNumbers<orc::FloatVectorBatch>(move);
    case TYPE_DOUBLE:
        return CopyNumbers<orc::DoubleVectorBatch>(move);
    case TYPE_DECIMAL:
        return MoveDecimals(move);
    case TYPE_DATE:
        return MoveDates(move);
    case TYPE_TIMESTAMP:
        return MoveTimes(move);
    case TYPE_ARRAY:
        return MoveLists(move);
    case TYPE_MAP:
        return MoveMaps(move);
    case TYPE_STRUCT:
        return move.type.getKind() == orc::UNION ? MoveUnions(move) : MoveStructs(move);
    case TYPE_VOID:
        return;
    default:
        return MoveStrings(move);
    }
}

void MoveAny(const Move &move)
{
    const TypeKind kind = orc_hive_type(move.type).kind;
    MoveValues(move, kind);
    const char *is_there = move.batch.notNull.data();
    for (uint64_t row = 0; (move.batch.hasNulls || kind == TYPE_VOID) && row < move.rows; row++)
        if (kind == TYPE_VOID || !is_there[row])
            vector_set_null(move.vector, row);
}

} // namespace

void Transfer::ShowDictionary(orc::EncodedStringVectorBatch &batch, duckdb_vector vector,
                              uint64_t rows)
{
    const uint64_t count = CountEntries(*batch.dictionary);
    if (seen != batch.dictionary) {
        dictionary.reset(dictionary_new(vector, count));
        duckdb_vector values = dictionary_values(dictionary.get());
        auto *strings = static_cast<duckdb_string_t *>(duckdb_vector_get_data(values));
        for (uint64_t entry = 0; entry < count; entry++)
            PutEntry(type, values, strings, entry, *batch.dictionary, entry);
        seen = batch.dictionary;
    }
    uint32_t *places = dictionary_show(dictionary.get(), vector, rows);
    const int64_t *entries = batch.index.data();
    const char *is_there = batch.hasNulls ? batch.notNull.data() : nullptr;
    bool are_sound = true;
    for (uint64_t row = 0; row < rows; row++) {
        const bool is_null = is_there && !is_there[row];
        places[row] = is_null ? count : entries[row];
        are_sound &= is_null || static_cast<uint64_t>(entries[row]) < count;
    }
    Require(are_sound, "a value that is not in its dictionary");
}

void Transfer::Run(orc::ColumnVectorBatch &batch, duckdb_vector vector, uint64_t rows)
{
    auto *strings = dynamic_cast<orc::EncodedStringVectorBatch *>(&batch);
    if (strings && strings->isEncoded)
        ShowDictionary(*strings, vector, rows);
    else
        MoveAny({type, batch, vector, rows, clock});
}
