#include "sql/write/directory.h"

#include "base/text.h"
#include "table/format.h"

typedef struct {
    Reader *reader;
    json_t *properties;
    const Format *serde; /* this and the next are NULL unless they are named */
    const Format *storage;
} Clauses;

static const struct {
    const char *words[4];
    const char *property;
} delimiters[] = {
    {{"FIELDS", "TERMINATED", "BY"}, "field.delim"},
    {{"ESCAPED", "BY"}, "escape.delim"},
    {{"COLLECTION", "ITEMS", "TERMINATED", "BY"}, "collection.delim"},
    {{"MAP", "KEYS", "TERMINATED", "BY"}, "mapkey.delim"},
    {{"LINES", "TERMINATED", "BY"}, "line.delim"},
    {{"NULL", "DEFINED", "AS"}, "serialization.null.format"},
};

bool directory_is_next(const Reader *reader)
{
    guint at = reader->at + reader_sees(reader, "local");
    return reader_is(reader, at, "directory") &&
           (at > reader->at || reader_token(reader, at + 1).kind == TOKEN_STRING);
}

/* A NUL can only be a delimiter, which may also be given by its number. */
static const char *read_text(Reader *reader)
{
    Token token = reader_token(reader, reader->at);
    g_autoptr(GString) text = g_string_new(NULL);
    if (token.kind == TOKEN_STRING)
        token_append_string(token, text);
    if (text->len == 1 && !*text->str)
        g_string_assign(text, "0");
    if (token.kind != TOKEN_STRING || !g_utf8_validate(text->str, (gssize)text->len, NULL)) {
        reader_expected(reader, "text in quotes");
        return NULL;
    }
    reader->at++;
    return build_text(&reader->binder->build, "%s", text->str);
}

static bool read_property(const Clauses *clauses, const char *name)
{
    const char *value = read_text(clauses->reader);
    if (value)
        json_object_set_new(clauses->properties, name, json_string(value));
    return value != NULL;
}

static bool read_delimiters(const Clauses *clauses)
{
    for (size_t i = 0; i < G_N_ELEMENTS(delimiters); i++) {
        const char *const *words = delimiters[i].words;
        if (!reader_accept(clauses->reader, words[0]))
            continue;
        for (size_t j = 1; j < G_N_ELEMENTS(delimiters[i].words) && words[j]; j++)
            if (!reader_expect(clauses->reader, words[j]))
                return false;
        if (!read_property(clauses, delimiters[i].property))
            return false;
    }
    return true;
}

static bool check_known(const Reader *reader, const Format *format, const char *name)
{
    return format || (name && reader_fail(reader, reader->at - 1, ERR_UNSUPPORTED,
                                          "writing a directory with %s is not supported", name));
}

static bool read_serde(Clauses *clauses)
{
    Reader *reader = clauses->reader;
    const char *serde = read_text(reader);
    clauses->serde = serde ? format_by_serde(serde) : NULL;
    if (!check_known(reader, clauses->serde, serde))
        return false;
    if (!reader_sees(reader, "with") || !reader_is(reader, reader->at + 1, "serdeproperties"))
        return true;
    reader->at += 2;
    if (!reader_expect(reader, "("))
        return false;
    do {
        const char *name = read_text(reader);
        if (!name || !reader_expect(reader, "=") || !read_property(clauses, name))
            return false;
    } while (reader_accept(reader, ","));
    return reader_expect(reader, ")");
}

static bool read_row_format(Clauses *clauses)
{
    Reader *reader = clauses->reader;
    if (!reader_accept(reader, "ROW"))
        return true;
    if (!reader_expect(reader, "FORMAT"))
        return false;
    if (reader_accept(reader, "DELIMITED"))
        return read_delimiters(clauses);
    return reader_accept(reader, "SERDE") ? read_serde(clauses)
                                          : reader_expected(reader, "DELIMITED or SERDE");
}

static bool read_storage(Clauses *clauses)
{
    Reader *reader = clauses->reader;
    if (!reader_accept(reader, "STORED"))
        return true;
    if (!reader_expect(reader, "AS"))
        return false;
    if (reader_accept(reader, "INPUTFORMAT")) {
        const char *input = read_text(reader);
        clauses->storage = input ? format_by_input_class(input) : NULL;
        return check_known(reader, clauses->storage, input) &&
               reader_expect(reader, "OUTPUTFORMAT") && read_text(reader);
    }
    const char *name = reader_name(reader, "a format");
    g_autofree char *upper = name ? g_ascii_strup(name, -1) : NULL;
    clauses->storage = upper ? format_by_name(upper) : NULL;
    return check_known(reader, clauses->storage, upper);
}

static bool read_format(Reader *reader, Table *table)
{
    Clauses clauses = {.reader = reader, .properties = table->serde_properties};
    if (!read_row_format(&clauses) || !read_storage(&clauses))
        return false;
    const Format *serde = clauses.serde     ? clauses.serde
                          : clauses.storage ? clauses.storage
                                            : &formats[FORMAT_TEXT];
    const Format *storage = clauses.storage ? clauses.storage : serde;
    table->format = format_of_pair(storage, serde);
    bool is_known = table->format != FORMAT_OTHER && table->format != FORMAT_ICEBERG;
    return check_known(reader, is_known ? serde : NULL,
                       clauses.serde ? serde->serde : storage->stored_as);
}

bool directory_open(Write *write)
{
    Reader *reader = &write->reader;
    bool is_local = reader_accept(reader, "LOCAL");
    guint at = ++reader->at;
    const char *location = read_text(reader);
    if (!location)
        return false;
    const char *scheme = g_uri_peek_scheme(location);
    if (is_local && scheme && !g_str_equal(scheme, "file"))
        return reader_fail(reader, at, ERR_INVALID,
                           "a LOCAL DIRECTORY is a folder on the server's machine");
    if (!scheme && *location != '/')
        return reader_fail(reader, at, ERR_INVALID,
                           "a DIRECTORY must be an absolute path under the server's data_dirs");
    Table *table = table_new_directory(location);
    g_ptr_array_add(write->binder->result->tables, table);
    write->table = write->directory = table;
    return read_format(reader, table);
}

/* Hive would call every column _colN, and a table over Parquet files could then not find them. */
bool directory_take_columns(Write *write, const GPtrArray *fields)
{
    Table *table = write->directory;
    GError **error = write->binder->build.error;
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        DataType type = field->value->type;
        type = type.kind < TYPE_VOID ? type : (DataType){.kind = TYPE_STRING};
        g_autofree char *name = text_fold(field->name ? field->name : "");
        g_autofree char *spare = g_strdup_printf("_col%u", i);
        g_autofree char *spelling = datatype_format(type);
        if (!datatype_parse(spelling, &(DataType){0}, NULL))
            return error_set(error, ERR_INVALID, "The column %s cannot have the type %s; CAST it",
                             name, spelling);
        columns_add(table->columns, *name && table_find_column(table, name) < 0 ? name : spare,
                    type, NULL);
    }
    return table_check_columns(table->columns, error);
}
