/* The table that a statement writes, and what the parts that translate the statement share. */
#pragma once

#include "sql/write/reader.h"
#include "sql/write/write.h"

typedef struct {
    Reader reader;
    Binder *binder;
    const WriteTranslator *translator;
    const char *statement; /* its name, for messages */
    const Table *table;
    Table *directory;    /* that table, if it stands for a directory */
    const char *alias;   /* the table's own name if it has none */
    bool obeys_settings; /* the user wrote it, so the session may turn off its checks */
    GPtrArray *keys;     /* as target_keys gives them, or NULL */
    WriteSpec *plan;     /* the last of the translation's writes */
    QueryNode *shared;   /* gives the SHARED_ROWS, or NULL */
} Write;

typedef struct {
    const char *database;
    const char *name;
    guint at; /* its first token */
} TableName;

bool target_read_name(Write *write, TableName *name);

/* Sets the alias, from [AS] name. Without AS, the words in `followers` are no name. */
bool target_read_alias(Write *write, const char *followers);

/* Sets the table, if it can be written and the user has all of `needed`. */
bool target_open(Write *write, TableName name, Privileges needed);

/* The names of the columns that partition it by their own values. The binder keeps them. */
const GPtrArray *target_keys(Write *write);

const Column *target_column(const Write *write, guint place);

/* Reads a column's name, and adds its place to `places`, where it may not be yet. */
bool target_read_column(Write *write, GArray *places);

/* The same for names between brackets. */
bool target_read_columns(Write *write, GArray *places);

bool places_have(const GArray *places, guint place);

/* A new array of places among the table's columns. */
GArray *places_new(void);

/* A list with an Expr for each of the table's columns: its NULL. */
GPtrArray *target_empty_row(const Write *write);

/* Adds a plan, for the next table. */
void target_begin(Write *write);

/* Completes it with the query that gives the rows, which may be NULL after an error. */
bool target_plan(Write *write, WriteKind kind, QueryNode *query);
