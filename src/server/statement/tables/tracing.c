#include "server/statement/tables/tracing.h"

#include "base/redact.h"
#include "server/core/openlineage/event.h"
#include "server/core/openlineage/herald.h"
#include "server/core/operation.h"
#include "server/run/stages.h"
#include "server/statement/tables/targets.h"
#include "sql/verb.h"
#include "store/column_lineage.h"
#include "table/derivation.h"

/* Temporary tables could multiply a statement's links, and the clerk does this work. */
#define MAX_LINKS_OFFERED (4 * DERIVATION_MAX_LINKS)

/* The links of one target, with temporary tables replaced by what was written into them. */
typedef struct {
    Store *store;
    json_t *links;
    json_t *known; /* the same, by all but their bearing */
    int offered;
    bool is_cut;
} Gathering;

static bool has_patience(Gathering *gathering)
{
    if (gathering->offered <= MAX_LINKS_OFFERED)
        return true;
    gathering->is_cut = true;
    return false;
}

/* `source` has the parts of a link that name a source. */
static void offer(Gathering *gathering, const char *target_column, const json_t *source,
                  Bearing bearing)
{
    g_autoptr(json_t) link = json_copy((json_t *)source);
    gathering->offered++;
    json_array_set_new(link, LINK_TARGET_COLUMN, json_pack("s?", target_column));
    json_array_set_new(link, LINK_DEPENDENCY, json_string(bearing_dependency(bearing)));
    json_array_set_new(link, LINK_BEARING, json_null());
    g_autofree char *key = json_dumps(link, JSON_COMPACT);
    json_t *known = json_object_get(gathering->known, key);
    if (known) {
        bearing = MAX(bearing, bearing_by_name(link_text(known, LINK_BEARING)));
    } else if (json_array_size(gathering->links) == DERIVATION_MAX_LINKS) {
        gathering->is_cut = true;
        return;
    } else {
        json_array_append(gathering->links, known = link);
        json_object_set(gathering->known, key, link);
    }
    json_array_set_new(known, LINK_BEARING, json_string(bearing_name(bearing)));
}

/* An object with an array of links for each column, and under "" those of its rows. */
static json_t *read_temporary(Gathering *gathering, int64_t id)
{
    g_autoptr(json_t) links = column_lineage_of_temporary(gathering->store, id, &gathering->is_cut);
    json_t *columns = json_object();
    for (size_t i = 0; i < json_array_size(links); i++) {
        json_t *link = json_array_get(links, i);
        const char *column = link_text(link, LINK_TARGET_COLUMN);
        column = column ? column : "";
        if (!json_object_get(columns, column))
            json_object_set_new(columns, column, json_array());
        json_array_append(json_object_get(columns, column), link);
    }
    gathering->offered += (int)json_array_size(links);
    return columns;
}

static void offer_through(Gathering *gathering, const char *target_column, const json_t *links,
                          Bearing bearing)
{
    for (size_t i = 0; i < json_array_size(links) && has_patience(gathering); i++) {
        const json_t *link = json_array_get(links, i);
        offer(gathering, target_column, link,
              bearing_through(bearing, bearing_by_name(link_text(link, LINK_BEARING))));
    }
}

/* Where only a temporary table's rows count, so do those of each table that filled it. */
static void offer_bare(Gathering *gathering, json_t *temporary)
{
    const char *column = NULL;
    json_t *links = NULL;
    json_object_foreach (temporary, column, links)
        for (size_t i = 0; i < json_array_size(links) && has_patience(gathering); i++) {
            g_autoptr(json_t) source = json_copy(json_array_get(links, i));
            json_array_set_new(source, LINK_COLUMN, json_null());
            offer(gathering, NULL, source, BEARING_FILTER);
        }
}

/* It may have been renamed or dropped while the statement ran. */
static json_t *name_source(Store *store, const json_t *source)
{
    int64_t id = json_integer_of(source, "id");
    g_autoptr(json_t) now = id ? column_lineage_name_now(store, id) : NULL;
    g_autofree char *path = json_text_is(source, "type", SOURCE_TYPE_PATH)
                                ? redact_text(json_text_of(source, "name"), MAX_KEPT_BYTES)
                                : NULL;
    return json_pack(
        "[n s s n s n i i n]",
        json_string_value(now ? json_array_get(now, 0) : json_object_get(source, "database")),
        path ? path
             : json_string_value(now ? json_array_get(now, 1) : json_object_get(source, "name")),
        json_text_of(source, "type"), json_flag_of(source, "in_metastore"), id && !now);
}

/* For each source, the start of a link, or what read_temporary gives. */
static json_t *resolve_sources(Gathering *gathering, const json_t *sources)
{
    json_t *resolved = json_array();
    for (size_t i = 0; i < json_array_size(sources) && has_patience(gathering); i++) {
        const json_t *source = json_array_get(sources, i);
        json_t *each = json_integer_of(source, "session")
                           ? read_temporary(gathering, json_integer_of(source, "id"))
                           : name_source(gathering->store, source);
        offer_through(gathering, NULL, json_object_get(each, ""), BEARING_IDENTITY);
        json_array_append_new(resolved, each);
    }
    return resolved;
}

/* `columns` are the target's, as the analyzer had them. */
static void gather(Gathering *gathering, const json_t *derivation, const GPtrArray *columns)
{
    g_autoptr(json_t) sources = resolve_sources(gathering, json_object_get(derivation, "sources"));
    const json_t *links = json_object_get(derivation, "links");
    gathering->is_cut |= json_flag_of(derivation, "is_cut");
    for (size_t i = 0; i < json_array_size(links) && has_patience(gathering); i++) {
        const json_t *link = json_array_get(links, i);
        size_t place = (size_t)json_integer_of(link, "place");
        const char *target = place < columns->len ? ((Column *)columns->pdata[place])->name : NULL;
        const char *column = json_text_of(link, "column");
        Bearing bearing = (Bearing)CLAMP(json_integer_of(link, "bearing"), 0, BEARING_FILTER);
        json_t *source = json_array_get(sources, (size_t)json_integer_of(link, "source"));
        if (json_is_array(source)) {
            json_array_set_new(source, LINK_COLUMN, json_pack("s?", column));
            offer(gathering, target, source, bearing);
        } else if (column) {
            offer_through(gathering, target, json_object_get(source, column), bearing);
        } else {
            offer_bare(gathering, source);
        }
    }
}

/* A directory's name is a path that its statement gave. NULL for a table. */
static Table *redact_directory(const Table *target)
{
    if (*target->database)
        return NULL;
    Table *kept = table_copy(target);
    g_free(kept->name);
    kept->name = redact_text(target->name, MAX_KEPT_BYTES);
    return kept;
}

static void record(Task *task, Gathering *gathering, const Table *target, const char *operation)
{
    g_autoptr(json_t) links = gathering->links;
    json_decref(gathering->known);
    g_autoptr(Table) directory = redact_directory(target);
    Tracing tracing = {.target = directory ? directory : target,
                       .operation = operation,
                       .query_id = task->operation->query_id,
                       .time = g_get_real_time(),
                       .links = links,
                       .is_cut = gathering->is_cut};
    column_lineage_record(gathering->store, &tracing);
    if (tracing.is_cut)
        task_notice(task, "The lineage of %s is too large to be recorded whole", target->name);
    if (!target->session && herald_is_wanted(task->server->herald))
        stages_note_run_event(task, run_event_facts(&tracing));
}

static Gathering gathering_new(Store *store)
{
    return (Gathering){.store = store, .links = json_array(), .known = json_object()};
}

static const char *operation_of(const Task *task, const WriteSpec *spec)
{
    if (spec->load)
        return "LOAD";
    if (spec->kind != WRITE_ROWS)
        return spec->kind == WRITE_OVERWRITE ? "INSERT_OVERWRITE" : "INSERT";
    Token verb = verb_of(task->text);
    return token_is(verb, "UPDATE") ? "UPDATE" : token_is(verb, "DELETE") ? "DELETE" : "MERGE";
}

/* A temporary table has one tracing, for all the rows that it holds. */
static void keep_earlier(Gathering *gathering, const Table *table)
{
    g_autoptr(json_t) columns = read_temporary(gathering, table->id);
    const char *column = NULL;
    json_t *links = NULL;
    json_object_foreach (columns, column, links)
        offer_through(gathering, *column ? column : NULL, links, BEARING_IDENTITY);
}

void tracing_record_write(Task *task, Store *store)
{
    const GPtrArray *writes = task->analysis->writes;
    const WriteSpec *lead = targets_spec(task);
    if (lead->kind == WRITE_OPTIMIZE)
        return;
    Gathering gathering = gathering_new(store);
    if (task->table->session && targets_change(task)->files.replaces != ICEBERG_REPLACES_ALL)
        keep_earlier(&gathering, task->table);
    for (guint i = 0; i < writes->len; i++)
        if (writes->pdata[write_specs_lead(writes, i)] == lead)
            gather(&gathering, json_array_get(task->analysis->derivations, i),
                   ((const WriteSpec *)writes->pdata[i])->table->columns);
    record(task, &gathering, task->table, operation_of(task, lead));
}

static const char *definition_of(const Task *task, const Table *table)
{
    if (table_is_view(table))
        return task->table ? "ALTER_VIEW" : "CREATE_VIEW";
    if (!table->view_text)
        return "CREATE_TABLE";
    return task->statement->query_offset ? "CREATE_MATERIALIZED_VIEW" : "REBUILD";
}

void tracing_record_definition(Task *task, Store *store, const Table *table)
{
    /* A temporary view is bound as a part of the text that reads it. */
    if ((!task->statement->query_offset && !table->view_text) ||
        (table->session && table_is_view(table)))
        return;
    const GPtrArray *writes = task->analysis->writes;
    Gathering gathering = gathering_new(store);
    gather(&gathering, json_array_get(task->analysis->derivations, 0),
           writes->len ? ((const WriteSpec *)writes->pdata[0])->table->columns : table->columns);
    record(task, &gathering, table, definition_of(task, table));
}

void tracing_follow_alteration(const Task *task, Store *store)
{
    const Statement *statement = task->statement;
    if (statement->alteration != ALTER_CHANGE_COLUMN)
        return;
    const char *name = ((const Column *)statement->draft->columns->pdata[0])->name;
    if (!g_str_equal(name, statement->column))
        column_lineage_rename_column(store, task->table, statement->column, name);
}
