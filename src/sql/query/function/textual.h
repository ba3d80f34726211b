/* Calls of the functions of strings that need more than a template. */
#pragma once

#include "sql/query/function/table.h"

/* A primitive value as Java's toString writes Hive's object for it, which is not as CAST does. */
const Expr *textual_of_object(Build *build, const Expr *value);

/* The same for each element of an array. */
const Expr *textual_of_objects(Build *build, const Expr *array);

Translator textual_keep_type;
Translator textual_concat;
Translator textual_concat_ws;
Translator textual_substr;
Translator textual_replace;
Translator textual_format_number;
Translator textual_printf;
Translator textual_hash;
Translator textual_uuid;
Translator textual_session_fact;
