/* What the files of rows/ are written with, and what they give to table.c. */
#pragma once

#include "sql/query/tree/function.h"

/* A row ends with how it is typed, unless its result says all, and with how it is printed. */
#define SQL(template) NULL, template, NULL
#define FORM(form, piece) NULL, piece, form
#define BY_SQL(typing, template) typing, template, NULL
#define BY_FORM(typing, form, piece) typing, piece, form
#define BY(typing) typing, NULL, NULL /* which makes other nodes of it */
#define LIKEWISE NULL

#define NOT_A_NUMBER "CAST('NaN' AS DOUBLE)"

/* Each ends with a row without names. */
extern const Function number_rows[];
extern const Function choice_rows[];
extern const Function string_rows[];
extern const Function pattern_rows[];
extern const Function encoding_rows[];
extern const Function time_rows[];
extern const Function collection_rows[];
extern const Function session_rows[];
extern const Function aggregate_rows[];
extern const Function window_rows[];
extern const Function generator_rows[];
