/*
 * Temporary macros. A session's are a JSON object, by name, which never changes once it is made. As
 * in Hive, a macro keeps those that it calls as they were when it was defined.
 */
#pragma once

#include "base/column.h"
#include "base/json.h"

#define MACRO_BODY "body"
#define MACRO_CALLS "calls" /* the macros that its body names */

/* `others` may be NULL. */
json_t *macro_new(const GPtrArray *parameters, const char *body, const json_t *others);

/* A new list of Column. */
GPtrArray *macro_parameters(const json_t *macro);

/* As DESCRIBE FUNCTION shows it. A new string. */
char *macro_describe(const char *name, const json_t *macro);

/* A query that calls it with NULLs, and so shows whatever is wrong with it. */
char *macro_trial(const char *name, const json_t *macro);
