#include "sql/query/bind/withheld.h"

Relation *withheld_mark(Binder *binder, const Table *table, Relation *rows)
{
    if (!rows || !table->granted_columns)
        return rows;
    /* The error of a damaged file may quote any of its values, and its path those of the keys. */
    if (rows->source->kind == SOURCE_SCAN)
        ((Scan *)binder->result->scans->pdata[rows->source->scan.index])->behind = table;
    for (guint i = 0; i < rows->fields->len; i++) {
        Field *field = rows->fields->pdata[i];
        if (!table_withholds(table, field->name))
            continue;
        field->withheld = build_copy(&binder->build, ((Withheld){table, field->name}));
        field->value = expr_null(&binder->build, field->value->type);
    }
    return rows;
}

bool withheld_check(Binder *binder, const Field *field, const json_t *node)
{
    return !field->withheld ||
           withheld_check_column(binder, field->withheld->table, field->withheld->column, node);
}

bool withheld_check_column(Binder *binder, const Table *table, const char *name, const json_t *node)
{
    if (name ? !table_withholds(table, name) : !table->granted_columns)
        return true;
    const Table *view = binder->script->view;
    if (view && !view->session)
        return binder_fail(binder, NULL, ERR_DENIED,
                           "Permission denied: the owner of %s.%s may not %s all that it reads",
                           view->database, view->name, view->is_passed_on ? "pass on" : "read");
    return binder_fail(binder, node, ERR_DENIED,
                       "Permission denied: %s has no SELECT privilege on %s%s of %s.%s",
                       binder->build.facts.user, name ? "the column " : "the whole",
                       name ? name : "", table->database, table->name);
}
