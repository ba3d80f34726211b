/* UPDATE and DELETE, and what MERGE shares with them. */
#pragma once

#include "sql/query/bind/scope.h"
#include "sql/write/target.h"

bool change_bind_update(Write *write);
bool change_bind_delete(Write *write);

/* The rows of the table, under its alias. */
Relation *change_scan_target(Write *write, ChangedRows *changed);

/* A list with an Expr for each of the table's columns: its present value. */
GPtrArray *change_old_row(const Write *write, const ChangedRows *changed);

/* Reads `column = value, ...` up to one of `followers`, into `row`. */
bool change_read_assignments(Write *write, const Scope *scope, const char *followers,
                             GPtrArray *row);

/* Reads a value for the column at `place`, up to one of `followers`, into `row`. */
bool change_read_value(Write *write, const Scope *scope, const char *followers, guint place,
                       GPtrArray *row);
