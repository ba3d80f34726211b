#include "exec/worker/scan/decoded/ranges.h"

#include <math.h>
#include <string.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/julian.h"
#include "base/number.h"
#include "exec/worker/scan/stored/leaf.h"
#include "table/filter.h"

#define MAX_LISTED 100
/* No conversion between zones moves a time further. */
#define ZONE_SLACK (2 * G_TIME_SPAN_DAY)

/* Whether the column's values are in the order of those that are stored. */
static bool keeps_order(const StoredField *field, DataType type)
{
    TypeKind kind = field->type.kind;
    if (type.kind == TYPE_STRING)
        return kind == TYPE_STRING || kind == TYPE_VARCHAR;
    return leaf_casts_exactly(field, type) ||
           (kind == type.kind && (datatype_is_time(type) || kind == TYPE_DOUBLE));
}

/* Old dates and times may be stored on another calendar. A constant's rounding loses no row. */
static bool parse_constant(DataType type, const char *text, Constant *constant)
{
    size_t length = strlen(text);
    int64_t number = 0;
    int32_t days = 0;
    bool parsed = false;
    switch (type.kind) {
    case TYPE_STRING:
    case TYPE_VARCHAR:
        return g_str_is_ascii(text) && (constant->text = g_strdup(text));
    case TYPE_DOUBLE:
        return number_parse_real(text, length, false, &constant->real) && isfinite(constant->real);
    case TYPE_DECIMAL:
        return decimal_parse(text, length, type, &constant->whole);
    case TYPE_DATE:
        parsed = calendar_parse_date(text, length, &days) && days >= FIRST_GREGORIAN_DAY;
        number = days;
        break;
    case TYPE_TIMESTAMP:
        parsed = calendar_parse_timestamp(text, length, &number) &&
                 number >= FIRST_ZONED_INSTANT + ZONE_SLACK;
        break;
    default:
        parsed = g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &number, NULL);
    }
    constant->whole = number;
    return parsed;
}

static void clear_constant(void *constant)
{
    g_free(((Constant *)constant)->text);
}

static int compare_constants(const void *first, const void *second)
{
    const Constant *a = first;
    const Constant *b = second;
    if (a->text)
        return strcmp(a->text, b->text);
    return (a->whole > b->whole || a->real > b->real) - (a->whole < b->whole || a->real < b->real);
}

static Constant widened(DataType type, const GArray *constants, guint index, int direction)
{
    Constant constant = g_array_index(constants, Constant, index);
    constant.text = g_strdup(constant.text);
    if (type.kind == TYPE_TIMESTAMP)
        constant.whole += (__int128)(direction * ZONE_SLACK);
    return constant;
}

static void add_range(GArray *ranges, guint field, DataType type, const ScanFilter *filter)
{
    g_autoptr(GArray) constants = g_array_new(FALSE, TRUE, sizeof(Constant));
    g_array_set_clear_func(constants, clear_constant);
    g_array_set_size(constants, filter->texts->len);
    for (guint i = 0; i < constants->len; i++)
        if (!filter->texts->pdata[i] ||
            !parse_constant(type, filter->texts->pdata[i], &g_array_index(constants, Constant, i)))
            return;
    bool is_list = g_str_equal(filter->op, "=") || g_str_equal(filter->op, "IN");
    if (is_list)
        g_array_sort(constants, compare_constants);
    Range range = {.field = field,
                   .type = type,
                   .has_least = *filter->op != '<',
                   .has_most = *filter->op != '>',
                   .least = widened(type, constants, 0, -1),
                   .most = widened(type, constants, constants->len - 1, 1)};
    if (is_list && type.kind != TYPE_TIMESTAMP && constants->len <= MAX_LISTED)
        range.only = g_steal_pointer(&constants);
    g_array_append_val(ranges, range);
}

static void clear_range(void *data)
{
    Range *range = data;
    clear_constant(&range->least);
    clear_constant(&range->most);
    g_clear_pointer(&range->only, g_array_unref);
}

static bool gives_range(const ScanFilter *filter)
{
    static const char *const ops[] = {"=", "IN", "BETWEEN", "<", "<=", ">", ">=", NULL};
    return filter->op && g_strv_contains(ops, filter->op) && filter->texts->len &&
           !filter->partitions_only;
}

GArray *ranges_of_filters(const StoredField *root, const Projection *projection,
                          const GPtrArray *columns, const GPtrArray *filters)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    g_array_set_clear_func(ranges, clear_range);
    for (guint i = 0; i < filters->len; i++) {
        const ScanFilter *filter = filters->pdata[i];
        for (guint j = 0; gives_range(filter) && j < projection->sources->len; j++) {
            const Column *column = columns->pdata[j];
            int place = g_array_index(projection->sources, int, j);
            if (place >= 0 && g_str_equal(column->name, filter->columns->pdata[0]) &&
                keeps_order(stored_child(root, (guint)place), column->type))
                add_range(ranges, (guint)place, stored_child(root, (guint)place)->type, filter);
        }
    }
    return ranges;
}
