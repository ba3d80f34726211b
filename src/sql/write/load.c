#include "sql/write/load.h"

#include "sql/query/bind/named.h"
#include "sql/write/partition.h"
#include "table/declaration.h"
#include "table/properties.h"

static const char *read_text(Reader *reader, const char *what)
{
    Token token = reader_token(reader, reader->at);
    g_autoptr(GString) text = g_string_new(NULL);
    if (token.kind == TOKEN_STRING)
        token_append_string(token, text);
    if (!text->len || !g_utf8_validate(text->str, (gssize)text->len, NULL)) {
        reader_expected(reader, what);
        return NULL;
    }
    reader->at++;
    return build_intern(&reader->binder->build, text->str);
}

static const char *read_path(Write *write)
{
    Reader *reader = &write->reader;
    write->plan->load = reader_accept(reader, "LOCAL") ? LOAD_AND_LEAVE : LOAD_AND_MOVE;
    const char *path =
        reader_expect(reader, "INPATH") ? read_text(reader, "a path in quotes") : NULL;
    if (!path)
        return NULL;
    if (*path != '/' && !g_uri_peek_scheme(path))
        reader_fail(reader, reader->at - 1, ERR_INVALID,
                    "INPATH must be an absolute path under the server's data_dirs");
    else
        return path;
    return NULL;
}

/* Reads any INPUTFORMAT 'class' SERDE 'class'. */
static bool read_format(Write *write, Table *files)
{
    Reader *reader = &write->reader;
    guint start = reader->at;
    if (!reader_accept(reader, "INPUTFORMAT"))
        return true;
    const char *input = read_text(reader, "a class in quotes");
    const char *serde =
        input && reader_expect(reader, "SERDE") ? read_text(reader, "a class in quotes") : NULL;
    if (!serde)
        return false;
    const Format *format = format_by_serde(serde);
    if (!format || !g_str_equal(format->input_class, input))
        return reader_fail(reader, start, ERR_UNSUPPORTED,
                           "files of INPUTFORMAT %.200s and SERDE %.200s are not supported", input,
                           serde);
    files->format = (TableFormat)(format - formats);
    g_clear_pointer(&files->refusal, g_free);
    write->plan->load_is_exact = false;
    return true;
}

static void set_unless_given(Table *files, const char *name, const char *value)
{
    if (!properties_find_folded(files->properties, name) &&
        !json_object_get(files->serde_properties, name))
        json_object_set_new(files->properties, name, json_string(value));
}

/* They have the columns that PARTITION gives no value, and are read as Hive 4 would read them. */
static Table *describe_files(Write *write, const char *path, const PartitionClause *partition)
{
    Table *files = declaration_as_files(write->table);
    g_ptr_array_add(write->binder->result->tables, files);
    write->plan->load_is_exact =
        write->table->format == FORMAT_ICEBERG && !declaration_names_format(write->table);
    files->catalog = CATALOG_NATIVE;
    g_free(files->location);
    files->location = g_strdup(path);
    files->partition_keys = 0;
    for (guint i = files->columns->len; i-- > 0;)
        if (partition->row->pdata[i])
            g_ptr_array_remove_index(files->columns, i);
    json_decref(files->partitions);
    files->partitions = json_object();
    g_autoptr(json_t) shared = files->properties;
    files->properties = json_copy(shared);
    json_object_del(files->properties, "transactional");
    set_unless_given(files, STRICT_PROPERTY, STRICT_LAYOUT);
    set_unless_given(files, "orc.force.positional.evolution", "true");
    return files;
}

static bool check_files(const Write *write, const Table *files, guint at)
{
    if (files->refusal)
        return reader_fail(&write->reader, at, ERR_UNSUPPORTED,
                           "LOAD DATA cannot read the files of %s.%s: %s", files->database,
                           files->name, files->refusal);
    return files->columns->len ||
           reader_fail(&write->reader, at, ERR_INVALID, "PARTITION leaves the files no column");
}

static QueryNode *select_rows(Write *write, const Table *files, const PartitionClause *partition)
{
    const Relation *rows = named_table(write->binder, files);
    if (!rows)
        return NULL;
    GPtrArray *row = partition->row;
    for (guint place = 0, next = 0; place < row->len; place++)
        if (!row->pdata[place])
            row->pdata[place] = (Expr *)rows->source->columns.at[next++];
    return binder_select(write->binder, rows->source, exprs_of(row));
}

bool load_bind(Write *write)
{
    Reader *reader = &write->reader;
    const char *path =
        reader_expect(reader, "LOAD") && reader_expect(reader, "DATA") ? read_path(write) : NULL;
    bool overwrites = reader_accept(reader, "OVERWRITE");
    TableName name;
    if (!path || !reader_expect(reader, "INTO") || !reader_expect(reader, "TABLE") ||
        !target_read_name(write, &name) ||
        !target_open(write, name, PRIVILEGE_INSERT | (overwrites ? PRIVILEGE_DELETE : 0)))
        return false;
    g_auto(PartitionClause) partition;
    partition_clause_init(&partition, write);
    if (!partition_clause_read(&partition, write))
        return false;
    partition_clause_plan(&partition, write);
    Table *files = describe_files(write, path, &partition);
    return read_format(write, files) && reader_expect_end(reader) &&
           check_files(write, files, name.at) &&
           target_plan(write, overwrites ? WRITE_OVERWRITE : WRITE_INSERT,
                       select_rows(write, files, &partition));
}
