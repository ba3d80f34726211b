#include "sql/write/optimize.h"

#include "sql/query/bind/named.h"

bool optimize_bind(Write *write)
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
