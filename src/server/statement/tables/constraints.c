#include "server/statement/tables/constraints.h"

#include "base/error.h"
#include "base/pace.h"
#include "catalog/catalog.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "sql/print.h"
#include "sql/stored.h"
#include "table/constraint.h"

static bool creates(const Task *task)
{
    return task->statement->kind != STATEMENT_ALTER_TABLE;
}

/* A column that the statement declares, or that its table has. */
static const Column *find_column(const Task *task, const char *name)
{
    const Table *tables[] = {findings_of(task)->draft, task->table};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        int place = tables[i] ? table_find_column(tables[i], name) : -1;
        if (place >= 0)
            return tables[i]->columns->pdata[place];
    }
    return NULL;
}

static const char *parent_database(const Task *task, const Constraint *key)
{
    return key->parent_database ? key->parent_database : task->session_database;
}

static bool check_parent(Task *task, Store *store, const Constraint *key, GError **error)
{
    const char *database = parent_database(task, key);
    bool is_own = g_str_equal(database, task->database) &&
                  g_str_equal(key->parent_table, task->statement->name);
    g_autoptr(Table) parent = is_own
                                  ? NULL
                                  : catalog_open_definition(store, task->viewer, PRIVILEGE_SELECT,
                                                            database, key->parent_table, NULL);
    if (!is_own && !parent)
        task_notice(task, "%s.%s, which a foreign key references, was not found", database,
                    key->parent_table);
    g_autoptr(GPtrArray) names = declaration_texts(key->parent_columns);
    for (guint i = 0; i < names->len; i++)
        if (is_own ? !find_column(task, names->pdata[i])
                   : parent && table_find_column(parent, names->pdata[i]) < 0)
            return error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", database,
                             key->parent_table, (char *)names->pdata[i]);
    return names->len == json_array_size(key->columns) ||
           error_set(error, ERR_INVALID, "A foreign key must reference as many columns as it has");
}

static bool check_parents(Task *task, Store *store, GError **error)
{
    const Table *declared = task->statement->draft;
    for (guint i = 0; i < constraint_count(declared); i++) {
        Constraint constraint = constraint_at(declared, i);
        if (constraint.parent_table && !check_parent(task, store, &constraint, error))
            return false;
    }
    return true;
}

static void append_blank_columns(GString *sql, const Task *task, json_t *names)
{
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        const Column *column = find_column(task, json_object_iter_key(at));
        if (!column)
            continue;
        print_datatype(g_string_append(sql, ", CAST(NULL AS "), column->type);
        print_name(g_string_append(sql, ") AS "), column->name);
    }
}

/*
 * The query has a column for each expression. A DEFAULT stands where no column can be seen, and a
 * CHECK also where no aggregate can be.
 */
static bool write_probe(Task *task, GError **error G_GNUC_UNUSED)
{
    const Table *declared = task->statement->draft;
    g_autoptr(GString) outer = g_string_new("SELECT 0");
    g_autoptr(GString) inner = g_string_new(" FROM (SELECT 0 AS ` `");
    g_autoptr(GString) filter = g_string_new(") t WHERE true");
    g_autoptr(json_t) names = json_object();
    guint count = 0;
    for (guint i = 0; i < constraint_count(declared); i++) {
        Constraint constraint = constraint_at(declared, i);
        if (!constraint.text || !constraint.enabled)
            continue;
        count++;
        if (constraint.kind == CONSTRAINT_DEFAULT) {
            g_string_append_printf(inner, ", %s AS `default %u`", constraint.text, i);
            g_string_append_printf(outer, ", `default %u`", i);
        } else {
            stored_gather_names(constraint.text, names);
            g_string_append_printf(outer, ", %s", constraint.text);
            g_string_append_printf(filter, " AND %s IS NULL", constraint.text);
        }
    }
    append_blank_columns(inner, task, names);
    findings_of(task)->query =
        count ? g_strconcat(outer->str, inner->str, filter->str, NULL) : NULL;
    return true;
}

static void analyze_probe(Task *task, Errand *errand)
{
    errand->query = g_steal_pointer(&findings_of(task)->query);
    errand->stored_in = task->statement->draft;
    errand->analysis_only = true;
}

static bool check_types(Task *task, GError **error)
{
    const Table *declared = task->statement->draft;
    guint place = 0;
    for (guint i = 0; i < constraint_count(declared); i++) {
        Constraint constraint = constraint_at(declared, i);
        if (!constraint.text || !constraint.enabled)
            continue;
        DataType type = ((const Column *)task->analysis->columns->pdata[++place])->type;
        const Column *column =
            constraint.kind == CONSTRAINT_DEFAULT ? find_column(task, constraint.column) : NULL;
        DataType wanted = column ? column->type : (DataType){.kind = TYPE_BOOLEAN};
        g_autofree char *has = datatype_format(type);
        g_autofree char *needs = datatype_format(wanted);
        if (!stored_suits(type, wanted))
            return error_set(error, ERR_INVALID, "%s %s has the type %s, where %s is needed",
                             constraint_words[constraint.kind], constraint.text, has, needs);
    }
    return true;
}

static const Stage *examination(const Task *task)
{
    static const Stage stages[] = {{.reads_catalog = check_parents},
                                   {.on_thread = write_probe},
                                   {.for_engine = analyze_probe},
                                   {.on_thread = check_types},
                                   {0}};
    return constraint_count(task->statement->draft) ? stages : NULL;
}

static bool note_columns(Task *task, GError **error G_GNUC_UNUSED)
{
    json_t *names = findings_of(task)->old_columns = json_object();
    for (guint i = 0; i < task->table->columns->len; i++)
        json_object_set_new(names, ((Column *)task->table->columns->pdata[i])->name, json_true());
    return true;
}

/* Spark's SET NOT NULL names its column, and unlike Hive's forms it checks the rows. */
static bool checks_rows(const Task *task)
{
    return task->statement->alteration == ALTER_ADD_CONSTRAINT && task->statement->column;
}

static void seek_null(Task *task, Errand *errand)
{
    GString *sql = g_string_new("SELECT 1 FROM ");
    print_table_name(sql, task->table);
    print_name(g_string_append(sql, " WHERE "), task->statement->column);
    errand->query = g_string_free(g_string_append(sql, " IS NULL LIMIT 1"), FALSE);
    errand->is_own = true;
}

static bool refuse_null(Task *task, GError **error)
{
    return !batch_rows(task->fetched) ||
           error_set(error, ERR_DATA, "%s cannot be NOT NULL: a row of %s has a NULL there",
                     task->statement->column, task->table->name);
}

static const Stage *row_check(const Task *task)
{
    static const Stage stages[] = {{.for_engine = seek_null}, {.on_thread = refuse_null}, {0}};
    return checks_rows(task) && find_column(task, task->statement->column) ? stages : NULL;
}

const Stage constraints_examine[] = {{.choose = examination}, {0}};
const Stage constraints_prepare_change[] = {
    {.on_thread = note_columns}, {.choose = examination}, {.choose = row_check}, {0}};

static bool check_constraint(const Table *table, const Constraint *constraint, GError **error)
{
    g_autoptr(GPtrArray) names = declaration_texts(constraint->columns);
    for (guint i = 0; i < names->len; i++)
        if (table_find_column(table, names->pdata[i]) < 0)
            return error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", table->database,
                             table->name, (char *)names->pdata[i]);
    if (!constraint->enabled || table->format == FORMAT_ICEBERG)
        return true;
    error_set(error, ERR_UNSUPPORTED,
              "Enforced constraints are not supported on a table over plain files");
    return error_hint(error, "As in Hive, mark %s DISABLE.", constraint_words[constraint->kind]);
}

/* What a table may have only one of: a name, a primary key, and a column's default. */
static bool check_once(GHashTable *seen, const char *what, const char *name, GError **error)
{
    return g_hash_table_add(seen, g_strconcat(what, name, NULL)) ||
           error_set(error, ERR_EXISTS, "The table already has %s%s", what, name);
}

static bool check_all(const Table *table, GHashTable *seen, GError **error)
{
    for (guint i = 0; i < constraint_count(table); i++) {
        pace_point();
        Constraint constraint = constraint_at(table, i);
        if (!check_constraint(table, &constraint, error) ||
            (constraint.name && !check_once(seen, "a constraint ", constraint.name, error)) ||
            (constraint.kind == CONSTRAINT_PRIMARY_KEY &&
             !check_once(seen, "a primary key", "", error)) ||
            (constraint.kind == CONSTRAINT_DEFAULT &&
             !check_once(seen, "a DEFAULT for ", constraint.column, error)))
            return false;
    }
    return constraint_count(table) <= MAX_CONSTRAINTS ||
           error_set(error, ERR_LIMIT, "A table has at most %d constraints", MAX_CONSTRAINTS);
}

static void complete(const Task *task, Table *table, GHashTable *seen)
{
    static const char *const prefixes[CONSTRAINT_KINDS] = {"pk", "fk", "uk", "nn", "dc", "ck"};
    guint number = 0;
    for (guint i = 0; i < constraint_count(table); i++) {
        json_t *entry = json_array_get(constraint_list(table), i);
        Constraint constraint = constraint_at(table, i);
        if (constraint.parent_table && !constraint.parent_database)
            json_object_set_new(entry, "parent_database", json_string(task->session_database));
        while (!json_object_get(entry, "name")) {
            g_autofree char *name = g_strdup_printf("%s_%u", prefixes[constraint.kind], ++number);
            if (check_once(seen, "a constraint ", name, NULL))
                json_object_set_new(entry, "name", json_string(name));
        }
    }
}

/* A column that is declared anew gives up the default that it had. */
static void add_declared(Table *table, const Table *declared)
{
    for (guint i = 0; i < constraint_count(declared); i++) {
        Constraint added = constraint_at(declared, i);
        for (guint j = constraint_count(table); added.kind == CONSTRAINT_DEFAULT && j-- > 0;) {
            Constraint old = constraint_at(table, j);
            if (old.kind == CONSTRAINT_DEFAULT && g_str_equal(old.column, added.column))
                json_array_remove(constraint_list(table), j);
        }
    }
    g_autoptr(json_t) copies =
        json_deep_copy(json_object_get(declared->declaration, DECLARED_CONSTRAINTS));
    json_array_extend(constraint_list(table), copies);
}

bool constraints_settle(Task *task, Table *table, GError **error)
{
    const Table *declared = task->statement->draft;
    if (!constraint_count(declared))
        return true;
    if (!creates(task))
        add_declared(table, declared);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!check_all(table, seen, error))
        return false;
    complete(task, table, seen);
    bool has_key = false;
    bool is_enforced = false;
    for (guint i = 0; i < constraint_count(declared); i++) {
        Constraint constraint = constraint_at(declared, i);
        has_key |= constraint_is_key(constraint.kind);
        is_enforced |= constraint.enabled && constraint.kind != CONSTRAINT_DEFAULT;
    }
    if (has_key)
        task_notice(task, "Keys are recorded, and not enforced");
    if (is_enforced && !creates(task) && !checks_rows(task))
        task_notice(task, "The rows that the table already has are not checked");
    return true;
}

bool constraints_drop(Table *table, const char *name, GError **error)
{
    for (guint i = 0; i < constraint_count(table); i++)
        if (g_str_equal(constraint_at(table, i).name, name))
            return json_array_remove(constraint_list(table), i) == 0;
    return error_set(error, ERR_NOT_FOUND, "%s.%s has no constraint %s", table->database,
                     table->name, name);
}

/* False if one of them is dropped. */
static bool follow_names(json_t *names, const json_t *fates)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        json_t *fate = json_object_get(fates, json_string_value(json_array_get(names, i)));
        if (json_is_null(fate))
            return false;
        if (fate)
            json_array_set(names, i, fate);
    }
    return true;
}

static bool check_unaffected(const Constraint *check, const json_t *fates, GError **error)
{
    g_autoptr(json_t) names = json_object();
    stored_gather_names(check->text, names);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        if (!json_object_get(fates, json_object_iter_key(at)))
            continue;
        error_set(error, ERR_INVALID, "The constraint %s, CHECK %s, needs the column %s",
                  check->name, check->text, json_object_iter_key(at));
        return error_hint(error, "Use ALTER TABLE ... DROP CONSTRAINT first.");
    }
    return true;
}

static bool follow(Table *table, const json_t *fates, GError **error)
{
    static const char *const members[] = {DECLARED_BUCKETS, DECLARED_ORDER, DECLARED_SKEW};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        json_t *member = json_object_get(table->declaration, members[i]);
        if (!follow_names(json_object_get(member, "columns"), fates) ||
            !follow_names(json_object_get(member, "descending"), fates))
            json_object_del(table->declaration, members[i]);
    }
    for (guint i = constraint_count(table); i-- > 0;) {
        Constraint constraint = constraint_at(table, i);
        if (!follow_names((json_t *)constraint.columns, fates))
            json_array_remove(constraint_list(table), i);
        else if (constraint.kind == CONSTRAINT_CHECK &&
                 !check_unaffected(&constraint, fates, error))
            return false;
    }
    return true;
}

static void note_lost(const Table *table, json_t *names, json_t *fates)
{
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        if (table_find_column(table, json_object_iter_key(at)) < 0)
            json_object_set_new(fates, json_object_iter_key(at), json_null());
}

json_t *constraints_find_fates(const Task *task, const Table *table)
{
    const Statement *statement = task->statement;
    const Findings *findings = findings_of(task);
    if (findings->fates)
        return json_incref(findings->fates);
    json_t *fates = json_object();
    note_lost(table, findings->old_columns, fates);
    if (statement->alteration == ALTER_CHANGE_COLUMN && json_object_get(fates, statement->column))
        json_object_set_new(fates, statement->column,
                            json_string(((Column *)statement->draft->columns->pdata[0])->name));
    return fates;
}

bool constraints_may_change_columns(const Task *task)
{
    return task->statement->alteration >= ALTER_LOCATION || findings_of(task)->schema_columns;
}

bool constraints_follow(Task *task, Table *table, GError **error)
{
    if (!constraints_may_change_columns(task))
        return true;
    g_autoptr(json_t) fates = constraints_find_fates(task, table);
    return follow(table, fates, error) && constraints_settle(task, table, error);
}
