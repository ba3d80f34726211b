#include "exec/worker/scan/parquet/statistics.h"

#include <math.h>
#include <string.h>

#include "base/julian.h"
#include "exec/worker/scan/parquet/int96.h"

#define SIGN(a, b) (((a) > (b)) - ((a) < (b)))

enum { OLD_MAX = 1, OLD_MIN, NULL_COUNT, MAX_VALUE = 5, MIN_VALUE };

Statistics statistics_read(Compact *in)
{
    Statistics statistics = {0};
    for (CompactField field = {0}; compact_next(in, &field);) {
        if (compact_is(field, OLD_MAX, COMPACT_BINARY)) {
            statistics.old_max = compact_bytes(in);
        } else if (compact_is(field, OLD_MIN, COMPACT_BINARY)) {
            statistics.old_min = compact_bytes(in);
        } else if (compact_is(field, MAX_VALUE, COMPACT_BINARY)) {
            statistics.max = compact_bytes(in);
        } else if (compact_is(field, MIN_VALUE, COMPACT_BINARY)) {
            statistics.min = compact_bytes(in);
        } else if (compact_is(field, NULL_COUNT, COMPACT_I64)) {
            statistics.nulls = compact_integer(in);
            statistics.has_nulls_counted = true;
        } else {
            compact_skip(in, field);
        }
    }
    return statistics;
}

static uint64_t unsigned_of(const uint8_t *bytes, size_t length)
{
    uint64_t value = 0;
    while (length--)
        value = value << 8 | bytes[length];
    return value;
}

static int64_t signed_of(CompactBytes bound)
{
    uint64_t bits = unsigned_of(bound.at, bound.length);
    return bound.length == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
}

static double real_of(CompactBytes bound)
{
    union {
        uint64_t bits;
        double value;
    } wide = {unsigned_of(bound.at, bound.length)};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    return bound.length == sizeof(float) ? narrow.value : wide.value;
}

static Int96 int96_of(CompactBytes bound)
{
    return (Int96){(int64_t)unsigned_of(bound.at, sizeof(int64_t)),
                   (int32_t)unsigned_of(bound.at + sizeof(int64_t), sizeof(int32_t))};
}

static int compare_bytes(CompactBytes a, CompactBytes b)
{
    int order = memcmp(a.at, b.at, MIN(a.length, b.length));
    return order ? order : SIGN(a.length, b.length);
}

/* Byte `place` of a two's complement number, counted from its end. */
static int decimal_byte(CompactBytes number, size_t place)
{
    if (place < number.length)
        return number.at[number.length - 1 - place];
    return number.at[0] & 0x80 ? 0xff : 0;
}

static int compare_decimals(CompactBytes a, CompactBytes b)
{
    int order = (b.at[0] & 0x80) - (a.at[0] & 0x80);
    for (size_t place = MAX(a.length, b.length); !order && place--;)
        order = decimal_byte(a, place) - decimal_byte(b, place);
    return order;
}

static bool is_unsigned(const Element *leaf)
{
    return leaf->annotation >= ANNOTATION_UINT_8 && leaf->annotation <= ANNOTATION_UINT_64;
}

static bool has_right_size(const Element *leaf, CompactBytes bound)
{
    static const size_t sizes[] = {1, 4, 8, INT96_BYTES, 4, 8};
    if (leaf->physical < PHYSICAL_BYTES)
        return bound.length == sizes[leaf->physical];
    if (leaf->annotation != ANNOTATION_DECIMAL)
        return true;
    return leaf->physical == PHYSICAL_BYTES ? bound.length > 0
                                            : bound.length == (size_t)leaf->length;
}

/* What is not UTF-8 sorts elsewhere once it is read as U+FFFD. */
static bool is_text(CompactBytes bound)
{
    return g_utf8_validate_len((const char *)bound.at, bound.length, NULL);
}

/* A writer that sorts by the wrong rule gives itself away when the values differ in sign. */
static bool are_in_order(const Element *leaf, CompactBytes min, CompactBytes max)
{
    switch (leaf->physical) {
    case PHYSICAL_INT32:
    case PHYSICAL_INT64:
        return is_unsigned(leaf)
                   ? unsigned_of(min.at, min.length) <= unsigned_of(max.at, max.length)
                   : signed_of(min) <= signed_of(max);
    case PHYSICAL_INT96:
        return int96_suits_impala(int96_of(min)) && int96_suits_impala(int96_of(max));
    case PHYSICAL_FLOAT:
    case PHYSICAL_DOUBLE:
        return real_of(min) <= real_of(max);
    default:
        if (leaf->annotation == ANNOTATION_DECIMAL)
            return compare_decimals(min, max) <= 0;
        return compare_bytes(min, max) <= 0 &&
               (leaf->annotation == ANNOTATION_UUID || (is_text(min) && is_text(max)));
    }
}

/* Older writers let a NaN spoil the bounds of its page, and with them those of the chunk. */
static bool is_sorted_rightly(const ParquetField *field, const Writer *writer, bool is_old_pair)
{
    const Element *leaf = &field->element;
    if (datatype_is_real(field->stored.type))
        return leaf->physical < PHYSICAL_BYTES && !is_old_pair && !writer->spoils_real_bounds;
    if (leaf->physical == PHYSICAL_INT96)
        return !is_old_pair && writer->kind == WRITER_IMPALA;
    if (leaf->physical >= PHYSICAL_BYTES)
        return !is_old_pair && !writer->spoils_statistics_of_bytes;
    return !is_old_pair || !is_unsigned(leaf);
}

static bool is_old(const Element *leaf, CompactBytes min)
{
    if (leaf->annotation == ANNOTATION_DATE)
        return signed_of(min) < FIRST_GREGORIAN_DAY;
    if (leaf->annotation == ANNOTATION_TIMESTAMP_MILLIS)
        return signed_of(min) < FIRST_ZONED_INSTANT / 1000;
    return leaf->annotation != ANNOTATION_TIMESTAMP_MICROS || signed_of(min) < FIRST_ZONED_INSTANT;
}

void statistics_judge(const Statistics *statistics, int64_t values, const Writer *writer,
                      ParquetField *leaf)
{
    const Element *element = &leaf->element;
    bool is_old_pair = !statistics->min.at && !statistics->max.at;
    CompactBytes min = is_old_pair ? statistics->old_min : statistics->min;
    CompactBytes max = is_old_pair ? statistics->old_max : statistics->max;
    bool is_all_null = statistics->has_nulls_counted && statistics->nulls == values;
    bool are_sound = min.at && max.at && leaf->stored.type.kind != TYPE_COUNT && !is_all_null &&
                     is_sorted_rightly(leaf, writer, is_old_pair) && has_right_size(element, min) &&
                     has_right_size(element, max) && are_in_order(element, min, max);
    leaf->has_bad_statistics |=
        leaf->is_nested && writer->miscounts_nested_nulls && statistics->has_nulls_counted;
    if (!min.at && !max.at && (is_all_null || !values))
        return;
    leaf->has_bad_statistics |= !are_sound && (min.at || max.at);
    leaf->may_be_absurd |= !are_sound && element->physical == PHYSICAL_INT96;
    leaf->may_be_old |= datatype_is_time(leaf->stored.type) && (!are_sound || is_old(element, min));
}
