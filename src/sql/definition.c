#include "sql/definition.h"

#include <string.h>

#include "base/error.h"
#include "sql/iceberg.h"
#include "table/avro/declared.h"
#include "table/declaration.h"

#define MAX_CLASS_BYTES 256
#define MAX_PROPERTY_NAME_BYTES 256
#define MAX_PARTITION_SPECS 10000

bool definition_take_clause(Parse *parse, Token first, Clause clause)
{
    if (parse->clauses & clause)
        return error_set_at(&parse->error, ERR_INVALID, parse->source, first.offset,
                            "the statement already has a %.*s clause", (int)first.length,
                            first.text);
    parse->clauses |= clause;
    return true;
}

void definition_column_comment(Parse *parse, Phrase comment)
{
    const GPtrArray *columns = parse->statement->draft->columns;
    Column *column = columns->pdata[columns->len - 1];
    g_free(column->comment);
    column->comment = g_strdup(comment.text);
}

bool definition_like_file(Parse *parse, Phrase format, Phrase path)
{
    const Format *found = format_with_schema(format.text);
    if (!found)
        return error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, format.offset,
                            "LIKE %s is not supported; only LIKE PARQUET, ORC and AVRO are",
                            format.text);
    parse->statement->like_file = path.text;
    parse->statement->like_format = (TableFormat)(found - formats);
    return true;
}

static bool hint_formats(GError **error)
{
    return error_hint(
        error,
        "Files are PARQUET, ORC, AVRO, JSONFILE, or TEXTFILE with ROW FORMAT DELIMITED or "
        "SERDE '%s'.",
        formats[FORMAT_CSV].serde);
}

static bool refuse_format(Parse *parse, const char *noun, Phrase name)
{
    error_set_at(&parse->error, ERR_UNSUPPORTED, parse->source, name.offset,
                 "the %s %s is not supported", noun, name.text);
    return hint_formats(&parse->error);
}

bool definition_stored_as(Parse *parse, Phrase name)
{
    g_autofree char *upper = g_ascii_strup(name.text, -1);
    parse->storage = format_by_name(upper);
    return parse->storage || refuse_format(parse, "format", (Phrase){upper, name.offset});
}

bool definition_input_format(Parse *parse, Phrase class_name)
{
    parse->storage = format_by_input_class(class_name.text);
    return parse->storage || refuse_format(parse, "input format", class_name);
}

/* Hive's RegexSerDe only reads, so a table that cannot be loaded would stay empty. */
static bool may_be_written(const char *serde_class)
{
    return strlen(serde_class) <= MAX_CLASS_BYTES && strchr(serde_class, '.') &&
           !g_str_has_suffix(serde_class, ".RegexSerDe");
}

bool definition_serde(Parse *parse, Phrase class_name)
{
    parse->serde_class = class_name.text;
    parse->serde = format_by_serde(class_name.text);
    if (!parse->serde && may_be_written(class_name.text))
        parse->serde = &foreign_serde;
    return parse->serde || refuse_format(parse, "SerDe", class_name);
}

void definition_set_serde(Parse *parse, const char *property, Phrase value)
{
    json_object_set_new(parse->statement->draft->serde_properties, property,
                        json_string(value.text));
}

bool definition_property(Parse *parse, Phrase name, const char *value)
{
    if (!*name.text || strlen(name.text) > MAX_PROPERTY_NAME_BYTES)
        return error_set_at(&parse->error, ERR_LIMIT, parse->source, name.offset,
                            "a property's name has 1 to %d bytes", MAX_PROPERTY_NAME_BYTES);
    json_object_set_new(parse->properties, name.text, value ? json_string(value) : json_null());
    return true;
}

static bool is_columnar(const Format *format)
{
    return format->has_schema || format == &formats[FORMAT_ICEBERG];
}

bool definition_choose_format(Parse *parse)
{
    Table *draft = parse->statement->draft;
    const Format *storage = parse->storage;
    const Format *serde = parse->serde;
    if (storage && serde && storage != serde && (is_columnar(storage) || is_columnar(serde)))
        return error_set(&parse->error, ERR_INVALID, "The SerDe %s cannot read files stored as %s",
                         parse->serde_class ? parse->serde_class : serde->serde,
                         storage->stored_as);
    const Format *chosen = serde ? serde : storage ? storage : &formats[FORMAT_TEXT];
    storage = storage ? storage : chosen;
    draft->format = format_of_pair(storage, chosen);
    parse->statement->names_format = parse->storage || parse->clauses & CLAUSE_ROW_FORMAT || serde;
    if (parse->statement->names_format && draft->format != FORMAT_ICEBERG)
        declaration_set_format(draft->declaration, storage, chosen);
    if (serde == &foreign_serde)
        json_object_set_new(draft->declaration, DECLARED_SERDE, json_string(parse->serde_class));
    return true;
}

bool definition_check_readable(const Table *draft, GError **error)
{
    if (draft->format != FORMAT_OTHER)
        return true;
    const Format *storage = declaration_storage(draft);
    error_set(error, ERR_UNSUPPORTED, "Over plain files, the %s %s is not supported",
              storage->name ? "SerDe" : "format",
              storage->name ? declaration_serde_class(draft) : storage->stored_as);
    return hint_formats(error);
}

bool definition_check_query(Parse *parse)
{
    const Statement *statement = parse->statement;
    return !statement->query_offset ||
           !(statement->other_name || statement->like_file || statement->draft->columns->len) ||
           error_set(&parse->error, ERR_INVALID,
                     "A table made AS SELECT takes its columns from the query, and PARTITIONED BY "
                     "only names some of them");
}

bool definition_finish(Parse *parse)
{
    const Statement *statement = parse->statement;
    const Table *draft = statement->draft;
    if (!definition_choose_format(parse))
        return false;
    if (statement->other_name && statement->partition_fields->len)
        return error_set(&parse->error, ERR_INVALID,
                         "A table LIKE another has its partition keys, and takes no others");
    if (iceberg_clause_chosen(parse))
        return iceberg_clause_finish(parse);
    if (statement->query_offset)
        return definition_check_query(parse) && definition_check_readable(draft, &parse->error);
    if (statement->partition_fields->len > draft->partition_keys)
        return error_set(
            &parse->error, ERR_INVALID,
            "A partition key with no type needs STORED BY ICEBERG in an external table");
    if (!statement->other_name && !statement->like_file && !avro_schema_property(draft) &&
        draft->columns->len == draft->partition_keys)
        return error_set(&parse->error, ERR_INVALID,
                         "A table needs a list of columns, LIKE a table, or LIKE PARQUET 'file'");
    return definition_check_readable(draft, &parse->error);
}

bool definition_compaction(Parse *parse, Phrase kind)
{
    parse->statement->kind = STATEMENT_COMPACT;
    return g_regex_match_simple("^(major|minor|rebalance)$", kind.text, G_REGEX_CASELESS, 0) ||
           error_set_at(&parse->error, ERR_INVALID, parse->source, kind.offset,
                        "a compaction is 'major', 'minor' or 'rebalance'");
}

bool definition_begin_partition(Parse *parse, Token keyword)
{
    GPtrArray *specs = parse->statement->partitions;
    g_ptr_array_add(specs, spec_new());
    return specs->len <= MAX_PARTITION_SPECS ||
           error_set_at(&parse->error, ERR_LIMIT, parse->source, keyword.offset,
                        "a statement has at most %d PARTITION clauses", MAX_PARTITION_SPECS);
}

static PartitionSpec *last_spec(const Parse *parse)
{
    const GPtrArray *specs = parse->statement->partitions;
    return specs->pdata[specs->len - 1];
}

void definition_partition_term(Parse *parse, Phrase column, unsigned test, const char *value)
{
    SpecTerm term = {.column = column.text, .test = test, .value = value};
    g_array_append_val(last_spec(parse)->terms, term);
}

void definition_locate_partition(Parse *parse, Phrase location)
{
    last_spec(parse)->location = location.text;
}

Phrase definition_number(Parse *parse, const char *sign, Token digits)
{
    g_autofree char *text = g_strdup_printf("%s%.*s", sign, (int)digits.length, digits.text);
    char *suffix = text + strspn(text, "-.0123456789");
    if (g_regex_match_simple("^([YSL]|BD)$", suffix, G_REGEX_CASELESS, 0))
        *suffix = '\0';
    return (Phrase){g_string_chunk_insert(parse->statement->arena, text), digits.offset};
}

Phrase definition_word_value(Parse *parse, Token word, const Phrase *text)
{
    if (text && (token_is(word, "DATE") || token_is(word, "TIMESTAMP")))
        return *text;
    if (!text && (token_is(word, "TRUE") || token_is(word, "FALSE")))
        return parse_name(parse, word);
    if (!text && token_is(word, "__HIVE_DEFAULT_PARTITION__"))
        return (Phrase){"__HIVE_DEFAULT_PARTITION__", word.offset};
    error_set_at(&parse->error, ERR_INVALID, parse->source, word.offset,
                 "a partition's value must be a literal, such as a quoted string");
    return (Phrase){0};
}
