/* Row filters and column masks. A policy is a JSON object, and a list of them an array. */
#pragma once

#include "base/json.h"
#include "base/manner.h"
#include "table/privilege.h"
#include "table/table.h"

#define POLICY_FILTER "ROW FILTER"
#define POLICY_MASK "COLUMN MASK"
#define MAX_POLICIES 1000 /* of one table */

/* What the object holds. It borrows its parts. */
typedef struct {
    const char *database;
    const char *table;
    const char *name;
    const char *column; /* NULL for a row filter */
    Principal principal;
    const char *expression; /* as its author wrote it */
    const char *author;
    int64_t time;    /* microseconds since 1970 */
    json_t *context; /* all that the expression's meaning depends on, under the keys below */
} AccessPolicy;

#define CONTEXT_DATABASE "database" /* where unqualified tables are looked up */
#define CONTEXT_MANNER "manner"
#define CONTEXT_ZONE "zone"
#define CONTEXT_AUTHOR "author"       /* who reads its subqueries: {user, admin} */
#define CONTEXT_QUALIFIER "qualifier" /* the table's {database, name} at that time */
#define CONTEXT_COLUMNS "columns" /* by the name that it uses, a column's present {name, type} */
#define CONTEXT_TRIAL "trial"     /* true while its author has it checked */

json_t *policy_to_json(const AccessPolicy *policy);
AccessPolicy policy_of(const json_t *object);
AccessPolicy policy_at(const json_t *list, size_t index);

/* POLICY_FILTER or POLICY_MASK, and the same for a sentence. */
const char *policy_kind(const AccessPolicy *policy);
const char *policy_noun(const AccessPolicy *policy);

/* The place in the list of the mask that holds for a column, or -1. */
int policy_find_mask(const json_t *list, const char *column);

/* A new entry of CONTEXT_COLUMNS. */
json_t *policy_describe_column(const Column *column);

/* The place of such an entry's column, or -1 if the table has none of that name and type. */
int policy_find_column(const Table *table, const json_t *entry);

/* Never stored: in the declaration of a view that is read, the users through whom it was reached.
 */
#define TABLE_LENDERS "lenders"
