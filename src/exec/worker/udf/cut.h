/* hive_cut(text, length, is_char): text as a VARCHAR(length) holds it, or a CHAR(length). */
#pragma once

#include <duckdb.h>
#include <glib.h>

G_BEGIN_DECLS

bool udf_register_cut(duckdb_connection connection);

G_END_DECLS
