#include "sql/query/function/generator.h"

#include "sql/query/function/use.h"

static DataType rows_of(Build *build, const GPtrArray *columns)
{
    return expr_array_type(build, expr_struct_type(build, columns));
}

static const Expr *explode(const Use *use, bool numbered)
{
    Build *build = use->build;
    DataType type = use->at[0]->type;
    g_autoptr(GPtrArray) columns = columns_new();
    if (numbered)
        columns_add(columns, "pos", SIMPLE_TYPE(TYPE_INT), NULL);
    const char *first = type.kind == TYPE_MAP ? "key" : numbered ? "val" : "col";
    columns_add(columns, first, expr_member_type(build, type, 0), NULL);
    if (type.kind == TYPE_MAP)
        columns_add(columns, numbered ? "val" : "value", expr_member_type(build, type, 1), NULL);
    return use_as(use, rows_of(build, columns));
}

const Expr *generator_explode(const Use *use)
{
    return explode(use, false);
}

const Expr *generator_posexplode(const Use *use)
{
    return explode(use, true);
}

const Expr *generator_inline(const Use *use)
{
    if (expr_member_type(use->build, use->at[0]->type, 0).kind != TYPE_STRUCT)
        return use_refuse(use, ERR_INVALID, "takes an array of structs");
    return use->at[0];
}

const Expr *generator_stack(const Use *use)
{
    Build *build = use->build;
    int height = 0;
    if (!use_literal_integer(use, 0, &height) || height < 1 || (size_t)height >= use->count)
        return use_refuse(use, ERR_INVALID,
                          "needs a literal number of rows, from 1 to the number of its values");
    size_t width = (use->count - 1 + height - 1) / height;
    Exprs *cells = build_new(build, Exprs, width);
    g_autoptr(GPtrArray) columns = columns_new();
    for (size_t x = 0; x < width; x++) {
        if (!use_unite(use, MEET_IN_RESULT, 1 + x, width, &cells[x]))
            return NULL;
        columns_add(columns, build_text(build, "col%zu", x), cells[x].at[0]->type, NULL);
    }
    DataType row_type = expr_struct_type(build, columns);
    const Expr **rows = build_new(build, const Expr *, height);
    const Expr **row = build_new(build, const Expr *, width);
    for (size_t y = 0; y < (size_t)height; y++) {
        for (size_t x = 0; x < width; x++)
            row[x] = y < cells[x].count ? cells[x].at[y] : expr_null(build, cells[x].at[0]->type);
        if (!(rows[y] = use_helper(build, HELPER_STRUCT, row_type, (Exprs){row, width})))
            return NULL;
    }
    return use_helper(build, HELPER_ARRAY, rows_of(build, columns), (Exprs){rows, height});
}

const Expr *generator_replicate(const Use *use)
{
    Build *build = use->build;
    g_autoptr(GPtrArray) columns = columns_new();
    for (size_t i = 0; i < use->count; i++)
        columns_add(columns, build_text(build, "col%zu", i), use->at[i]->type, NULL);
    if (use->at[0]->is_volatile)
        return use_refuse_random(use);
    const Expr *row =
        use_helper(build, HELPER_STRUCT, expr_struct_type(build, columns), USE_ARGUMENTS(use));
    return use_with(use, rows_of(build, columns), EXPRS(use->at[0], row));
}

/* The row gives an array with a string for each argument after the first. */
const Expr *generator_tuple(const Use *use)
{
    Build *build = use->build;
    DataType string = SIMPLE_TYPE(TYPE_STRING);
    g_autoptr(GPtrArray) columns = columns_new();
    for (size_t i = 1; i < use->count; i++)
        columns_add(columns, build_text(build, "c%zu", i - 1), string, NULL);
    const Expr *values = use_as(use, expr_array_type(build, string));
    return use_helper(build, HELPER_SPREAD, rows_of(build, columns), EXPRS(values));
}
