#include "sql/write/files.h"

#include "sql/query/bind/named.h"
#include "sql/write/partition.h"

static bool read_path(Write *write)
{
    Reader *reader = &write->reader;
    if (reader_sees(reader, "local")) {
        reader_refuse(reader, "LOAD DATA LOCAL");
        return error_hint(write->binder->build.error,
                          "Put the files in the server's data_dirs, and leave out LOCAL.");
    }
    if (!reader_expect(reader, "INPATH"))
        return false;
    Token token = reader_token(reader, reader->at);
    g_autoptr(GString) path = g_string_new(NULL);
    if (token.kind == TOKEN_STRING)
        token_append_string(token, path);
    if (!path->len || !g_utf8_validate(path->str, (gssize)path->len, NULL))
        return reader_expected(reader, "a path in quotes");
    if (!write->translator->may_read_files)
        return reader_fail(reader, reader->at, ERR_DENIED,
                           "Permission denied: only administrators may LOAD DATA, as grants do not "
                           "cover paths");
    write->plan->load_path = g_strdup(path->str);
    reader->at++;
    return true;
}

static bool read_partition(Write *write)
{
    g_auto(PartitionClause) partition;
    partition_clause_init(&partition, write);
    if (!partition_clause_read(&partition, write))
        return false;
    if (partition.named->len && !partition.is_static)
        return reader_fail(&write->reader, partition.at, ERR_INVALID,
                           "in LOAD DATA, PARTITION must give each partition key a value");
    return !partition.named->len || partition_clause_plan(&partition, write);
}

bool files_bind_load(Write *write)
{
    Reader *reader = &write->reader;
    if (!reader_expect(reader, "LOAD") || !reader_expect(reader, "DATA") || !read_path(write))
        return false;
    bool overwrites = reader_accept(reader, "OVERWRITE");
    write->plan->load_overwrites = overwrites;
    TableName name;
    if (!reader_expect(reader, "INTO") || !reader_expect(reader, "TABLE") ||
        !target_read_name(write, &name) ||
        !target_open(write, name, PRIVILEGE_INSERT | (overwrites ? PRIVILEGE_DELETE : 0)) ||
        !read_partition(write) || !reader_expect_end(reader))
        return false;
    write->plan->kind = WRITE_LOAD;
    return true;
}

bool files_bind_optimize(Write *write)
{
    Reader *reader = &write->reader;
    TableName name;
    if (!reader_expect(reader, "OPTIMIZE") || !reader_expect(reader, "TABLE") ||
        !target_read_name(write, &name) ||
        (reader_accept(reader, "REWRITE") && !reader_expect(reader, "DATA")))
        return false;
    if (reader_sees(reader, "( where order pool")) {
        reader_refuse(reader, "OPTIMIZE with options or a filter");
        return false;
    }
    if (!reader_expect_end(reader) ||
        !target_open(write, name, PRIVILEGE_INSERT | PRIVILEGE_DELETE))
        return false;
    const Relation *rows = named_table(write->binder, write->table);
    if (!rows)
        return false;
    QueryNode *query = binder_select(write->binder, rows->source, NO_EXPRS);
    query->select.keeps_input = true;
    return target_plan(write, WRITE_OPTIMIZE, query);
}
