/* The last step of a query whose rows go to a client. */
#pragma once

#include "sql/query/translate.h"

/* The translation's SQL, with each column in the form that stream_query takes. A new string. */
char *shape_for_wire(const Translation *translation, SqlDialect dialect);
