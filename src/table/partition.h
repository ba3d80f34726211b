/* Partitions' names, such as "day=2024-01-02/kind=a%2Fb", which are also their folders' names. */
#pragma once

#include "table/table.h"

/* The value that stands for NULL. */
#define DEFAULT_PARTITION "__HIVE_DEFAULT_PARTITION__"

const Column *partition_key(const Table *table, guint index);

/*
 * A value in the one spelling that names use: 01 is 1 for an INT, and NULL is
 * DEFAULT_PARTITION, as is '' but for text. It is an error if the value is not of the key's type.
 */
char *partition_value(const Column *key, const char *text, GError **error);

/* The name for a value of each key, in any spelling. */
char *partition_name(const Table *table, const char *const *values, GError **error);

/* The values in a name, or in the first parts of one. */
char **partition_name_values(const char *name);

/* Appends a key and its partition_value to a name. */
void partition_name_append(GString *name, const Column *key, const char *value);

/* Undoes the %XX of a folder's name. */
char *partition_unescape(const char *text, size_t length);
