#include "sql/query/text/label.h"

#include "base/column.h"
#include "sql/query/text/word.h"

#define CLAUSES "from where group having order limit union intersect except minus qualify window"

typedef struct {
    gssize first;
    gssize end;
} Span;

static gssize step_over(const Rewritten *query, gssize at)
{
    return MAX(rewritten_piece(query, at)->partner, at) + 1;
}

static bool is_keyword(const Rewritten *query, gssize at, const char *list)
{
    const Piece *piece = rewritten_piece(query, at);
    return piece->kind == PIECE_KEYWORD && word_is(piece, list);
}

static bool ends_list(const Rewritten *query, gssize at)
{
    const Piece *piece = rewritten_piece(query, at);
    return piece->token.kind == TOKEN_END || word_is(piece, ")") ||
           (is_keyword(query, at, CLAUSES) && !is_keyword(query, at - 1, "distinct"));
}

/* The start of the select list that names the columns. Brackets after AS hold an entry of WITH. */
static gssize find_list(const Rewritten *query)
{
    gssize at = 0;
    while (at + 1 < query->pieces->len && !is_keyword(query, at, "select"))
        at = at && is_keyword(query, at - 1, "as") ? step_over(query, at) : at + 1;
    while (word_is(rewritten_piece(query, ++at), "distinct all straight_join"))
        continue;
    return at;
}

static bool is_prefix(const Rewritten *query, Span item, gssize at)
{
    return word_is(rewritten_piece(query, at), "- + ~") &&
           (at == item.first || !word_ends_operand(rewritten_piece(query, at - 1)));
}

static bool has_space_before(const Rewritten *query, Span item, gssize at)
{
    const Piece *piece = rewritten_piece(query, at), *previous = rewritten_piece(query, at - 1);
    if (at == item.first || word_is(piece, ") , . [ ]") || word_is(previous, "( . [") ||
        is_prefix(query, item, at - 1))
        return false;
    if (word_is(piece, "("))
        return previous->kind != PIECE_NAME && !word_is(previous, "cast");
    return !word_is(previous, ",") ||
           !word_is(rewritten_piece(query, piece->enclosing - 1), "decimal");
}

static void append_piece(GString *out, const Rewritten *query, Span item, gssize at)
{
    const Piece *piece = rewritten_piece(query, at);
    if (is_prefix(query, item, at) && !word_is(piece, "~"))
        g_string_append(out, word_is(piece, "+")                                    ? ""
                             : rewritten_piece(query, at + 1)->kind == PIECE_NUMBER ? "-"
                                                                                    : "-1 * ");
    else if (piece->token.kind == TOKEN_STRING)
        g_string_append_printf(out, "'%.*s'", (int)piece->token.length - 2, piece->token.text + 1);
    else if (piece->kind == PIECE_DATE || piece->kind == PIECE_TIMESTAMP)
        g_string_append_printf(out, "%.*s '%s'", (int)piece->token.length, piece->token.text,
                               piece->value);
    else if (piece->kind == PIECE_NAME)
        g_string_append(out, piece->value);
    else if (word_is(piece, "<>"))
        g_string_append(out, "!=");
    else
        g_string_append_len(out, piece->token.text, (gssize)piece->token.length);
}

static char *label_of(const Rewritten *query, Span item)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gssize over = step_over(query, item.first + 1);
    bool is_window = is_keyword(query, over, "over") && step_over(query, over + 1) == item.end;
    for (gssize at = item.first; at < (is_window ? over : item.end); at++) {
        g_string_append(text, has_space_before(query, item, at) ? " " : "");
        append_piece(text, query, item, at);
    }
    g_autofree char *lower = g_utf8_strdown(text->str, -1);
    return g_strconcat(lower, is_window ? " OVER(...)" : "", NULL);
}

/* Whether it ends in an alias, or is a column. */
static bool has_name(const Rewritten *query, Span item)
{
    gssize at = item.end - 1;
    if (rewritten_piece(query, at)->kind != PIECE_NAME)
        return false;
    const Piece *previous = rewritten_piece(query, at - 1);
    while (at > item.first && word_is(rewritten_piece(query, at - 1), "."))
        at -= 2;
    return at == item.first || word_is(previous, "as") || word_ends_operand(previous);
}

/* Hive numbers the unnamed as they are written, where a star counts as one. */
static void rename_unnamed(const char *source, SqlDialect dialect, bool by_place,
                           GPtrArray *columns)
{
    g_autoptr(Rewritten) query = rewrite_query(source, dialect, NULL);
    if (!query)
        return;
    guint next = 0, number = 0;
    bool has_star = false;
    for (Span item = {.end = find_list(query) - 1}; !number || !ends_list(query, item.end);
         number++) {
        for (item.first = ++item.end;
             !ends_list(query, item.end) && !word_is(rewritten_piece(query, item.end), ",");)
            item.end = step_over(query, item.end);
        const Piece *last = rewritten_piece(query, item.end - 1);
        g_autofree char *name = g_strdup_printf("_c%u", number);
        has_star |= word_is(last, "*");
        guint place = has_star ? next : number;
        while (has_star && place < columns->len &&
               !g_str_equal(((Column *)columns->pdata[place])->name, name))
            place++;
        if (place >= columns->len || item.end == item.first || word_is(last, "*") ||
            has_name(query, item))
            continue;
        Column *column = columns->pdata[place];
        bool is_cast = is_keyword(query, item.first, "cast") && word_is(last, ")");
        if ((is_cast && !by_place) || g_str_equal(column->name, name)) {
            g_free(column->name);
            column->name = by_place ? g_strdup_printf("_c%u", place) : label_of(query, item);
        }
        next = place + 1;
    }
}

void label_columns(const char *source, GPtrArray *columns)
{
    rename_unnamed(source, DIALECT_IMPALA, false, columns);
}

void label_by_place(const char *source, SqlDialect dialect, GPtrArray *columns)
{
    bool is_misplaced = false;
    for (guint i = 0; i < columns->len; i++) {
        const char *name = ((Column *)columns->pdata[i])->name;
        is_misplaced |= g_str_has_prefix(name, "_c") && g_ascii_isdigit(name[2]) &&
                        g_ascii_strtoull(name + 2, NULL, 10) < i;
    }
    if (is_misplaced)
        rename_unnamed(source, dialect, true, columns);
}
