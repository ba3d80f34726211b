/* The families of operators behind expr_unary and expr_binary. No operand is NULL. */
#pragma once

#include "sql/query/expr/expr.h"

/* + - * / % DIV & | ^ on numbers, and on strings read as numbers. */
const Expr *arithmetic_binary(Build *build, const char *op, const Expr *left, const Expr *right);
const Expr *arithmetic_unary(Build *build, const char *op, const Expr *value);

/* The decimal that an integer or a decimal counts as. A literal counts only the digits it has. */
DataType arithmetic_decimal_operand(const Expr *value);

/* The type of + - * / or % on two decimals. */
DataType arithmetic_decimal_result(char op, DataType a, DataType b);

/* + and - where an operand is a date, a timestamp or an interval. */
const Expr *temporal_binary(Build *build, const char *op, const Expr *left, const Expr *right);

const Expr *compare_binary(Build *build, const char *op, const Expr *left, const Expr *right);

/* Sets the error that `op` does not take these types, and gives NULL. `left` may be NULL. */
const Expr *operator_refuse(Build *build, const char *op, const Expr *left, const Expr *right);
