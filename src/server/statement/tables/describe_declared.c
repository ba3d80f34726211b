#include "server/statement/tables/describe_declared.h"

#include "table/constraint.h"

/* As Java prints a list. */
static char *bracketed(const GPtrArray *texts)
{
    g_autofree char *joined = g_strjoinv(", ", (char **)texts->pdata);
    return g_strdup_printf("[%s]", joined);
}

static void add_list(Task *task, const char *label, const GPtrArray *texts)
{
    g_autofree char *list = bracketed(texts);
    task_add_row(task, "tt-", label, list);
}

static void add_skew(Task *task, const json_t *skew)
{
    const json_t *rows = json_object_get(skew, "values");
    g_autoptr(GPtrArray) columns = declaration_columns(task->table, DECLARED_SKEW);
    g_autoptr(GPtrArray) shown = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autoptr(GPtrArray) values = declaration_texts(json_array_get(rows, i));
        g_ptr_array_add(shown, bracketed(values));
    }
    if (json_flag_of(skew, "directories"))
        task_add_row(task, "tt-", "Stored As SubDirectories:", "Yes");
    add_list(task, "Skewed Columns:", columns);
    add_list(task, "Skewed Values:", shown);
}

void describe_layout(Task *task)
{
    const Table *table = task->table;
    g_autoptr(GPtrArray) clustered = declaration_columns(table, DECLARED_BUCKETS);
    g_autoptr(GPtrArray) sorted = declaration_columns(table, DECLARED_ORDER);
    g_autoptr(GPtrArray) orders = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autofree char *count =
        g_strdup_printf("%d", clustered->len ? declaration_bucket_count(table) : -1);
    for (guint i = 0; i < sorted->len; i++)
        g_ptr_array_add(orders, g_strdup_printf("Order(col:%s, order:%d)", (char *)sorted->pdata[i],
                                                !declaration_descends(table, sorted->pdata[i])));
    task_add_row(task, "tt-", "Num Buckets:", count);
    add_list(task, "Bucket Columns:", clustered);
    add_list(task, "Sort Columns:", orders);
    if (json_object_get(table->declaration, DECLARED_SKEW))
        add_skew(task, json_object_get(table->declaration, DECLARED_SKEW));
}

static void add_constrained_column(Task *task, const Constraint *constraint, guint index)
{
    const char *name = json_string_value(json_array_get(constraint->columns, index));
    g_autofree char *column = g_strconcat("Column Name:", name ? name : "null", NULL);
    g_autofree char *sequence = g_strdup_printf("Key Sequence:%u", index + 1);
    g_autofree char *more = NULL;
    switch (constraint->kind) {
    case CONSTRAINT_FOREIGN_KEY:
        more = g_strdup_printf(
            "Parent Column Name:%s.%s.%s", constraint->parent_database, constraint->parent_table,
            json_string_value(json_array_get(constraint->parent_columns, index)));
        task_add_row(task, "ttt", more, column, sequence);
        break;
    case CONSTRAINT_UNIQUE:
        task_add_row(task, "tt-", column, sequence);
        break;
    case CONSTRAINT_DEFAULT:
    case CONSTRAINT_CHECK:
        more = g_strconcat(constraint->kind == CONSTRAINT_CHECK ? "Check" : "Default",
                           " Value:", constraint->text, NULL);
        task_add_row(task, "tt-", column, more);
        break;
    default:
        task_add_row(task, "tt-", "Column Name:", name);
    }
}

static void add_constraints_of(Task *task, ConstraintKind kind)
{
    static const char *const headings[CONSTRAINT_KINDS] = {
        "# Primary Key",          "# Foreign Keys",        "# Unique Constraints",
        "# Not Null Constraints", "# Default Constraints", "# Check Constraints"};
    const Table *table = task->table;
    g_autofree char *name = g_strdup_printf("%s.%s", table->database, table->name);
    guint shown = 0;
    for (guint i = 0; i < constraint_count(table); i++) {
        Constraint constraint = constraint_at(table, i);
        if (constraint.kind != kind)
            continue;
        task_add_row(task, "t--", "");
        if (!shown++) {
            task_add_row(task, "t--", headings[kind]);
            task_add_row(task, "tt-", "Table:", name);
        }
        task_add_row(task, "tt-", "Constraint Name:", constraint.name);
        for (guint j = 0; j < MAX(json_array_size(constraint.columns), 1); j++)
            add_constrained_column(task, &constraint, j);
    }
}

void describe_constraints(Task *task)
{
    if (!constraint_count(task->table))
        return;
    task_add_row(task, "t--", "");
    task_add_row(task, "t--", "# Constraints");
    for (ConstraintKind kind = 0; kind < CONSTRAINT_KINDS; kind++)
        add_constraints_of(task, kind);
}
