#include "server/core/openlineage/event.h"

#include <string.h>

#include "base/json.h"
#include "config.h"

#define PRODUCER "urn:penstock:" PACKAGE_VERSION
#define SPECIFICATION "https://openlineage.io/spec/"
#define JOB_NAMESPACE "penstock"

json_t *run_event_facts(const Tracing *tracing)
{
    const Table *target = tracing->target;
    json_t *fields = json_array();
    for (guint i = 0; i < target->columns->len; i++) {
        const Column *column = target->columns->pdata[i];
        g_autofree char *type = datatype_format(column->type);
        json_array_append_new(fields, json_pack("{ss ss}", "name", column->name, "type", type));
    }
    g_autofree char *run_id = g_uuid_string_random();
    return json_pack("{ss ss sb so ss ss ss sI sO}", "database", target->database, "name",
                     target->name, "in_metastore", target->catalog == CATALOG_METASTORE, "fields",
                     fields, "operation", tracing->operation, "query_id", tracing->query_id,
                     "run_id", run_id, "time", (json_int_t)tracing->time, "links", tracing->links);
}

static json_t *name_path(const char *location)
{
    const char *authority = strstr(location, "://");
    if (g_str_has_prefix(location, "file:")) {
        const char *path = location + strlen("file:");
        while (g_str_has_prefix(path, "//"))
            path++;
        return json_pack("{ss ss}", "namespace", "file", "name", path);
    }
    if (*location == '/' || !authority)
        return json_pack("{ss ss}", "namespace", "file", "name", location);
    bool is_s3 = g_str_has_prefix(location, "s3");
    const char *path = authority + strlen("://");
    path += strcspn(path, "/");
    const char *start = is_s3 ? authority : location;
    return json_pack("{ss+% ss}", "namespace", is_s3 ? "s3" : "", start, (size_t)(path - start),
                     "name", *path ? path + (is_s3 && path[1]) : "/");
}

static json_t *name_dataset(const Receiver *receiver, const char *database, const char *name,
                            bool in_metastore)
{
    if (!*database)
        return name_path(name);
    return json_pack("{ss ss++}", "namespace",
                     in_metastore && receiver->metastore_namespace ? receiver->metastore_namespace
                                                                   : receiver->namespace,
                     "name", database, ".", name);
}

/* Takes over `members`. */
static json_t *facet(const char *version, const char *kind, json_t *members)
{
    g_autofree char *schema =
        g_strdup_printf(SPECIFICATION "facets/%s/%s.json#/$defs/%s", version, kind, kind);
    json_object_update_new(members,
                           json_pack("{ss ss}", "_producer", PRODUCER, "_schemaURL", schema));
    return members;
}

static json_t *inputs_of_field(json_t *fields, const char *name)
{
    if (!json_object_get(fields, name))
        json_object_set_new(fields, name, json_pack("{s[]}", "inputFields"));
    return json_object_get(json_object_get(fields, name), "inputFields");
}

/* It also adds each source to `inputs`. */
static json_t *describe_links(const json_t *links, const Receiver *receiver, json_t *inputs)
{
    g_autoptr(json_t) listed = json_object();
    json_t *fields = json_object(), *of_rows = json_array();
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        g_autoptr(json_t) input =
            name_dataset(receiver, link_text(link, LINK_DATABASE), link_text(link, LINK_TABLE),
                         json_integer_value(json_array_get(link, LINK_IN_METASTORE)));
        g_autofree char *key = json_dumps(input, JSON_COMPACT);
        if (!json_object_get(listed, key)) {
            json_object_set_new(listed, key, json_true());
            json_array_append_new(inputs, json_copy(input));
        }
        if (!link_text(link, LINK_COLUMN))
            continue;
        json_object_update_new(input, json_pack("{ss s[{ss ss}]}", "field",
                                                link_text(link, LINK_COLUMN), "transformations",
                                                "type", link_text(link, LINK_DEPENDENCY), "subtype",
                                                link_text(link, LINK_BEARING)));
        const char *target = link_text(link, LINK_TARGET_COLUMN);
        json_array_append(target ? inputs_of_field(fields, target) : of_rows, input);
    }
    return json_pack("{so so}", "fields", fields, "dataset", of_rows);
}

static const char *lifecycle_of(const char *operation)
{
    if (g_str_has_prefix(operation, "CREATE"))
        return "CREATE";
    if (g_str_has_prefix(operation, "ALTER"))
        return "ALTER";
    return g_str_has_suffix(operation, "OVERWRITE") || g_str_equal(operation, "REBUILD")
               ? "OVERWRITE"
               : NULL;
}

static json_t *describe_output(const json_t *facts, const Receiver *receiver, json_t *inputs)
{
    json_t *output = name_dataset(receiver, json_text_of(facts, "database"),
                                  json_text_of(facts, "name"), json_flag_of(facts, "in_metastore"));
    const char *change = lifecycle_of(json_text_of(facts, "operation"));
    json_t *schema = json_pack("{sO}", "fields", json_object_get(facts, "fields"));
    json_t *lineage = describe_links(json_object_get(facts, "links"), receiver, inputs);
    json_object_set_new(output, "facets",
                        json_pack("{so so so*}", "schema",
                                  facet("1-2-0", "SchemaDatasetFacet", schema), "columnLineage",
                                  facet("1-2-0", "ColumnLineageDatasetFacet", lineage),
                                  "lifecycleStateChange",
                                  change ? facet("1-0-1", "LifecycleStateChangeDatasetFacet",
                                                 json_pack("{ss}", "lifecycleStateChange", change))
                                         : NULL));
    return output;
}

static json_t *describe_job(const json_t *facts, const json_t *output)
{
    g_autofree char *operation = g_ascii_strdown(json_text_of(facts, "operation"), -1);
    json_t *type = json_pack("{ss ss ss}", "processingType", "BATCH", "integration", "PENSTOCK",
                             "jobType", "QUERY");
    return json_pack("{ss ss++ s{so}}", "namespace", JOB_NAMESPACE, "name", operation, ".",
                     json_text_of(output, "name"), "facets", "jobType",
                     facet("2-0-4", "JobTypeJobFacet", type));
}

static json_t *describe_run(const json_t *facts, const Receiver *receiver)
{
    json_t *query = json_pack("{ss ss}", "externalQueryId", json_text_of(facts, "query_id"),
                              "source", receiver->namespace);
    return json_pack("{ss s{so}}", "runId", json_text_of(facts, "run_id"), "facets",
                     "externalQuery", facet("1-0-2", "ExternalQueryRunFacet", query));
}

char *run_event_compose(const json_t *facts, const Receiver *receiver)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) moment = g_date_time_add(epoch, json_integer_of(facts, "time"));
    g_autofree char *time = g_date_time_format_iso8601(moment);
    json_t *inputs = json_array();
    json_t *output = describe_output(facts, receiver, inputs);
    g_autoptr(json_t) event = json_pack(
        "{ss ss ss ss so so so s[o]}", "eventType", "COMPLETE", "eventTime", time, "producer",
        PRODUCER, "schemaURL", SPECIFICATION "2-0-2/OpenLineage.json#/$defs/RunEvent", "run",
        describe_run(facts, receiver), "job", describe_job(facts, output), "inputs", inputs,
        "outputs", output);
    return json_dumps(event, JSON_COMPACT);
}
