#include "store/grants.h"

bool grant_is_on_location(const Grant *grant)
{
    return !*grant->database;
}

bool grants_has_role(Store *store, const char *role)
{
    return store_run(store, "SELECT 1 FROM roles WHERE name = ?", "t", role);
}

GPtrArray *grants_list_roles(Store *store)
{
    return store_texts(store, store_query(store, "SELECT name FROM roles ORDER BY 1", ""));
}

void grants_add_role(Store *store, const char *role)
{
    store_note_change(store);
    store_run(store, "INSERT INTO roles VALUES (?)", "t", role);
}

void grants_drop_role(Store *store, const char *role)
{
    store_note_change(store);
    store_run(store,
              "UPDATE databases SET owner = NULL WHERE name IN (SELECT db FROM grants "
              "WHERE kind = 'ROLE' AND name = ? AND privilege = '" OWNERSHIP "')",
              "t", role);
    store_run(store, "DELETE FROM grants WHERE kind = 'ROLE' AND name = ?", "t", role);
    store_run(store, "DELETE FROM role_members WHERE kind = 'ROLE' AND name = ?", "t", role);
    store_run(store, "DELETE FROM roles WHERE name = ?", "t", role);
}

bool grants_role_includes(Store *store, const char *role, const char *other)
{
    return store_run(store,
                     "WITH RECURSIVE held (name) AS (SELECT ? UNION SELECT role FROM held "
                     "JOIN role_members USING (name) WHERE kind = 'ROLE') "
                     "SELECT 1 FROM held WHERE name = ?",
                     "tt", role, other);
}

void grants_add_member(Store *store, const Membership *membership)
{
    store_note_change(store);
    store_run(store,
              "INSERT INTO role_members VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (kind, name, role) "
              "DO UPDATE SET admin_option = 1 WHERE excluded.admin_option = 1",
              "ttttib", principal_kind_name(membership->principal.kind), membership->principal.name,
              membership->role, membership->grantor, membership->time, membership->has_option);
}

#define OF_MEMBER " WHERE kind = ? AND name = ? AND role = ? "

bool grants_remove_member(Store *store, const Membership *membership)
{
    store_note_change(store);
    return store_run(store,
                     membership->has_option ? "UPDATE role_members SET admin_option = 0" OF_MEMBER
                                              "AND admin_option = 1 RETURNING 1"
                                            : "DELETE FROM role_members" OF_MEMBER "RETURNING 1",
                     "ttt", principal_kind_name(membership->principal.kind),
                     membership->principal.name, membership->role);
}

static void note_change(Store *store, const Grant *grant)
{
    if (*grant->table)
        store_note_table_change(store, grant->database, grant->table);
    else
        store_note_change(store);
}

/* `sql` has the parts of the grant's key as its first seven parameters. */
static bool run_on_key(Store *store, const char *sql, const Grant *grant)
{
    note_change(store, grant);
    return store_run(store, sql, "ttttttt", principal_kind_name(grant->principal.kind),
                     grant->principal.name, grant->database, grant->table, grant->column,
                     grant->privilege, grant->is_delegated ? grant->grantor : "");
}

void grants_add(Store *store, const Grant *grant)
{
    note_change(store, grant);
    store_run(
        store,
        "INSERT INTO grants (kind, name, db, table_name, column_name, privilege, delegator, "
        "grantor, grant_time, grant_option, dormant) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (kind, name, db, table_name, column_name, privilege, delegator) "
        "DO UPDATE SET grant_option = 1 WHERE excluded.grant_option = 1",
        "ttttttttibb", principal_kind_name(grant->principal.kind), grant->principal.name,
        grant->database, grant->table, grant->column, grant->privilege,
        grant->is_delegated ? grant->grantor : "", grant->grantor, grant->time, grant->has_option,
        grant->is_dormant);
}

#define OF_HOLDER                                                                                  \
    " WHERE kind = ?1 AND name = ?2 AND db = ?3 AND table_name = ?4 AND privilege = ?6 "
#define REVOKED OF_HOLDER "AND ?5 IN ('', column_name) AND ?7 IN ('', delegator) "

bool grants_revoke(Store *store, const Grant *grant)
{
    return run_on_key(store,
                      grant->has_option ? "UPDATE grants SET grant_option = 0" REVOKED
                                          "AND grant_option = 1 RETURNING 1"
                                        : "DELETE FROM grants" REVOKED "RETURNING 1",
                      grant);
}

#define EXACTLY OF_HOLDER "AND column_name = ?5 AND delegator = ?7"

void grants_remove_exactly(Store *store, const Grant *grant)
{
    run_on_key(store, "DELETE FROM grants" EXACTLY, grant);
}

void grants_set_dormant(Store *store, const Grant *grant, bool is_dormant)
{
    run_on_key(store,
               is_dormant ? "UPDATE grants SET dormant = 1" EXACTLY
                          : "UPDATE grants SET dormant = 0" EXACTLY,
               grant);
}

void grants_set_owner(Store *store, const char *database, const Principal *owner,
                      const char *grantor)
{
    store_note_change(store);
    store_run(store, "DELETE FROM grants WHERE db = ? AND privilege = '" OWNERSHIP "'", "t",
              database);
    if (owner)
        grants_add(store, &(Grant){database, "", *owner, OWNERSHIP, grantor, g_get_real_time(), "",
                                   .has_option = true});
}

void grants_scan_memberships(Store *store, Principal principal, MembershipVisitor visit, void *data)
{
    Rows *rows = store_query(store,
                             "SELECT role, grantor, grant_time, admin_option FROM role_members "
                             "WHERE kind = ? AND name = ? ORDER BY 1",
                             "tt", principal_kind_name(principal.kind), principal.name);
    while (store_next(store, rows)) {
        Membership membership = {store_text(rows, 0), principal, store_text(rows, 1),
                                 store_integer(rows, 2), store_integer(rows, 3)};
        visit(&membership, data);
    }
}

void grants_scan(Store *store, const char *database, const char *table, GrantVisitor visit,
                 void *data)
{
    Rows *rows = store_query(store,
                             "SELECT db, table_name, kind, name, privilege, grantor, grant_time, "
                             "column_name, grant_option, delegator, dormant FROM grants "
                             "WHERE db = coalesce(?, db) AND table_name = coalesce(?, table_name) "
                             "ORDER BY 1, 2, 3, 4, 5, 8, 10",
                             "tt", database, table);
    while (store_next(store, rows)) {
        Grant grant = {
            .database = store_text(rows, 0),
            .table = store_text(rows, 1),
            .principal = {principal_kind_named(store_text(rows, 2)), store_text(rows, 3)},
            .privilege = store_text(rows, 4),
            .grantor = store_text(rows, 5),
            .time = store_integer(rows, 6),
            .column = store_text(rows, 7),
            .has_option = store_integer(rows, 8),
            .is_delegated = *store_text(rows, 9),
            .is_dormant = store_integer(rows, 10),
        };
        visit(&grant, data);
    }
}

typedef struct {
    GStringChunk *arena;
    GArray *grants;
} Kept;

static void keep_grant(const Grant *grant, void *data)
{
    Kept *kept = data;
    Grant copy = *grant;
    const char **texts[] = {&copy.database,  &copy.table,   &copy.principal.name,
                            &copy.privilege, &copy.grantor, &copy.column};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert_const(kept->arena, *texts[i]);
    g_array_append_val(kept->grants, copy);
}

GArray *grants_list(Store *store, const char *database, const char *table, GStringChunk *arena)
{
    Kept kept = {arena, g_array_new(FALSE, FALSE, sizeof(Grant))};
    grants_scan(store, database, table, keep_grant, &kept);
    return kept.grants;
}

/* The principals that user ?1, with groups ?2, acts as. */
#define WITH_HELD                                                                                  \
    "WITH RECURSIVE held (kind, name) AS ("                                                        \
    "SELECT 'USER', ?1 UNION SELECT 'ROLE', '" PUBLIC_ROLE "' "                                    \
    "UNION SELECT 'GROUP', value FROM json_each(?2) "                                              \
    "UNION SELECT 'ROLE', role FROM held JOIN role_members USING (kind, name)) "

/* Of a row that starts with a privilege and a column. */
static Privileges privileges_in(Rows *rows)
{
    if (*store_text(rows, 1))
        return PRIVILEGE_COLUMNS;
    return g_str_equal(store_text(rows, 0), OWNERSHIP) ? PRIVILEGE_ALL
                                                       : privilege_parse(store_text(rows, 0));
}

static Rows *select_held(Store *store, const Viewer *viewer, Tenure tenure, const char *database,
                         const char *table)
{
    return store_query(
        store,
        WITH_HELD "SELECT privilege, column_name, delegator FROM held "
                  "JOIN grants USING (kind, name) WHERE dormant = 0 AND db = ?3 AND db <> '' "
                  "AND table_name IN ('', ?4) AND grant_option >= ?5",
        "ttttb", viewer->user, viewer->groups, database, table, tenure == HELD_WITH_OPTION);
}

Privileges grants_held_on(Store *store, const Viewer *viewer, Tenure tenure, const char *database,
                          const char *table)
{
    Privileges held = 0;
    for (Rows *rows = select_held(store, viewer, tenure, database, table); store_next(store, rows);)
        held |= privileges_in(rows);
    return held;
}

json_t *grants_held_columns(Store *store, const Viewer *viewer, Tenure tenure, const char *database,
                            const char *table)
{
    json_t *columns = json_object();
    for (Rows *rows = select_held(store, viewer, tenure, database, table); store_next(store, rows);)
        if (*store_text(rows, 1))
            json_object_set_new(columns, store_text(rows, 1), json_true());
    return columns;
}

GPtrArray *grants_held_delegators(Store *store, const Viewer *viewer, Tenure tenure,
                                  Privileges wanted, const char *database, const char *table)
{
    for (Rows *rows = select_held(store, viewer, tenure, database, table); store_next(store, rows);)
        if (!*store_text(rows, 2))
            wanted &= ~privileges_in(rows);
    if (wanted & PRIVILEGE_SELECT)
        wanted |= PRIVILEGE_COLUMNS;
    GPtrArray *users = g_ptr_array_new_with_free_func(g_free);
    for (Rows *rows = select_held(store, viewer, tenure, database, table); store_next(store, rows);)
        if (*store_text(rows, 2) && privileges_in(rows) & wanted)
            g_ptr_array_add(users, g_strdup(store_text(rows, 2)));
    return users;
}

GPtrArray *grants_held_locations(Store *store, const Viewer *viewer, Tenure tenure)
{
    return store_texts(
        store,
        store_query(store,
                    WITH_HELD
                    "SELECT table_name FROM held JOIN grants "
                    "USING (kind, name) WHERE dormant = 0 AND db = '' AND grant_option >= ?3",
                    "ttb", viewer->user, viewer->groups, tenure == HELD_WITH_OPTION));
}

bool grants_own(Store *store, const Viewer *viewer, const char *database)
{
    return store_run(store,
                     WITH_HELD "SELECT 1 FROM held JOIN grants USING (kind, name) "
                               "WHERE db = ?3 AND table_name = '' AND privilege = '" OWNERSHIP "'",
                     "ttt", viewer->user, viewer->groups, database);
}

bool grants_administer_role(Store *store, const Viewer *viewer, const char *role)
{
    return store_run(store,
                     WITH_HELD "SELECT 1 FROM held JOIN role_members USING (kind, name) "
                               "WHERE role = ?3 AND admin_option = 1",
                     "ttt", viewer->user, viewer->groups, role);
}

GPtrArray *grants_held_principals(Store *store, const Viewer *viewer)
{
    return store_texts(store, store_query(store, WITH_HELD "SELECT kind || ' ' || name FROM held",
                                          "tt", viewer->user, viewer->groups));
}

GHashTable *grants_held_tables(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database)
{
    Rows *rows =
        store_query(store,
                    WITH_HELD "SELECT privilege, column_name, table_name FROM held "
                              "JOIN grants USING (kind, name) WHERE dormant = 0 AND db = ?3",
                    "ttt", viewer->user, viewer->groups, database);
    GHashTable *tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (store_next(store, rows))
        if (privileges_in(rows) & wanted)
            g_hash_table_add(tables, g_strdup(store_text(rows, 2)));
    return tables;
}

bool grants_any_held_in(Store *store, const Viewer *viewer, const char *database)
{
    return store_run(
        store,
        WITH_HELD "SELECT 1 FROM held JOIN grants USING (kind, name) WHERE dormant = 0 AND db = ?3",
        "ttt", viewer->user, viewer->groups, database);
}

bool grants_act_as(Store *store, const Viewer *viewer, Principal principal)
{
    return store_run(store, WITH_HELD "SELECT 1 FROM held WHERE kind = ?3 AND name = ?4", "tttt",
                     viewer->user, viewer->groups, principal_kind_name(principal.kind),
                     principal.name);
}

GPtrArray *grants_held_roles(Store *store, const Viewer *viewer)
{
    return store_texts(
        store, store_query(store, WITH_HELD "SELECT name FROM held WHERE kind = 'ROLE' ORDER BY 1",
                           "tt", viewer->user, viewer->groups));
}
