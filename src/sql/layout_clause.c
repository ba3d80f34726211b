#include "sql/layout_clause.h"

#include "base/error.h"

#define MAX_SKEWED_ROWS 10000

/* It is made if it is missing. */
static json_t *member_of(Parse *parse, const char *member)
{
    json_t *declaration = parse->statement->draft->declaration;
    if (!json_is_object(json_object_get(declaration, member)))
        json_object_set_new(declaration, member, json_object());
    return json_object_get(declaration, member);
}

static json_t *list_in(json_t *object, const char *name)
{
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_array());
    return json_object_get(object, name);
}

void layout_clause_begin(Parse *parse, const char *member)
{
    json_object_clear(member_of(parse, member));
    parse->list = list_in(member_of(parse, member), "columns");
}

bool layout_clause_add(Parse *parse, Phrase item)
{
    json_array_append_new(parse->list, json_string(item.text ? item.text : "NULL"));
    return json_array_size(parse->list) <= TABLE_MAX_COLUMNS ||
           error_set_at(&parse->error, ERR_LIMIT, parse->source, item.offset,
                        "this list has at most %d items", TABLE_MAX_COLUMNS);
}

bool layout_clause_count(Parse *parse, Token count)
{
    IntegerOption number = {0};
    if (!parse_integer(parse, count, &number))
        return false;
    json_object_set_new(member_of(parse, DECLARED_BUCKETS), "count", json_integer(number.value));
    return number.value > 0 || error_set_at(&parse->error, ERR_INVALID, parse->source, count.offset,
                                            "there must be at least one bucket");
}

void layout_clause_descend(Parse *parse)
{
    json_array_append(list_in(member_of(parse, DECLARED_ORDER), "descending"),
                      json_array_get(parse->list, json_array_size(parse->list) - 1));
}

void layout_clause_begin_row(Parse *parse)
{
    parse->list = json_array();
    json_array_append_new(list_in(member_of(parse, DECLARED_SKEW), "values"), parse->list);
}

bool layout_clause_end_row(Parse *parse)
{
    json_t *skew = member_of(parse, DECLARED_SKEW);
    if (json_array_size(list_in(skew, "values")) > MAX_SKEWED_ROWS)
        return error_set_at(&parse->error, ERR_LIMIT, parse->source, parse->last.offset,
                            "SKEWED BY has at most %d values", MAX_SKEWED_ROWS);
    return json_array_size(parse->list) == json_array_size(list_in(skew, "columns")) ||
           error_set_at(&parse->error, ERR_INVALID, parse->source, parse->last.offset,
                        "SKEWED BY needs one value for each of its columns");
}

bool layout_clause_directories(Parse *parse, Token keyword)
{
    json_t *skew = json_object_get(parse->statement->draft->declaration, DECLARED_SKEW);
    return json_object_set_new(skew, "directories", json_true()) == 0 ||
           error_set_at(&parse->error, ERR_INVALID, parse->source, keyword.offset,
                        "STORED AS DIRECTORIES must follow SKEWED BY");
}

void layout_clause_no_directories(Parse *parse)
{
    json_object_set_new(member_of(parse, DECLARED_SKEW), "directories", json_false());
}

void layout_clause_remove(Parse *parse, const char *member)
{
    json_object_set_new(parse->statement->draft->declaration, member, json_null());
}
