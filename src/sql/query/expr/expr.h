/*
 * Makes the typed tree's expressions by Hive's rules: each gets its type, and its operands the
 * conversions that Hive would give them.
 *
 * What makes an Expr gives NULL, with the build's error, if Hive would refuse it. The error has no
 * position; the caller knows the node. An operand may be NULL after such a failure, and so is the
 * result then.
 */
#pragma once

#include "sql/query/expr/build.h"
#include "sql/query/tree/expr.h"

/* Making expressions: expr.c */

/* It is constant if all `operands` are, and volatile if any is. All that it needs is copied. */
Expr *expr_new(Build *build, ExprKind kind, DataType type, Exprs operands);
Expr *expr_with_text(Build *build, ExprKind kind, const char *text, DataType type, Exprs operands);

/* A new one. `hint` makes its name readable in the engine's plans and messages. */
const Expr *expr_column(Build *build, const char *hint, DataType type);
const Expr *expr_variable(Build *build, DataType type);

/* A value that is already in the engine's SQL, such as a column of a file. */
const Expr *expr_verbatim(Build *build, DataType type, const char *sql);

/* `kind` is EXPR_RANDOM or EXPR_UUID. */
const Expr *expr_volatile(Build *build, ExprKind kind, DataType type);

const Expr *expr_digits(Build *build, int64_t number);
const Expr *expr_null(Build *build, DataType type);

/* `value` is valid, and spelled as a cast to STRING gives it. A CHAR is held without its padding.
 */
const Expr *expr_literal(Build *build, DataType type, const char *value);

/* As in DATE '2020-01-02'. It refuses text that is no value of that primitive type. */
const Expr *expr_typed_literal(Build *build, DataType type, const char *text);

/* A STRING literal that may hold NULs. */
const Expr *expr_string(Build *build, const char *value, size_t length);

/* Whether none is NULL after a failure. */
bool exprs_exist(Exprs values);

/* A number as Hive's lexer takes it, such as 1, 10L, 1.5, 1.5BD or 1e3, with an optional sign. */
const Expr *expr_number(Build *build, const char *spelling);

/* Types: type.c */

const char *expr_type_name(Build *build, DataType type); /* Hive's, for messages */
DataType expr_keep_type(Build *build, DataType type);    /* with a spelling that the build owns */
DataType expr_array_type(Build *build, DataType element);
DataType expr_map_type(Build *build, DataType key, DataType value);
DataType expr_struct_type(Build *build, const GPtrArray *fields);

/* An array's element is member 0; a map's key and value are 0 and 1. */
DataType expr_member_type(Build *build, DataType type, guint index);

/* Hive has three rules for the type in which two others meet. */
typedef enum { MEET_IN_RESULT, MEET_IN_COMPARISON, MEET_IN_UNION } Meeting;
bool expr_common_type(Build *build, Meeting meeting, Exprs values, DataType *common);

/* Casts: cast.c */

/* As CAST does. Nested types are cast member by member. */
const Expr *expr_cast(Build *build, const Expr *value, DataType type);

/* With the padding of each CHAR in it. */
const Expr *expr_pad(Build *build, const Expr *value);

/* Whether Hive converts so unasked, as for a function's argument. */
bool expr_converts(DataType from, DataType to);

/* For WHERE, ON, HAVING and WHEN. */
const Expr *expr_condition(Build *build, const Expr *value);

/* Operators: operator.c and the files that it calls, logic.c and access.c */

/* `op` is + - ~, NOT, IS NULL, or IS NOT NULL. */
const Expr *expr_unary(Build *build, const char *op, const Expr *value);

/* `op` is + - * / % DIV & | ^ || = <> < <= > >= or <=>. LIKE and RLIKE are functions. */
const Expr *expr_binary(Build *build, const char *op, const Expr *left, const Expr *right);

/* Divides integers or decimals exactly, and rounds to the decimal `type`. */
const Expr *expr_decimal_divide(Build *build, const Expr *left, const Expr *right, DataType type);

/* Converts both to the type in which Hive compares them, as for IN (SELECT ...) or USING. */
bool expr_make_comparable(Build *build, const Expr **left, const Expr **right);

/* The same value, in a form that the engine groups with all that are equal to it. */
const Expr *expr_as_key(Build *build, const Expr *value);

/* `op` is AND or OR. */
const Expr *expr_connect(Build *build, const char *op, Exprs conditions);
const Expr *expr_in(Build *build, const Expr *value, Exprs choices);
const Expr *expr_between(Build *build, const Expr *value, const Expr *low, const Expr *high);

/* `branches` is condition, result, condition, result..., and then the ELSE if there is one. */
const Expr *expr_case(Build *build, Exprs branches);

/* `unit` is YEAR, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND, YEAR TO MONTH or DAY TO SECOND. */
const Expr *expr_interval(Build *build, const Expr *amount, const char *unit);
const Expr *expr_subscript(Build *build, const Expr *container, const Expr *index);

/* Of a struct, or of each struct in an array. */
const Expr *expr_field(Build *build, const Expr *container, const char *name);
