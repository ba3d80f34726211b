#include "catalog/lending.h"

#include "base/error.h"
#include "store/delegation.h"
#include "store/grants.h"
#include "table/declaration.h"

bool lending_is_trusted(const Table *view)
{
    return view->catalog != CATALOG_NATIVE || json_flag_of(view->declaration, DECLARED_TRUSTED);
}

static bool may_lend(Store *store, const Viewer *reader, const char *user, Tenure tenure,
                     const char *database, const char *name, json_t **columns)
{
    *columns = NULL;
    if (!user)
        return false;
    g_autofree char *groups = g_str_equal(user, reader->user) ? g_strdup(reader->groups)
                                                              : delegation_sure_groups(store, user);
    const Viewer owner = {.user = (char *)user, .groups = groups, .admins = reader->admins};
    if (viewer_is_among_admins(&owner))
        return true;
    /* These show each reader only their own rows. */
    if (database_is_system(database))
        return true;
    Privileges held = grants_held_on(store, &owner, tenure, database, name);
    if ((held & PRIVILEGE_READ) == PRIVILEGE_COLUMNS)
        *columns = grants_held_columns(store, &owner, tenure, database, name);
    return held & PRIVILEGE_READ;
}

/* It names no source, as a grant on a view does not show what lies behind it. */
static bool refuse(const Table *view, GError **error)
{
    error_set(error, ERR_DENIED,
              "Permission denied: the owner of %s.%s may not %s all that it reads", view->database,
              view->name, view->is_passed_on ? "pass on" : "read");
    return error_hint(error, "%s needs SELECT%s on each of its sources.",
                      view->owner ? view->owner : "Its owner",
                      view->is_passed_on ? " WITH GRANT OPTION" : "");
}

bool lending_check_source(Store *store, const Viewer *reader, const Table *view,
                          const char *database, const char *name, json_t **columns, GError **error)
{
    *columns = NULL;
    return !reader->guarded || lending_is_trusted(view) ||
           may_lend(store, reader, view->owner, view->is_passed_on ? HELD_WITH_OPTION : HELD,
                    database, name, columns) ||
           refuse(view, error);
}

void lending_mark(Table *table, const Viewer *reader, const Table *view)
{
    table->is_passed_on =
        (view && view->is_passed_on) || g_strcmp0(table->owner, reader->user) != 0;
}

static bool has_all(const json_t *held, json_t *needed)
{
    if (!held || !needed)
        return !held;
    for (void *at = json_object_iter(needed); at; at = json_object_iter_next(needed, at))
        if (!json_object_get(held, json_object_iter_key(at)))
            return false;
    return true;
}

bool lending_check_materialized(Store *store, const Viewer *reader, const Table *view,
                                GError **error)
{
    if (!reader->guarded || !table_is_materialized(view) || lending_is_trusted(view))
        return true;
    const json_t *reads = json_object_get(view->declaration, DECLARED_READS);
    for (size_t i = 0; i < json_array_size(reads); i++) {
        const json_t *read = json_array_get(reads, i);
        const char *user = json_text_of(read, "owner") ? json_text_of(read, "owner") : view->owner;
        bool is_own = !view->is_passed_on && g_strcmp0(user, view->owner) == 0;
        /* An upgrade does not know which of them the owner reached through views. */
        if (is_own && json_flag_of(read, "is_inferred"))
            continue;
        g_autoptr(json_t) columns = NULL;
        if (!may_lend(store, reader, user, is_own ? HELD : HELD_WITH_OPTION,
                      json_text_of(read, "database"), json_text_of(read, "name"), &columns) ||
            !has_all(columns, json_object_get(read, "columns")))
            return refuse(view, error);
    }
    return reads || refuse(view, error);
}

static void add_read(json_t *reads, const char *owner, const char *database, const char *name,
                     json_t *columns)
{
    json_array_append_new(reads, json_pack("{ss* ss ss sO*}", "owner", owner, "database", database,
                                           "name", name, "columns", columns));
}

void lending_note_read(json_t *reads, const Table *view, const Table *source)
{
    if (!view || !lending_is_trusted(view))
        add_read(reads, view ? view->owner : NULL, source->database, source->name,
                 source->granted_columns);
    const json_t *inner =
        lending_is_trusted(source) ? NULL : json_object_get(source->declaration, DECLARED_READS);
    for (size_t i = 0; i < json_array_size(inner); i++) {
        const json_t *read = json_array_get(inner, i);
        add_read(reads, json_text_of(read, "owner") ? json_text_of(read, "owner") : source->owner,
                 json_text_of(read, "database"), json_text_of(read, "name"),
                 json_object_get(read, "columns"));
    }
}
