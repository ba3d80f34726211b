/* What the operators need to know of types, beyond expr.h. */
#pragma once

#include "sql/query/expr/expr.h"

DataType type_decimal(int precision, int scale);

/* Whether `from` is text of a length that `to` also allows. */
bool type_fits_length(DataType from, DataType to);

/* A number or a boolean. */
bool type_is_numeric(DataType type);

/* An integer or a decimal. */
bool type_is_exact(DataType type);

/* The decimal that holds every value of an integer, a decimal or VOID. */
DataType type_as_decimal(DataType type);

/* Whether it is of that kind, or has such a member at any depth. */
bool type_holds(DataType type, TypeKind kind);

/* Of a struct's field, or of a map's key or value. */
const char *type_member_name(const GPtrArray *members, guint index);

/* An array, a map or a struct of these Columns. */
DataType type_of_members(Build *build, TypeKind kind, const GPtrArray *members);

/* False, with no error, if the two do not meet. */
bool type_meet(Build *build, Meeting meeting, DataType a, DataType b, DataType *common);
