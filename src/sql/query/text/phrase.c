#include "sql/query/text/phrase.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/text/word.h"

#define UNITS "year years month months week weeks day days hour hours minute minutes second seconds"
#define FINE_UNITS "millisecond milliseconds microsecond microseconds nanosecond nanoseconds"
/* Impala takes any expression between INTERVAL and its unit. */
#define MAX_AMOUNT_PIECES 32

typedef struct {
    Rewritten *query;
    gssize at;
    GArray *cases; /* of bool: whether each open CASE is still in its operand */
    GError **error;
} Cursor;

/* Each stands in for one that binds as tightly. The tree's locations lead back to the user's. */
static const char *const operators[][2] = {
    {"!", "NOT"},        {"==", "="}, {"<=>", "IS NOT DISTINCT FROM"},   {"div", "//"},
    {"unknown", "NULL"}, {"~", "-"},  {"rlike regexp iregexp", "ILIKE"},
};

static Piece *peek(const Cursor *cursor, gssize distance)
{
    return rewritten_piece(cursor->query, cursor->at + distance);
}

static bool sees(const Cursor *cursor, gssize distance, const char *list)
{
    return word_is(peek(cursor, distance), list);
}

static void drop(const Cursor *cursor, gssize first, gssize last)
{
    for (gssize distance = first; distance <= last; distance++)
        peek(cursor, distance)->instead = "";
}

static void make_string(Piece *piece, const char *value)
{
    piece->kind = PIECE_STRING;
    piece->value = value;
    piece->value_length = strlen(value);
}

/* The distance to what follows the piece there, with all that it encloses. */
static gssize step_over(const Cursor *cursor, gssize distance)
{
    return MAX(peek(cursor, distance)->partner - cursor->at, distance) + 1;
}

/* The distance to a word directly inside the brackets of the call at the cursor, or 0. */
static gssize find_in_call(const Cursor *cursor, const char *list)
{
    gssize end = peek(cursor, 1)->partner - cursor->at;
    for (gssize distance = 2; distance < end; distance = step_over(cursor, distance))
        if (sees(cursor, distance, list) && !sees(cursor, distance - 1, ". distinct"))
            return distance;
    return 0;
}

/* The parser would change a type's name and size, so it gets all of it as one quoted name. */
static bool respell_cast(Cursor *cursor)
{
    gssize as = find_in_call(cursor, "as");
    gssize end = peek(cursor, 1)->partner - cursor->at;
    if (!as || as + 1 == end)
        return true;
    g_autoptr(GString) type = g_string_new(NAME_MARK);
    for (gssize distance = as + 1; distance < end; distance++) {
        const Piece *piece = peek(cursor, distance);
        const Piece *next = peek(cursor, distance + 1);
        if (sees(cursor, distance, "format") && next->kind == PIECE_STRING && distance + 2 == end) {
            if (strlen(next->value) < next->value_length)
                return rewritten_refuse(cursor->query, cursor->at + distance, "a FORMAT with a NUL",
                                        cursor->error);
            g_string_append_printf(type, FORMAT_MARK "%s", next->value);
            break;
        }
        if (piece->value && distance > as + 1 && peek(cursor, distance - 1)->value)
            g_string_append_c(type, ' ');
        if (piece->kind == PIECE_NAME)
            g_string_append(type, piece->value);
        else
            g_string_append_len(type, piece->token.text, (gssize)piece->token.length);
    }
    g_autoptr(GString) name = g_string_new(NULL);
    text_append_quoted(name, type->str, '"');
    drop(cursor, as + 2, end - 1);
    peek(cursor, as + 1)->instead = rewritten_text(cursor->query, "%s", name->str);
    return true;
}

static void respell_extract(Cursor *cursor)
{
    static const char *const fields[][2] = {
        {"week", "weekofyear"},
        {"dow", "dayofweek"},
        {"year quarter month day dayofweek hour minute second", NULL},
    };
    Piece *field = peek(cursor, 2);
    if (field->kind != PIECE_NAME || !sees(cursor, 3, "from"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (word_is(field, fields[i][0])) {
            peek(cursor, 0)->value = fields[i][1] ? fields[i][1] : field->value;
            drop(cursor, 2, 3);
            return;
        }
    }
    peek(cursor, 0)->value = "date_part";
    make_string(field, field->value);
    peek(cursor, 3)->instead = ",";
}

static void respell_trim(Cursor *cursor)
{
    gssize from = find_in_call(cursor, "from");
    if (!from)
        return;
    const char *name = sees(cursor, 2, "leading")    ? "ltrim"
                       : sees(cursor, 2, "trailing") ? "rtrim"
                                                     : "trim";
    gssize characters = sees(cursor, 2, "leading trailing both") ? 3 : 2;
    drop(cursor, 2, characters - 1);
    peek(cursor, from)->instead = from > characters ? "," : "";
    peek(cursor, 0)->instead = rewritten_text(cursor->query, "\"%s%s\"",
                                              from > characters ? SWAPPED_MARK : NAME_MARK, name);
}

static void respell_substring(Cursor *cursor)
{
    gssize from = find_in_call(cursor, "from");
    gssize length = find_in_call(cursor, "for");
    if (from)
        peek(cursor, from)->instead = ",";
    if (from && length > from)
        peek(cursor, length)->instead = ",";
}

static void respell_position(Cursor *cursor)
{
    gssize in = find_in_call(cursor, "in");
    if (in && !find_in_call(cursor, ","))
        peek(cursor, in)->instead = ",";
}

static void respell_floor(Cursor *cursor)
{
    gssize to = find_in_call(cursor, "to");
    if (!to || !sees(cursor, to + 1, UNITS " quarter") || !sees(cursor, to + 2, ")"))
        return;
    const char *unit = peek(cursor, to + 1)->value;
    peek(cursor, 0)->value = rewritten_text(cursor->query, "floor_%.*s",
                                            (int)strlen(unit) - g_str_has_suffix(unit, "s"), unit);
    drop(cursor, to, to + 1);
}

/* The parser drops a plain star that is a call's only argument, which suits count(*) alone. */
static void keep_star(Cursor *cursor)
{
    gssize last = peek(cursor, 1)->partner - cursor->at - 1;
    if (last > 1 && sees(cursor, last, "*") && (last > 2 || !sees(cursor, 0, "count")))
        peek(cursor, last)->after = "EXCLUDE (\"#\")";
}

static void respell_call(Cursor *cursor)
{
    keep_star(cursor);
    if (sees(cursor, 0, "extract"))
        respell_extract(cursor);
    else if (sees(cursor, 0, "trim"))
        respell_trim(cursor);
    else if (sees(cursor, 0, "substring substr"))
        respell_substring(cursor);
    else if (sees(cursor, 0, "position"))
        respell_position(cursor);
    else if (sees(cursor, 0, "floor"))
        respell_floor(cursor);
}

/* Ends the call that the caller starts, with the unit as a string: upper case and singular. */
static void close_interval(Cursor *cursor, gssize distance)
{
    Piece *unit = peek(cursor, distance);
    g_autoptr(GString) name = g_string_new(NULL);
    bool is_range = sees(cursor, distance + 1, "to") && sees(cursor, distance + 2, UNITS);
    for (gssize i = 0; i < (is_range ? 3 : 1); i++) {
        g_string_append_printf(name, "%s%s", i ? " " : "", peek(cursor, distance + i)->value);
        g_string_truncate(name, name->len - g_str_has_suffix(name->str, "s"));
    }
    drop(cursor, distance + 1, distance + (is_range ? 2 : 0));
    make_string(unit, rewritten_text(cursor->query, "%s", g_string_ascii_up(name)->str));
    unit->before = ",";
    unit->after = ")";
}

static bool sees_unit(const Cursor *cursor, gssize distance, const char *units)
{
    return peek(cursor, distance)->kind == PIECE_NAME && sees(cursor, distance, units);
}

static void respell_interval(Cursor *cursor)
{
    gssize distance = 1;
    for (int count = 0; count < MAX_AMOUNT_PIECES; count++) {
        const Piece *piece = peek(cursor, distance);
        if (piece->token.kind == TOKEN_END || sees(cursor, distance, ", )") ||
            (piece->kind == PIECE_KEYWORD && !sees(cursor, distance, "cast null div")))
            return;
        distance = step_over(cursor, distance);
        if (word_ends_operand(peek(cursor, distance - 1)) &&
            sees_unit(cursor, distance, UNITS " " FINE_UNITS)) {
            peek(cursor, 0)->instead = "\"" FORM_INTERVAL "\"(";
            close_interval(cursor, distance);
            return;
        }
    }
}

/* Hive needs no INTERVAL before a literal, as in d + 5 days or d + (5) days. */
static void respell_bare_interval(Cursor *cursor)
{
    bool bracketed = sees(cursor, -1, "(") && sees(cursor, 1, ")") &&
                     peek(cursor, -2)->kind != PIECE_NAME && !sees(cursor, -2, "in");
    if (!sees_unit(cursor, 1 + bracketed, UNITS))
        return;
    peek(cursor, bracketed ? -1 : 0)->before = "\"" FORM_INTERVAL "\"(";
    close_interval(cursor, 1 + bracketed);
}

/* The parser allows it only with the functions that it knows, so it becomes an argument. */
static void respell_null_treatment(Cursor *cursor)
{
    bool outside = !sees(cursor, 2, ")");
    Piece *piece = peek(cursor, 0);
    if (outside && !(sees(cursor, -1, ")") && sees(cursor, 2, "over")))
        return;
    if (sees(cursor, 0, "respect")) {
        drop(cursor, 0, 1);
        return;
    }
    piece->kind = PIECE_IGNORE_NULLS;
    piece->before = ",";
    peek(cursor, 1)->instead = outside ? ")" : "";
    if (outside)
        drop(cursor, -1, -1);
}

/* The parser would copy the x of CASE x for each WHEN, so that nested ones multiply. */
static void respell_case(Cursor *cursor)
{
    GArray *cases = cursor->cases;
    Piece *piece = peek(cursor, 0);
    if (sees(cursor, 0, "case")) {
        bool has_operand = !sees(cursor, 1, "when");
        g_array_append_val(cases, has_operand);
        piece->after = has_operand ? "WHEN" : NULL;
    } else if (cases->len && sees(cursor, 0, "end")) {
        g_array_set_size(cases, cases->len - 1);
    } else if (cases->len && g_array_index(cases, bool, cases->len - 1)) {
        g_array_index(cases, bool, cases->len - 1) = false;
        piece->kind = PIECE_CASE_OPERAND;
        piece->before = "THEN";
        piece->after = "WHEN";
    }
}

static void respell_name(Cursor *cursor)
{
    if (sees(cursor, 0, "interval"))
        respell_interval(cursor);
    else if (sees(cursor, 1, "("))
        respell_call(cursor);
    else if (sees(cursor, 0, "current_date current_timestamp current_user") &&
             !sees(cursor, -1, "as"))
        peek(cursor, 0)->after = "()";
    else if (sees(cursor, 0, "ignore respect") && sees(cursor, 1, "nulls"))
        respell_null_treatment(cursor);
    else if (sees(cursor, -1, ")") && sees(cursor, 0, "within") && sees(cursor, 1, "group") &&
             sees(cursor, 2, "("))
        drop(cursor, -1, 2);
}

static bool respell_syntax(Cursor *cursor)
{
    Piece *piece = peek(cursor, 0);
    if (sees(cursor, 0, "cast"))
        return respell_cast(cursor);
    if (sees(cursor, 0, "case when end"))
        respell_case(cursor);
    else if (sees(cursor, 0, "any some all") && sees(cursor, -1, "like"))
        piece->instead = sees(cursor, 0, "all") ? "\"" FORM_LIKE_ALL "\"" : "\"" FORM_LIKE_ANY "\"";
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (word_is(piece, operators[i][0]))
            piece->instead = operators[i][1];
    return true;
}

bool phrases_respell(Rewritten *query, GError **error)
{
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(bool));
    for (Cursor cursor = {query, 0, cases, error}; cursor.at < query->pieces->len; cursor.at++) {
        const Piece *piece = peek(&cursor, 0);
        if (piece->instead || piece->before || sees(&cursor, -1, "."))
            continue;
        if (piece->kind == PIECE_NUMBER || piece->kind == PIECE_STRING)
            respell_bare_interval(&cursor);
        else if (piece->kind == PIECE_NAME)
            respell_name(&cursor);
        else if (!respell_syntax(&cursor))
            return false;
    }
    return true;
}
