/* The typing of the functions of strings that need more than their row. */
#pragma once

#include "sql/query/function/table.h"

/* A primitive value as Java's toString writes Hive's object for it, which is not as CAST does. */
const Expr *textual_of_object(Build *build, const Expr *value);

/* The same for each element of an array. */
const Expr *textual_of_objects(Build *build, const Expr *array);

Typing textual_keep_type;
Typing textual_concat;
Typing textual_concat_ws;
Typing textual_format_number;
Typing textual_printf;
Typing textual_sentences;
Typing textual_xpath_number;
Typing textual_typeof;
Typing textual_uuid;
Typing textual_session_fact;
Typing textual_login;
