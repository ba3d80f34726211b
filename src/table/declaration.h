/*
 * What a table's statement says about its files and Penstock does not act on as it writes them: the
 * format that an Iceberg table stands in for, its buckets, and its skewed values.
 */
#pragma once

#include "base/json.h"
#include "table/format.h"

/* The members of Table's `declaration`. */
#define DECLARED_SERDE "serde"     /* a class */
#define DECLARED_STORAGE "storage" /* as STORED AS names it */
#define DECLARED_IMPLIED "implied" /* true if no statement named those two */
#define DECLARED_BUCKETS "buckets" /* {columns, count} */
#define DECLARED_ORDER "order"     /* {columns, descending}: the second lists some of the first */
#define DECLARED_SKEW "skew"       /* {columns, values, directories}: a value is an array */
#define DECLARED_MANNER "manner"   /* of a view, as manner_to_json gives it */
#define DECLARED_TRUSTED "trusted" /* true for a view from before owners' rights were checked */
#define DECLARED_READS "reads"     /* of a materialized view: [{owner, database, name, columns}] */
#define DECLARED_CONSTRAINTS "constraints"
#define DECLARED_NEXT                                                                              \
    "next" /* never stored: iceberg_schema_members, for a write that changes them */

/* Either may be NULL. As in Hive, a storage brings its own SerDe. */
void declaration_set_format(json_t *declaration, const Format *storage, const Format *serde);
void declaration_take_format(json_t *declaration, const Table *from);
void declaration_forget_format(json_t *declaration);

/* For LIKE: gives `to` the format of a table of any kind, with its SerDe properties. */
void declaration_copy_format(Table *to, const Table *from);

/* For LIKE: the buckets, order and skew, unless `to` has its own. */
void declaration_copy_layout(Table *to, const Table *from);

/* The entries whose classes the table shows. Without a declared format, both are its own. */
const Format *declaration_storage(const Table *table);
const Format *declaration_serde(const Table *table);
const char *declaration_serde_class(const Table *table);

/* Whether this Iceberg table stands in for one of a format of Hive's; and whether that was named.
 */
bool declaration_has_format(const Table *table);
bool declaration_names_format(const Table *table);

/*
 * A table of plain files, with this one's columns, as its files would be in Hive: what LOAD DATA
 * expects. If Penstock cannot read such files, it has FORMAT_OTHER and a refusal. An Iceberg table
 * that declares nothing gives Parquet, and any other table a copy of itself.
 */
Table *declaration_as_files(const Table *table);

/* 0 without CLUSTERED BY. */
int declaration_bucket_count(const Table *table);

/* The names under DECLARED_BUCKETS, DECLARED_ORDER or DECLARED_SKEW. The array borrows them. */
GPtrArray *declaration_columns(const Table *table, const char *member);

bool declaration_descends(const Table *table, const char *column);

/* That the table has every column that those name. */
bool declaration_check_columns(const Table *table, GError **error);

/* The strings of a JSON array, which may be NULL. The result borrows them, and ends with NULL. */
GPtrArray *declaration_texts(const json_t *array);
