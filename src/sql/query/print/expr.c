#include "sql/query/print/expr.h"

#include <string.h>

#include "base/json.h"
#include "sql/query/expr/operator.h"
#include "sql/query/expr/type.h"
#include "sql/query/print/call.h"
#include "sql/query/print/cast.h"
#include "sql/query/print/impala.h"
#include "sql/query/print/query.h"
#include "sql/query/print/type.h"

/* The engine's own operators are exact and cannot overflow up to this many digits. */
#define NATIVE_DIGITS 18
/* Below this Java writes a float with the fewest digits, as the engine does more quickly. */
#define SHORTEST_FLOATS_END (1 << 24)
/* The engine takes kilobytes to plan each value of a list, and bytes to read it from a string. */
#define LONG_LIST 1000

/* `operands` has the text of each of the node's. */
typedef const char *Rule(Printer *printer, const Expr *expr, Texts operands);

static Texts from_second(Texts texts)
{
    return (Texts){texts.at + 1, texts.count - 1};
}

static const char *column(Printer *printer, const Expr *expr, Texts operands G_GNUC_UNUSED)
{
    return build_text(printer->build, "\"%s#%u\"", expr->text, expr->number);
}

static const char *variable(Printer *printer, const Expr *expr, Texts operands G_GNUC_UNUSED)
{
    return print_number(printer->build, expr->number);
}

static const char *literal(Printer *printer, const Expr *expr, Texts operands G_GNUC_UNUSED)
{
    Build *build = printer->build;
    DataType type = expr->type;
    const char *value = expr->literal;
    if (type.kind == TYPE_BOOLEAN)
        return strcmp(value, "TRUE") == 0 ? "TRUE" : "FALSE";
    if (type.kind == TYPE_INT && g_ascii_isdigit(*value))
        return value;
    if (datatype_is_text(type))
        return print_quoted(build, value, '\'');
    if (type.kind == TYPE_BINARY)
        return build_text(build, "encode(%s)", print_quoted(build, value, '\''));
    /* The engine spells intervals, and years outside 1 to 9999, in its own way. */
    if (datatype_is_interval(type) ||
        (datatype_is_time(type) && (!g_ascii_isdigit(*value) || g_str_has_prefix(value, "0000"))))
        return build_text(build, "hive_text_to_%s(%s)", expr_type_name(build, type),
                          print_quoted(build, value + (*value == '+'), '\''));
    return print_as(build, print_quoted(build, value, '\''), type);
}

/* The engine's SQL has no spelling for a NUL inside quotes. */
static const char *bytes(Printer *printer, const Expr *expr, Texts operands G_GNUC_UNUSED)
{
    Build *build = printer->build;
    Texts parts = texts_new(build, expr->length + 1);
    for (const char *part = expr->text; part <= expr->text + expr->length; part += strlen(part) + 1)
        texts_add(&parts, print_quoted(build, part, '\''));
    return build_text(build, "concat_ws(chr(0), %s)", texts_join(build, parts, ", "));
}

static const char *cast(Printer *printer, const Expr *expr, Texts operands)
{
    return print_cast(printer->build, operands.at[0], expr->operands.at[0]->type, expr->type);
}

static const char *pad(Printer *printer, const Expr *expr, Texts operands)
{
    return build_text(printer->build, "rpad(%s, %d, ' ')", operands.at[0], expr->type.precision);
}

static const char *wrap(Printer *printer, const Expr *expr, Texts operands)
{
    return print_wrap(printer->build, operands.at[0], expr->operands.at[0]->type, expr->type);
}

static const char *pack(Build *build, DataType type, Texts values)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    Texts fields = texts_new(build, members->len);
    for (guint i = 0; i < members->len; i++) {
        const char *name = type_member_name(members, i);
        texts_add(&fields,
                  build_text(build, "%s := %s", print_quoted(build, name, '"'), values.at[i]));
    }
    return build_text(build, "struct_pack(%s)", texts_join(build, fields, ", "));
}

static const char *rebuild(Printer *printer, const Expr *expr, Texts operands)
{
    Build *build = printer->build;
    const char *whole = operands.at[0], *each = operands.at[1];
    if (expr->type.kind == TYPE_ARRAY)
        return build_text(build, "list_transform(%s, lambda %s: %s)", whole, each, operands.at[2]);
    const char *packed = pack(build, expr->type, from_second(from_second(operands)));
    if (expr->type.kind == TYPE_MAP)
        return build_text(build, "map_from_entries(list_transform(map_entries(%s), lambda %s: %s))",
                          whole, each, packed);
    /* The list is there to give the struct a name, so that it is written once. */
    return build_text(
        build,
        "list_extract(list_transform([%s], lambda %s: CASE WHEN %s IS NOT NULL THEN %s END), 1)",
        whole, each, each, packed);
}

static const char *member(Printer *printer, const Expr *expr, Texts operands)
{
    return build_text(printer->build, "struct_extract(%s, %s)", operands.at[0],
                      print_quoted(printer->build, expr->text, '\''));
}

static const char *exact_key(Printer *printer, const Expr *expr, Texts operands)
{
    return build_text(printer->build, "hive_%s_key(%s)",
                      datatype_is_text(expr->operands.at[0]->type) ? "text" : "decimal",
                      operands.at[0]);
}

static const char *local_time(Printer *printer, const Expr *expr G_GNUC_UNUSED, Texts operands)
{
    return build_keep(printer->build, print_local_time(printer->build->facts.zone, operands.at[0]));
}

static const char *connect(Printer *printer, const Expr *expr, Texts operands)
{
    Build *build = printer->build;
    return build_text(build, "(%s)",
                      texts_join(build, operands, build_text(build, " %s ", expr->text)));
}

static const char *in(Printer *printer, const Expr *expr G_GNUC_UNUSED, Texts operands)
{
    return build_text(printer->build, "(%s IN (%s))", operands.at[0],
                      texts_join(printer->build, from_second(operands), ", "));
}

static const char *branches(Printer *printer, const Expr *expr G_GNUC_UNUSED, Texts operands)
{
    Texts words = texts_new(printer->build, 2 * operands.count);
    for (size_t i = 0; i < operands.count; i++) {
        texts_add(&words, i % 2 ? "THEN" : i + 1 == operands.count ? "ELSE" : "WHEN");
        texts_add(&words, operands.at[i]);
    }
    return build_text(printer->build, "(CASE %s END)", texts_join(printer->build, words, " "));
}

const char *print_operation_name(char op)
{
    static const char *const names[] = {['+'] = "add",    ['-'] = "subtract",  ['*'] = "multiply",
                                        ['/'] = "divide", ['%'] = "remainder", ['D'] = "divide"};
    return names[(int)op];
}

static const char *as_decimal(Printer *printer, const Expr *value)
{
    return print_expr(printer, expr_cast(printer->build, value, arithmetic_decimal_operand(value)));
}

static const char *arithmetic(Printer *printer, const Expr *expr, Texts operands)
{
    Build *build = printer->build;
    DataType type = expr->type;
    char op = *expr->text;
    const char *left = operands.at[0], *right = operands.at[1];
    if (datatype_is_real(type))
        return build_text(build, "(%s %c %s)", left, op, right);
    if (op == '^')
        return build_text(build, "xor(%s, %s)", left, right);
    if (op == '&' || op == '|')
        return build_text(build, "\"%c\"(%s, %s)", op, left, right);
    if (type.kind != TYPE_DECIMAL)
        return build_text(build, "hive_%s_%s(%s, %s)", expr_type_name(build, type),
                          print_operation_name(op), left, right);
    if (!strchr("+-*", op) || type.precision > NATIVE_DIGITS)
        return build_text(build, "hive_decimal_%d_%d_%s(%s, %s)", type.precision, type.scale,
                          print_operation_name(op), left, right);
    return print_as(build,
                    build_text(build, "%s %c %s", as_decimal(printer, expr->operands.at[0]), op,
                               as_decimal(printer, expr->operands.at[1])),
                    type);
}

static const char *concat(Printer *printer, const Expr *expr, Texts operands)
{
    return print_as(printer->build, texts_join(printer->build, operands, " || "), expr->type);
}

static const char *interval(Printer *printer, const Expr *expr, Texts operands)
{
    Build *build = printer->build;
    bool is_months = expr->type.kind == TYPE_INTERVAL_YEAR_MONTH;
    const char *count = expr->operands.at[0]->type.kind == TYPE_DECIMAL
                            ? build_text(build, "CAST(%s AS DECIMAL(38,6))", operands.at[0])
                            : operands.at[0];
    return build_text(build, "%s(CAST(%s * %s AS %s))", is_months ? "to_months" : "to_microseconds",
                      count, operands.at[1], is_months ? "INTEGER" : "BIGINT");
}

static const char *whole_row(Printer *printer, const Expr *expr G_GNUC_UNUSED, Texts operands)
{
    Build *build = printer->build;
    return build_text(build, "CASE WHEN %s IS NOT NULL THEN row(%s) END",
                      texts_join(build, operands, " IS NOT NULL AND "),
                      texts_join(build, operands, ", "));
}

static const char *grouping(Printer *printer, const Expr *expr, Texts operands)
{
    const char *sql = "CAST(0 AS BIGINT)";
    for (size_t i = 0; i < operands.count; i++)
        sql = expr->operands.at[i]->kind == EXPR_NULL
                  ? build_text(printer->build, "(%s * 2 + 1)", sql)
                  : build_text(printer->build, "(%s * 2 + GROUPING(%s))", sql, operands.at[i]);
    return sql;
}

static const char *loss(Printer *printer, const Expr *expr, Texts operands)
{
    return print_loss(printer->build, operands.at[0], expr->operands.at[0]->type, operands.at[1],
                      expr->operands.at[1]->type);
}

/*
 * In a form, $1 to $9 are the operands, $0 is the node's text, $Q its query and $T its type. That
 * is cast to wherever the engine would take the type away from a result that it knows to be NULL.
 */
static const struct {
    const char *form;
    Rule *rule;
} kinds[EXPR_KIND_COUNT] = {
    [EXPR_COLUMN] = {.rule = column},
    [EXPR_VARIABLE] = {.rule = variable},
    [EXPR_NULL] = {.form = "CAST(NULL AS $T)"},
    [EXPR_LITERAL] = {.rule = literal},
    [EXPR_BYTES] = {.rule = bytes},
    [EXPR_DIGITS] = {.form = "$0"},
    [EXPR_VERBATIM] = {.form = "$0"},
    [EXPR_RELABEL] = {.form = "$1"},
    [EXPR_CAST] = {.rule = cast},
    [EXPR_EXACT_CAST] = {.form = "CAST($1 AS $T)"},
    [EXPR_PAD] = {.rule = pad},
    [EXPR_WRAP] = {.rule = wrap},
    [EXPR_REBUILD] = {.rule = rebuild},
    [EXPR_MEMBER] = {.rule = member},
    [EXPR_EXACT_KEY] = {.rule = exact_key},
    [EXPR_SORTED_MAP] = {.form = "map_from_entries(list_sort(map_entries($1)))"},
    [EXPR_LOCAL_TIME] = {.rule = local_time},
    [EXPR_STATED_TIME] = {.form = "hive_text_to_local($1)"},
    [EXPR_TIME_NEAR] = {.form = "hive_time_near($1, coalesce($2, 0))"},
    [EXPR_NOT] = {.form = "(NOT $1)"},
    [EXPR_CONNECT] = {.rule = connect},
    [EXPR_COMPARE] = {.form = "($1 $0 $2)"},
    [EXPR_SAME] = {.form = "($1 IS NOT DISTINCT FROM $2)"},
    [EXPR_NULL_TEST] = {.form = "($1 $0)"},
    [EXPR_IN] = {.rule = in},
    [EXPR_BETWEEN] = {.form = "($1 BETWEEN $2 AND $3)"},
    [EXPR_CASE] = {.rule = branches},
    [EXPR_LET] = {.form = "list_transform([$1], lambda $2: $3)[1]"},
    [EXPR_ARITHMETIC] = {.rule = arithmetic},
    /* The engine's parser would take -1.5 and the like for one literal, so this is a call. */
    [EXPR_PREFIX] = {.form = "\"$0\"($1)"},
    [EXPR_CONCAT] = {.rule = concat},
    [EXPR_INTERVAL] = {.rule = interval},
    [EXPR_SHIFT] = {.form = "CAST($1 $0 $2 AS $T)"},
    /* In microseconds alone, like every such interval: the engine's own difference has days too. */
    [EXPR_ELAPSED] = {.form = "to_microseconds(epoch_us($1) - epoch_us($2))"},
    /* The engine counts from 1, and from the end below 0. It has nothing at 0. */
    [EXPR_ELEMENT] = {.form = "CAST(list_extract($1, greatest(CAST(TRY_CAST($2 AS INTEGER) AS "
                              "BIGINT) + 1, 0)) AS $T)"},
    [EXPR_MAP_VALUE] = {.form = "CAST(map_extract_value($1, $2) AS $T)"},
    [EXPR_FIELD] = {.form = "CAST(struct_extract($1, $2) AS $T)"},
    [EXPR_MAP_PART] = {.form = "map_$0($1)"},
    [EXPR_CALL] = {.rule = print_call},
    [EXPR_EACH] = {.form = "_e"},
    [EXPR_RANDOM] = {.form = "random()"},
    [EXPR_UUID] = {.form = "CAST(uuid() AS VARCHAR)"},
    [EXPR_WHOLE_ROW] = {.rule = whole_row},
    [EXPR_GROUPING] = {.rule = grouping},
    [EXPR_SCALAR] = {.form = "($Q)"},
    [EXPR_EXISTS] = {.form = "(EXISTS ($Q))"},
    [EXPR_ANY] = {.form = "($1 $0 ANY ($Q))"},
    [EXPR_IMPALA_CAST] = {.rule = print_impala_cast},
    [EXPR_IMPALA_ARITHMETIC] = {.rule = print_impala_arithmetic},
    [EXPR_IS_LOST] = {.rule = loss},
    [EXPR_ANY_ELEMENT] = {.form = "list_contains(list_transform($1, lambda $2: $3), true)"},
    [EXPR_CHECKED] = {.form = "(CASE WHEN $2 THEN error(concat('The value ''', "
                              "\"left\"(CAST($1 AS VARCHAR), $0), ''' ', $3)) ELSE $4 END)"},
    [EXPR_REQUIRED] = {.form = "(CASE WHEN $1 IS NOT NULL THEN error($1) ELSE $2 END)"},
};

static const char *fill_form(Printer *printer, const Expr *expr, Texts operands)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (const char *at = kinds[expr->kind].form; *at; at++) {
        if (*at != '$')
            g_string_append_c(sql, *at);
        else if (*++at == '0')
            g_string_append(sql, expr->text);
        else if (*at == 'T')
            g_string_append(sql, print_type(printer->build, expr->type));
        else if (*at == 'Q')
            g_string_append(sql, print_query(printer, expr->query));
        else
            g_string_append(sql, operands.at[*at - '1']);
    }
    return build_text(printer->build, "%s", sql->str);
}

const char *print_expr(Printer *printer, const Expr *expr)
{
    const char *sql = g_hash_table_lookup(printer->texts, expr);
    if (sql)
        return sql;
    Texts operands = print_exprs(printer, expr->operands);
    if (!printer->build->bytes_left)
        sql = "";
    else
        sql =
            (kinds[expr->kind].rule ? kinds[expr->kind].rule : fill_form)(printer, expr, operands);
    bool is_at_fault =
        printer->refused || !printer->build->bytes_left || strlen(sql) > printer->max_bytes;
    if (is_at_fault && !printer->culprit && printer->written &&
        g_hash_table_contains(printer->written, expr)) {
        printer->culprit = expr;
        printer->build->bytes_left = 0;
    }
    g_hash_table_insert(printer->texts, (Expr *)expr, (char *)sql);
    return sql;
}

Texts print_exprs(Printer *printer, Exprs exprs)
{
    Texts texts = texts_new(printer->build, exprs.count);
    for (size_t i = 0; i < exprs.count; i++)
        texts_add(&texts, print_expr(printer, exprs.at[i]));
    return texts;
}

static bool has_long_list(const Expr *condition)
{
    Exprs operands = condition->operands;
    if (condition->kind == EXPR_IN)
        return operands.count > LONG_LIST &&
               exprs_are_plain((Exprs){operands.at + 1, operands.count - 1});
    for (size_t i = 0;
         i < operands.count && (condition->kind == EXPR_CONNECT || condition->kind == EXPR_NOT);
         i++)
        if (has_long_list(operands.at[i]))
            return true;
    return false;
}

static const char *in_long_list(Printer *printer, Exprs operands)
{
    Build *build = printer->build;
    g_autoptr(json_t) values = json_array();
    for (size_t i = 1; i < operands.count; i++)
        json_array_append_new(values, json_string(operands.at[i]->literal));
    g_autofree char *list = json_dumps(values, JSON_COMPACT);
    return build_text(build, "(%s IN (SELECT CAST(unnest(from_json(%s, '[\"VARCHAR\"]')) AS %s)))",
                      print_expr(printer, operands.at[0]), print_quoted(build, list, '\''),
                      print_type(build, operands.at[0]->type));
}

const char *print_condition(Printer *printer, const Expr *condition)
{
    if (!has_long_list(condition))
        return print_expr(printer, condition);
    if (condition->kind == EXPR_IN)
        return in_long_list(printer, condition->operands);
    Texts parts = texts_new(printer->build, condition->operands.count);
    for (size_t i = 0; i < condition->operands.count; i++)
        texts_add(&parts, print_condition(printer, condition->operands.at[i]));
    return (condition->kind == EXPR_NOT ? fill_form : connect)(printer, condition, parts);
}

const char *print_key(Printer *printer, const Expr *expr)
{
    const Expr *key = printer->build->bytes_left ? expr_as_key(printer->build, expr) : NULL;
    return key ? print_expr(printer, key) : "";
}

const char *print_value(Build *build, const Expr *expr)
{
    g_auto(Printer) printer;
    printer_init(&printer, build);
    return print_expr(&printer, expr);
}

const char *print_for_wire(Build *build, DataType type, const char *sql)
{
    /* The wire has only doubles, and Hive sends the one nearest to the float's digits. */
    if (type.kind == TYPE_FLOAT)
        return build_text(build,
                          "CASE WHEN abs(%s) < %d THEN CAST(CAST(%s AS VARCHAR) AS DOUBLE) "
                          "ELSE hive_text_to_double(hive_float_text(%s)) END",
                          sql, SHORTEST_FLOATS_END, sql, sql);
    if (type_holds(type, TYPE_CHAR))
        return print_value(build, expr_pad(build, expr_verbatim(build, type, sql)));
    if (type.kind == TYPE_VOID)
        return print_as(build, sql, SIMPLE_TYPE(TYPE_STRING));
    bool goes_as_text =
        type.kind == TYPE_DECIMAL || datatype_is_time(type) || datatype_is_interval(type);
    return goes_as_text ? print_as_text(build, sql, type) : sql;
}
