#include "exec/worker/scan/orc/module/search.h"

#include <cstring>

using orc::Literal;
using orc::PredicateDataType;

static PredicateDataType predicate_type(DataType type)
{
    switch (type.kind) {
    case TYPE_STRING:
    case TYPE_VARCHAR:
        return PredicateDataType::STRING;
    case TYPE_DOUBLE:
        return PredicateDataType::FLOAT;
    case TYPE_DECIMAL:
        return PredicateDataType::DECIMAL;
    case TYPE_DATE:
        return PredicateDataType::DATE;
    case TYPE_TIMESTAMP:
        return PredicateDataType::TIMESTAMP;
    default:
        return PredicateDataType::LONG;
    }
}

static Literal literal_of(DataType type, const Constant &constant)
{
    const auto whole = static_cast<int64_t>(constant.whole);
    switch (predicate_type(type)) {
    case PredicateDataType::STRING:
        return {constant.text, strlen(constant.text)};
    case PredicateDataType::FLOAT:
        return {constant.real};
    case PredicateDataType::DECIMAL:
        return {orc::Int128(static_cast<int64_t>(constant.whole >> 64), whole), type.precision,
                type.scale};
    case PredicateDataType::DATE:
        return {PredicateDataType::DATE, whole};
    case PredicateDataType::TIMESTAMP:
        return {divide_down(whole, G_USEC_PER_SEC), 0};
    default:
        return {whole};
    }
}

/* Hive before 0.14 merged bounds wrongly, and Java before ORC-517 those of decimals. */
static bool has_sound_bounds(const orc::Reader &reader, DataType type)
{
    constexpr int MOST_PLAIN_SCALE = 6;
    /* Trino gives a smaller bound an exponent, which the library drops. */
    if (reader.getWriterId() != orc::ORC_JAVA_WRITER)
        return reader.getWriterId() == orc::ORC_CPP_WRITER || type.scale <= MOST_PLAIN_SCALE;
    return reader.getWriterVersion() >= (type.kind == TYPE_DECIMAL ? orc::WriterVersion_ORC_517
                                         : type.kind == TYPE_TIMESTAMP
                                             ? orc::WriterVersion_ORC_135
                                             : orc::WriterVersion_HIVE_8732);
}

/* Equality consults bloom filters, in which writers agree only on the wider integers and text. */
static bool has_sound_filter(DataType type)
{
    return (datatype_is_integer(type) && type.kind != TYPE_TINYINT) || datatype_is_text(type);
}

static void add_range(orc::SearchArgumentBuilder &search, uint64_t column, const Range &range)
{
    const PredicateDataType type = predicate_type(range.type);
    if (range.only) {
        search.startOr();
        for (guint i = 0; i < range.only->len; i++) {
            const Literal value = literal_of(range.type, g_array_index(range.only, Constant, i));
            if (has_sound_filter(range.type))
                search.equals(column, type, value);
            else
                search.between(column, type, value, value);
        }
        search.end();
        return;
    }
    if (range.has_least)
        search.startNot().lessThan(column, type, literal_of(range.type, range.least)).end();
    if (range.has_most)
        search.lessThanEquals(column, type, literal_of(range.type, range.most));
}

std::unique_ptr<orc::SearchArgument> orc_search(const orc::Reader &reader, const orc::Type &row,
                                                const GArray *ranges)
{
    const auto search = orc::SearchArgumentFactory::newBuilder();
    search->startAnd();
    bool has_any = false;
    for (guint i = 0; i < ranges->len; i++) {
        const Range &range = g_array_index(ranges, Range, i);
        if (!has_sound_bounds(reader, range.type))
            continue;
        add_range(*search, row.getSubtype(range.field)->getColumnId(), range);
        has_any = true;
    }
    return has_any ? search->end().build() : nullptr;
}
