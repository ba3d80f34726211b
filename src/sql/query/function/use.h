/* What the typings of calls share. */
#pragma once

#include "base/error.h"
#include "sql/query/function/helper.h"
#include "sql/query/function/table.h"

/* Sets an error that starts with the function's name, and returns NULL. */
const Expr *use_refuse(const Use *use, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* For a typing that repeats an argument in several nodes. */
const Expr *use_refuse_random(const Use *use);

/* The value of an argument that was written as a literal, or left to its default; else NULL. */
const char *use_literal(const Use *use, size_t index);
bool use_literal_integer(const Use *use, size_t index, int *value);

const Expr *use_string(const Use *use, const char *value);
const Expr *use_integer(const Use *use, int value);

/* The type that the row gives as its result. */
DataType use_result(const Use *use);

#define USE_ARGUMENTS(use) ((Exprs){(use)->at, (use)->count})

/* A call of the row. The second has the use's arguments, and the third the row's result too. */
const Expr *use_with(const Use *use, DataType type, Exprs operands);
const Expr *use_as(const Use *use, DataType type);
const Expr *use_plainly(const Use *use);

const Expr *use_helper(Build *build, Helper helper, DataType type, Exprs operands);

/* The same for an aggregate, which reads the rows that the use's call does. */
const Expr *use_aggregate(const Use *use, Helper helper, DataType type, Exprs operands);

/* Every argument from `first` on, `step` apart, in their common type. False after an error. */
bool use_unite(const Use *use, Meeting meeting, size_t first, size_t step, Exprs *united);
