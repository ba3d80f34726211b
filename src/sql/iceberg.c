#include "sql/iceberg.h"

#include <string.h>

#include "base/error.h"
#include "sql/definition.h"
#include "table/avro/declared.h"
#include "table/declaration.h"
#include "table/properties.h"

#define HANDLER_CLASS "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"
#define MAX_PARTITION_FIELDS 100

static const char *keep(Parse *parse, const char *text)
{
    return g_string_chunk_insert(parse->statement->arena, text);
}

bool iceberg_clause_handler(Parse *parse, Phrase handler)
{
    return g_ascii_strcasecmp(handler.text, "iceberg") == 0 ||
           g_str_equal(handler.text, HANDLER_CLASS) ||
           error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, handler.offset,
                        "the storage handler %s is not supported; only ICEBERG is", handler.text);
}

/* The specification's name, for the singular that Hive and Impala write or Spark's plural. */
static const char *transform_name(const char *word)
{
    static const char *const names[][2] = {
        {"identity", NULL}, {"void", NULL},      {"bucket", NULL}, {"truncate", NULL},
        {"year", "years"},  {"month", "months"}, {"day", "days"},  {"hour", "hours"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_equal(word, names[i][0]) || g_strcmp0(word, names[i][1]) == 0)
            return names[i][0];
    return NULL;
}

static char *transform_text(Parse *parse, Phrase word, const Token *width)
{
    const char *name = transform_name(word.text);
    if (!name) {
        error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, word.offset,
                     "the partition transform %s is not supported", word.text);
        error_hint(&parse->error, "There are bucket, truncate, year, month, day, hour and void.");
        return NULL;
    }
    bool sized = g_str_equal(name, "bucket") || g_str_equal(name, "truncate");
    IntegerOption size = {0};
    if (width && !parse_integer(parse, *width, &size))
        return NULL;
    if (sized ? size.value > 0 : !width)
        return sized ? g_strdup_printf("%s[%d]", name, (int)size.value) : g_strdup(name);
    error_set_at(&parse->error, ERR_INVALID, parse->source, word.offset, "%s takes %s", name,
                 sized ? "a number above 0 and a column" : "only a column");
    return NULL;
}

bool iceberg_clause_field(Parse *parse, const Phrase *transform, const Token *width, Phrase column)
{
    GArray *fields = parse->statement->partition_fields;
    g_autofree char *text =
        transform ? transform_text(parse, *transform, width) : g_strdup("identity");
    if (!text)
        return false;
    PartitionClause field = {keep(parse, text), column.text};
    g_array_append_val(fields, field);
    return fields->len <= MAX_PARTITION_FIELDS ||
           error_set_at(&parse->error, ERR_LIMIT, parse->source, column.offset,
                        "a table has at most %d partition fields", MAX_PARTITION_FIELDS);
}

bool iceberg_clause_key(Parse *parse)
{
    const GPtrArray *columns = parse->statement->draft->columns;
    const Column *key = columns->pdata[columns->len - 1];
    return iceberg_clause_field(parse, NULL, NULL,
                                (Phrase){keep(parse, key->name), parse->last.offset});
}

static bool says_iceberg(const Parse *parse)
{
    const Table *draft = parse->statement->draft;
    const char *type = properties_find_folded(draft->properties, "table_type");
    return parse->clauses & CLAUSE_HANDLER || draft->format == FORMAT_ICEBERG ||
           (type && g_ascii_strcasecmp(type, "iceberg") == 0);
}

/* Without a LOCATION there are no files to lay a table over, so it is one to write to. */
bool iceberg_clause_chosen(const Parse *parse)
{
    const Table *draft = parse->statement->draft;
    return draft->managed || says_iceberg(parse) || !draft->location;
}

/* A table that asks for Iceberg by name means its files to be in the format that it names. */
static bool check_format(Parse *parse)
{
    const Statement *statement = parse->statement;
    Table *draft = statement->draft;
    if (!says_iceberg(parse))
        return true;
    if (statement->names_format && draft->format != FORMAT_PARQUET &&
        draft->format != FORMAT_ICEBERG) {
        error_set(&parse->error, ERR_UNSUPPORTED, "Iceberg tables stored as %s are not supported",
                  declaration_storage(draft)->stored_as);
        return error_hint(&parse->error, "Their files are PARQUET.");
    }
    declaration_forget_format(draft->declaration);
    return !json_object_size(draft->serde_properties) ||
           error_set(&parse->error, ERR_UNSUPPORTED,
                     "SerDe properties and delimiters are not supported on an Iceberg table");
}

bool iceberg_clause_finish(Parse *parse)
{
    Statement *statement = parse->statement;
    Table *draft = statement->draft;
    bool located =
        draft->location || properties_find_folded(draft->properties, "metadata_location");
    bool like = statement->other_name || statement->like_file;
    if (!check_format(parse))
        return false;
    if (!definition_check_query(parse))
        return false;
    if (!statement->query_offset && !like && !avro_schema_property(draft) &&
        !table_data_columns(draft) &&
        (!located || draft->partition_keys || statement->partition_fields->len))
        return error_set(&parse->error, ERR_INVALID,
                         "A table needs a list of columns, LIKE a table, or AS SELECT");
    statement->kind = STATEMENT_CREATE_ICEBERG;
    statement->says_iceberg = says_iceberg(parse);
    draft->format = FORMAT_ICEBERG;
    draft->partition_keys = 0;
    return true;
}

/*
 * Reads an expression up to `ending` outside brackets, or to the statement's end if that is NULL.
 * The lexer's text starts at `base` in the statement.
 */
static const char *take_expression(Parse *parse, Lexer *lexer, size_t base, const char *ending)
{
    Token token = lexer_next(lexer);
    const char *start = token.text;
    const char *end = NULL;
    for (int depth = 0;; token = lexer_next(lexer)) {
        token.offset += base;
        if (!token_check(token, parse->source, &parse->error))
            return NULL;
        bool at_end = token.kind == TOKEN_END || token_is(token, ";");
        if (end && !depth && (ending ? token_is(token, ending) : at_end))
            return g_string_chunk_insert_len(parse->statement->arena, start, end - start);
        depth += token_is(token, "(") - token_is(token, ")");
        if (at_end || depth < 0 || (!depth && token_is(token, ",")))
            break;
        end = token.text + token.length;
    }
    g_autoptr(GPtrArray) expected = g_ptr_array_new();
    g_ptr_array_add(expected, (char *)(!end ? "a value" : ending ? ending : "one whole value"));
    token_syntax_error(token, parse->source, expected, &parse->error);
    return NULL;
}

static bool expect_end(Parse *parse, Lexer *lexer, size_t base)
{
    Token token = lexer_next(lexer);
    if (token_is(token, ";"))
        token = lexer_next(lexer);
    token.offset += base;
    g_autoptr(GPtrArray) expected = g_ptr_array_new();
    g_ptr_array_add(expected, (char *)"the end of the statement");
    return token.kind == TOKEN_END ||
           token_syntax_error(token, parse->source, expected, &parse->error);
}

/* An argument that is a whole number names a snapshot, and any other is a time. */
bool iceberg_clause_procedure(Parse *parse, Phrase name, Token bracket)
{
    Statement *statement = parse->statement;
    bool sweeps = g_str_equal(name.text, "remove_orphan_files");
    bool expires = sweeps || g_str_equal(name.text, "expire_snapshots");
    bool rolls_back = g_str_equal(name.text, "rollback");
    if (!expires && !rolls_back && !g_str_equal(name.text, "set_current_snapshot")) {
        error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, name.offset,
                     "EXECUTE %s is not supported", name.text);
        return error_hint(
            &parse->error,
            "There are expire_snapshots, remove_orphan_files, rollback and set_current_snapshot.");
    }
    size_t base = bracket.offset + bracket.length;
    g_autoptr(Lexer) lexer = lexer_new(parse->source + base);
    const char *argument = take_expression(parse, lexer, base, ")");
    if (!argument || !expect_end(parse, lexer, base))
        return false;
    statement->kind = sweeps    ? STATEMENT_REMOVE_ORPHANS
                      : expires ? STATEMENT_EXPIRE
                                : STATEMENT_ALTER_TABLE;
    statement->alteration = rolls_back ? ALTER_ROLLBACK : ALTER_CURRENT_SNAPSHOT;
    gint64 id = 0;
    bool is_id = g_ascii_string_to_signed(argument, 10, INT64_MIN, INT64_MAX, &id, NULL);
    statement->snapshot_id = id;
    statement->moments[0] = is_id ? NULL : argument;
    return rolls_back || is_id != expires ||
           error_set_at(&parse->error, ERR_INVALID, parse->source, base, "%s takes %s", name.text,
                        expires ? "a time, such as '2024-01-31 12:00:00'" : "a snapshot's id");
}

bool iceberg_clause_period(Parse *parse, Token keyword)
{
    const char **moments = parse->statement->moments;
    bool bounded = token_is(keyword, "BETWEEN");
    size_t base = keyword.offset + keyword.length;
    g_autoptr(Lexer) lexer = lexer_new(parse->source + base);
    moments[0] = take_expression(parse, lexer, base, bounded ? "AND" : NULL);
    if (moments[0] && bounded)
        moments[1] = take_expression(parse, lexer, base, NULL);
    return moments[bounded] && expect_end(parse, lexer, base);
}
