#include "store/grants.h"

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
    store_run(store, "INSERT INTO role_members VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              "tttti", principal_kind_name(membership->principal.kind), membership->principal.name,
              membership->role, membership->grantor, membership->time);
}

bool grants_remove_member(Store *store, const Membership *membership)
{
    store_note_change(store);
    return store_run(
        store, "DELETE FROM role_members WHERE kind = ? AND name = ? AND role = ? RETURNING 1",
        "ttt", principal_kind_name(membership->principal.kind), membership->principal.name,
        membership->role);
}

static void note_change(Store *store, const Grant *grant)
{
    if (*grant->table)
        store_note_table_change(store, grant->database, grant->table);
    else
        store_note_change(store);
}

void grants_add(Store *store, const Grant *grant)
{
    note_change(store, grant);
    store_run(store, "INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              "tttttti", principal_kind_name(grant->principal.kind), grant->principal.name,
              grant->database, grant->table, grant->privilege, grant->grantor, grant->time);
}

bool grants_remove(Store *store, const Grant *grant)
{
    note_change(store, grant);
    return store_run(store,
                     "DELETE FROM grants WHERE kind = ? AND name = ? AND db = ? "
                     "AND table_name = ? AND privilege = ? RETURNING 1",
                     "ttttt", principal_kind_name(grant->principal.kind), grant->principal.name,
                     grant->database, grant->table, grant->privilege);
}

void grants_scan_memberships(Store *store, Principal principal, MembershipVisitor visit, void *data)
{
    Rows *rows = store_query(store,
                             "SELECT role, grantor, grant_time FROM role_members "
                             "WHERE kind = ? AND name = ? ORDER BY 1",
                             "tt", principal_kind_name(principal.kind), principal.name);
    while (store_next(store, rows)) {
        Membership membership = {store_text(rows, 0), principal, store_text(rows, 1),
                                 store_integer(rows, 2)};
        visit(&membership, data);
    }
}

static PrincipalKind kind_named(const char *name)
{
    PrincipalKind kind = PRINCIPAL_USER;
    while (kind < PRINCIPAL_ROLE && !g_str_equal(name, principal_kind_name(kind)))
        kind++;
    return kind;
}

void grants_scan(Store *store, const char *database, const char *table, GrantVisitor visit,
                 void *data)
{
    Rows *rows =
        store_query(store,
                    "SELECT db, table_name, kind, name, privilege, grantor, grant_time FROM grants "
                    "WHERE db = coalesce(?, db) AND table_name = coalesce(?, table_name) "
                    "ORDER BY 1, 2, 3, 4, 5",
                    "tt", database, table);
    while (store_next(store, rows)) {
        Grant grant = {
            .database = store_text(rows, 0),
            .table = store_text(rows, 1),
            .principal = {kind_named(store_text(rows, 2)), store_text(rows, 3)},
            .privilege = store_text(rows, 4),
            .grantor = store_text(rows, 5),
            .time = store_integer(rows, 6),
        };
        visit(&grant, data);
    }
}

/* The principals that user ?1, with groups ?2, acts as. */
#define WITH_HELD                                                                                  \
    "WITH RECURSIVE held (kind, name) AS ("                                                        \
    "SELECT 'USER', ?1 UNION SELECT 'ROLE', '" PUBLIC_ROLE "' "                                    \
    "UNION SELECT 'GROUP', value FROM json_each(?2) "                                              \
    "UNION SELECT 'ROLE', role FROM held JOIN role_members USING (kind, name)) "

Privileges grants_held_on(Store *store, const Viewer *viewer, const char *database,
                          const char *table)
{
    Rows *rows = store_query(store,
                             WITH_HELD "SELECT privilege FROM held JOIN grants USING (kind, name) "
                                       "WHERE db = ?3 AND table_name IN ('', ?4)",
                             "tttt", viewer->user, viewer->groups, database, table);
    Privileges held = 0;
    while (store_next(store, rows))
        held |= privilege_parse(store_text(rows, 0));
    return held;
}

GHashTable *grants_held_tables(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database)
{
    Rows *rows = store_query(store,
                             WITH_HELD "SELECT table_name, privilege FROM held "
                                       "JOIN grants USING (kind, name) WHERE db = ?3",
                             "ttt", viewer->user, viewer->groups, database);
    GHashTable *tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (store_next(store, rows))
        if (privilege_parse(store_text(rows, 1)) & wanted)
            g_hash_table_add(tables, g_strdup(store_text(rows, 0)));
    return tables;
}

bool grants_any_held_in(Store *store, const Viewer *viewer, const char *database)
{
    return store_run(store,
                     WITH_HELD "SELECT 1 FROM held JOIN grants USING (kind, name) WHERE db = ?3",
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
