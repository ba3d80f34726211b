/* Iceberg's values, transforms and bounds. */
#include <string.h>

#include "support/suite.h"
#include "table/iceberg/datafile.h"
#include "table/iceberg/transform.h"

static IcebergType type_of(const char *text)
{
    IcebergType type;
    ck_assert(iceberg_type_parse(text, &type, NULL));
    return type;
}

static IcebergValue value_of(const char *type, const char *text)
{
    IcebergBuffer *buffer = until_test_ends(g_new(IcebergBuffer, 1), g_free);
    IcebergValue value;
    ck_assert(iceberg_value_parse(type_of(type), text, strlen(text), buffer, &value));
    return value;
}

static const char *hex(Bytes bytes)
{
    return bytes.data ? kept(iceberg_bytes_to_hex(bytes)) : "none";
}

/* The Iceberg specification's own test values. */
static const struct {
    const char *type, *text;
    int32_t hash;
} hashes[] = {
    {"int", "34", 2017239379},
    {"long", "34", 2017239379},
    {"decimal(9, 2)", "14.20", -500754589},
    {"date", "2017-11-16", -653330422},
    {"time", "22:31:08", -662762989},
    {"timestamp", "2017-11-16T22:31:08", -2047944441},
    {"timestamptz", "2017-11-16T22:31:08.000001", -1207196810},
    {"string", "iceberg", 1210000089},
    {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340},
};

TEST_EACH(hashes_are_the_specified_ones, hashes)
{
    IcebergValue value = value_of(hashes[_i].type, hashes[_i].text);
    ck_assert_int_eq(iceberg_hash(type_of(hashes[_i].type), value), hashes[_i].hash);
}
END_TEST

static const struct {
    const char *type, *text, *form;
} forms[] = {
    {"boolean", "true", "01"},
    {"int", "-2", "feffffff"},
    {"long", "-9223372036854775808", "0000000000000080"},
    {"float", "1.0", "0000803f"},
    {"double", "NaN", "000000000000f87f"},
    {"decimal(9,2)", "0.00", "00"},
    {"decimal(9,2)", "1.28", "0080"},
    {"decimal(9,2)", "-1.28", "80"},
    {"decimal(9,2)", "-1.29", "ff7f"},
    {"decimal(38,0)", "-99999999999999999999999999999999999999",
     "b4c4b357a5793b85f675ddc000000001"},
    {"date", "1969-12-31", "ffffffff"},
    {"time", "00:00:00.000001", "0100000000000000"},
    {"timestamp", "1970-01-01 00:00:01", "40420f0000000000"},
    {"string", "", ""},
    {"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "f79c3e09677c4bbda4793f349cb785e7"},
};

TEST_EACH(a_value_returns_from_its_binary_form, forms)
{
    IcebergType type = type_of(forms[_i].type);
    IcebergBuffer buffer;
    Bytes bytes = iceberg_value_encode(type, value_of(forms[_i].type, forms[_i].text), &buffer);
    ck_assert_str_eq(hex(bytes), forms[_i].form);
    IcebergValue value;
    ck_assert(iceberg_value_decode(type, bytes, &value));
    ck_assert_str_eq(kept(iceberg_value_format(type, value)), forms[_i].text);
}
END_TEST

TEST(a_bound_from_before_a_widening_is_read)
{
    IcebergValue value;
    Bytes bytes = {(const uint8_t *)"\x00\x00\x80\xbf", 4};
    ck_assert(iceberg_value_decode(type_of("double"), bytes, &value) && value.real == -1);
    ck_assert(iceberg_value_decode(type_of("long"), bytes, &value) && value.integer == -1082130432);
    ck_assert(!iceberg_value_decode(type_of("timestamp"), bytes, &value));
}
END_TEST

static const char *const inexact[][2] = {
    {"int", "2.5"},           {"int", "2147483648"},           {"decimal(4,2)", "1.234"},
    {"decimal(4,2)", "100"},  {"date", "2024-01-02 10:00:00"}, {"boolean", "yes"},
    {"uuid", "f79c3e09-677"},
};

TEST_EACH(a_value_that_the_type_cannot_hold_is_not_read, inexact)
{
    IcebergBuffer buffer;
    IcebergValue value;
    const char *text = inexact[_i][1];
    ck_assert(!iceberg_value_parse(type_of(inexact[_i][0]), text, strlen(text), &buffer, &value));
}
END_TEST

static const struct {
    const char *transform, *type, *text, *result;
} results[] = {
    {"bucket[16]", "int", "34", "3"},
    {"bucket[16]", "date", "2017-11-16", "10"},
    {"truncate[10]", "int", "-1", "-10"},
    {"truncate[10]", "long", "19", "10"},
    {"truncate[10]", "int", "-2147483648", "2147483646"},
    {"truncate[50]", "decimal(9,2)", "10.65", "10.50"},
    {"truncate[2]", "string", "é😀x", "é😀"},
    {"truncate[1]", "binary", "é", "c3"},
    {"year", "date", "1969-12-31", "1969"},
    {"month", "timestamp", "1969-12-31 23:59:59.999999", "1969-12"},
    {"month", "date", "2024-03-01", "2024-03"},
    {"day", "timestamp", "1969-12-31 00:00:00", "1969-12-31"},
    {"hour", "timestamp", "1969-12-31 23:00:00.5", "1969-12-31-23"},
    {"identity", "double", "1.5", "1.5"},
};

TEST_EACH(transforms_round_down, results)
{
    IcebergTransform transform;
    ck_assert(iceberg_transform_parse(results[_i].transform, &transform, NULL));
    IcebergType type = type_of(results[_i].type);
    IcebergValue result;
    ck_assert(iceberg_transform_apply(transform, type, value_of(results[_i].type, results[_i].text),
                                      &result));
    ck_assert_str_eq(kept(iceberg_transform_describe(transform, type, result)), results[_i].result);
}
END_TEST

static const IcebergStats *bounds_of(int field_id, const char *type, const char *text)
{
    IcebergFile *file =
        until_test_ends(iceberg_file_new(ICEBERG_DATA, "/f", 0), (GDestroyNotify)iceberg_file_free);
    IcebergValue value = value_of(type, text);
    iceberg_file_set_bounds(file, field_id, type_of(type), &value, &value);
    return iceberg_file_stats(file, field_id);
}

TEST(short_bounds_still_enclose_a_long_value)
{
    const IcebergStats *stats = bounds_of(1, "string", repeated("é", 17));
    ck_assert_str_eq(hex(stats->lower), repeated("c3a9", 16));
    ck_assert_str_eq(hex(stats->upper), format("%sc3aa", repeated("c3a9", 15)));
    stats = bounds_of(1, "string", format("\uD7FF%s", repeated("\U0010FFFF", 16)));
    ck_assert_str_eq(hex(stats->upper), "ee8080");
    ck_assert_str_eq(hex(bounds_of(1, "binary", repeated("\xff", 17))->upper), "none");
    ck_assert_str_eq(hex(bounds_of(1, "binary", repeated("\xff", 16))->upper), repeated("ff", 16));
    stats = bounds_of(ICEBERG_DELETE_PATH_ID, "string", repeated("a", 40));
    ck_assert_str_eq(hex(stats->upper), repeated("61", 40));
}
END_TEST

TEST(bounds_take_in_both_zeros_and_no_nan)
{
    ck_assert_str_eq(hex(bounds_of(1, "float", "0")->lower), "00000080");
    ck_assert_str_eq(hex(bounds_of(1, "float", "-0.0")->upper), "00000000");
    ck_assert_str_eq(hex(bounds_of(1, "double", "NaN")->upper), "none");
}
END_TEST
