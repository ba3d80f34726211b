/* The names of types that mean something else in Impala: REAL, and a bare VARCHAR or DECIMAL. */
#pragma once

/* A type's text, which has no spaces around its symbols, as Hive would write it. A new string. */
char *impala_respell_type(const char *text);
