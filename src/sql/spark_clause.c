#include "sql/spark_clause.h"

#include "base/error.h"
#include "sql/definition.h"

bool spark_clause_using(Parse *parse, Phrase provider)
{
    /* The files of those without a format are not laid out as any of Hive's. */
    static const char *const providers[][2] = {
        {"iceberg", "ICEBERG"}, {"parquet", "PARQUET"}, {"orc", "ORC"}, {"avro", "AVRO"},
        {"json", "JSONFILE"},   {"csv", NULL},          {"text", NULL}, {"hive", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(providers); i++)
        if (g_str_equal(provider.text, providers[i][0]))
            return !providers[i][1] ||
                   definition_stored_as(parse, (Phrase){providers[i][1], provider.offset});
    error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, provider.offset,
                 "USING %s is not supported", provider.text);
    return error_hint(&parse->error, "USING iceberg gives a table with MERGE and time travel.");
}

bool spark_clause_option(Parse *parse, Phrase name, Phrase value)
{
    if (g_ascii_strcasecmp(name.text, "path") == 0)
        return error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, name.offset,
                            "the option path is not supported; use LOCATION");
    parse->properties = parse->statement->draft->properties;
    return definition_property(parse, name, value.text);
}

/* To Spark, a LOCATION makes a table of plain files external. */
static bool place_files(Parse *parse)
{
    Table *draft = parse->statement->draft;
    if (!draft->location || parse->storage == &formats[FORMAT_ICEBERG])
        return true;
    if (parse->clauses & CLAUSE_OPTIONS || (parse->clauses & CLAUSE_USING && !parse->storage)) {
        error_set(&parse->error, ERR_UNSUPPORTED, "%s not supported over the files at a LOCATION",
                  parse->clauses & CLAUSE_OPTIONS ? "OPTIONS are" : "USING csv, text or hive is");
        return error_hint(&parse->error,
                          "Use CREATE EXTERNAL TABLE with ROW FORMAT and STORED AS.");
    }
    if (parse->clauses & CLAUSE_USING)
        draft->managed = false;
    return true;
}

bool spark_clause_finish(Parse *parse)
{
    const Statement *statement = parse->statement;
    if (!place_files(parse) || !definition_finish(parse))
        return false;
    return !statement->replace || statement->kind == STATEMENT_CREATE_ICEBERG ||
           error_set(&parse->error, ERR_UNSUPPORTED,
                     "CREATE OR REPLACE is not supported for a table of plain files");
}
