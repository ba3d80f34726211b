/* Structs that go back to the metastore with one field changed, and all else byte for byte. */
#pragma once

#include "metastore/call.h"

/* At the first field of a call's value, or at the head of the list that it is. */
ThriftIn amend_open(const MetastoreCall *call);

/* Copies the fields of the struct that `in` is at, without the field `omitted` and the stop. */
void amend_copy_fields(GByteArray *out, ThriftIn *in, int omitted);

/*
 * Copies the whole struct. Its map of parameters, which is the field `id`, loses the statistics and
 * those that `is_dropped`, which may be NULL, and gains the `count` names and values in `added`.
 */
void amend_parameters(GByteArray *out, ThriftIn *in, int id, bool (*is_dropped)(const char *name),
                      const char *const *added, size_t count);

/* Whether Hive or Spark would take it for a fact about the rows or files. */
bool amend_is_statistic(const char *name);

/* An EnvironmentContext with those names and values, which also keeps it from listing the files. */
void amend_put_context(GByteArray *out, int id, const char *const *entries, size_t count);

/* That all of the input was as expected. */
bool amend_check(const ThriftIn *in, GError **error);
