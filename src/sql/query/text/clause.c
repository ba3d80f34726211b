#include "sql/query/text/clause.h"

#include "base/error.h"
#include "sql/query/text/sampling.h"
#include "sql/query/text/word.h"

/* No literal of a user's reaches the parser, so this constant says that the join has no ON. */
#define NO_CONDITION "ON 1"

#define NO_PROGRAMS                                                                                \
    "The server runs no scripts. Use SQL's functions, or name an expression with CREATE "          \
    "TEMPORARY MACRO."

/* Hive's partitioned table functions that give their input's rows. */
#define NOOPS "noop noopwithmap noopstreaming noopwithmapstreaming"

typedef enum { IN_OTHER, IN_SELECT, IN_FROM, IN_GROUP, IN_DISTRIBUTE } Clause;

/* What is known about the text between one pair of brackets. */
typedef struct {
    gssize start;     /* of the clause */
    const char *owed; /* what must come before the next clause or join */
    Clause clause;
    bool natural_join; /* is being read */
    bool is_noop;
} Level;

typedef struct {
    Rewritten *query;
    gssize at;
    Level *level;
    GError **error;
} Cursor;

/* A list of neighbours that is NULL matches anything. */
static const struct {
    const char *previous;
    const char *words;
    const char *next;
    const char *name;
    const char *hint;
} refused[] = {
    {"select", "transform", "(", "TRANSFORM", NO_PROGRAMS},
    {NULL, "uniquejoin", NULL, "UNIQUEJOIN", "Use FULL JOIN."},
    {"from join", "matchpath", "(", "MATCHPATH", "Use lead and lag."},
    {NULL, "insert", "into overwrite", "INSERT after WITH or FROM", NULL},
};

static Piece *peek(const Cursor *cursor, gssize distance)
{
    return rewritten_piece(cursor->query, cursor->at + distance);
}

static bool sees(const Cursor *cursor, gssize distance, const char *list)
{
    return word_is_syntax(peek(cursor, distance), list);
}

static bool sees_name(const Cursor *cursor, gssize distance)
{
    return peek(cursor, distance)->kind == PIECE_NAME;
}

static void respell(const Cursor *cursor, gssize distance, const char *text)
{
    peek(cursor, distance)->instead = text;
}

static bool refuse(const Cursor *cursor, const char *what)
{
    return rewritten_refuse(cursor->query, cursor->at, what, cursor->error);
}

static bool refuse_with_hint(const Cursor *cursor, const char *what, const char *hint)
{
    refuse(cursor, what);
    return hint && error_hint(cursor->error, "%s", hint);
}

static bool expect(const Cursor *cursor, gssize distance, const char *what)
{
    return rewritten_expect(cursor->query, cursor->at + distance, what, cursor->error);
}

static void settle(const Cursor *cursor)
{
    if (cursor->level->owed)
        peek(cursor, 0)->before = g_steal_pointer(&cursor->level->owed);
}

/* The distance to the last of the names, between commas, that start at `first`. */
static gssize last_of_names(const Cursor *cursor, gssize first)
{
    while (sees(cursor, first + 1, ",") && sees_name(cursor, first + 2))
        first += 2;
    return first;
}

/* LATERAL VIEW f(x) t AS a, b becomes CROSS JOIN view(f(x)) t (a, b). */
static bool respell_lateral_view(const Cursor *cursor)
{
    gssize call = sees(cursor, 2, "outer") ? 3 : 2;
    gssize end = peek(cursor, call + 1)->partner - cursor->at;
    if (!sees_name(cursor, call) || end <= call)
        return expect(cursor, call, "a call such as explode(...)");
    respell(cursor, 0, "CROSS JOIN");
    respell(cursor, 1, "");
    respell(cursor, call - 1, call == 3 ? "\"" FORM_OUTER_VIEW "\"(" : "\"" FORM_VIEW "\"(");
    peek(cursor, end)->after = sees_name(cursor, end + 1) ? ")" : ") \"" NAME_MARK "\"";
    gssize as = end + 1 + sees_name(cursor, end + 1);
    if (!sees(cursor, as, "as"))
        return true;
    respell(cursor, as, sees(cursor, as + 1, "(") ? "" : "(");
    if (sees(cursor, as + 1, "("))
        return true;
    gssize last = last_of_names(cursor, as + 1);
    for (gssize comma = as + 2; comma < last; comma += 2)
        respell(cursor, comma, ",");
    peek(cursor, last)->after = ")";
    return true;
}

static void respell_aliases(const Cursor *cursor)
{
    gssize last = last_of_names(cursor, 2);
    if (!sees_name(cursor, 2) || !sees(cursor, last + 1, ")"))
        return;
    for (gssize distance = 2; distance <= last + 1; distance++)
        respell(cursor, distance, "");
    respell(cursor, 1, rewritten_text(cursor->query, "\"" ALIASES_MARK "%zd\"", cursor->at + 2));
}

/* The first row of VALUES may name the columns. */
static void respell_named_values(const Cursor *cursor)
{
    gssize end = peek(cursor, 1)->partner - cursor->at;
    for (gssize before = 1, at = 2; at <= end;
         at = MAX(at, peek(cursor, at)->partner - cursor->at) + 1) {
        if (at < end && !sees(cursor, at, ","))
            continue;
        Piece *name = peek(cursor, at - 1);
        bool has_as = sees(cursor, at - 2, "as");
        if (at - before > 2 && name->kind == PIECE_NAME && !name->instead &&
            (has_as || word_ends_operand(peek(cursor, at - 2)))) {
            peek(cursor, before)->after = "\"" FORM_NAMED "\"(";
            name->kind = PIECE_STRING;
            name->before = ",";
            name->after = ")";
            if (has_as)
                respell(cursor, at - 2, "");
        }
        before = at;
    }
}

/* In Hive a comma binds as JOIN does, and any join may have an ON or lack one. */
static void respell_join(const Cursor *cursor)
{
    Level *level = cursor->level;
    settle(cursor);
    level->clause = IN_FROM;
    if (sees(cursor, 0, ",")) {
        respell(cursor, 0,
                sees(cursor, 1, "lateral") && sees(cursor, 2, "view") ? "" : "CROSS JOIN");
    } else if (sees(cursor, 0, "natural")) {
        level->natural_join = true;
    } else if (sees(cursor, 0, "cross") || sees(cursor, 1, "semi anti")) {
        respell(cursor, 0, "");
    } else if (sees(cursor, 0, "join")) {
        level->owed = level->natural_join ? NULL : NO_CONDITION;
        level->natural_join = false;
        /* Impala's hints, such as [shuffle]. */
        for (gssize i = sees(cursor, 1, "[") && sees(cursor, 3, "]") ? 3 : 0; i > 0; i--)
            respell(cursor, i, "");
    }
}

static void respell_grouping(const Cursor *cursor)
{
    Piece *by = rewritten_piece(cursor->query, cursor->level->start + 1);
    if (sees(cursor, 0, "with") && sees(cursor, 1, "rollup cube")) {
        by->after = sees(cursor, 1, "cube") ? "CUBE (" : "ROLLUP (";
        respell(cursor, 0, ")");
        respell(cursor, 1, "");
    } else if (sees(cursor, 0, "grouping") && word_ends_operand(peek(cursor, -1))) {
        by->after = "\"" FORM_KEYS "\"(";
        peek(cursor, 0)->before = "),";
    }
}

/* The answer is the one that Hive gives with a single reducer. */
static void respell_ordering(const Cursor *cursor, Clause previous)
{
    Level *level = cursor->level;
    if (sees(cursor, 0, "distribute partition")) {
        respell(cursor, 0, "ORDER");
        peek(cursor, 1)->after = "\"" FORM_DISTRIBUTE "\"(";
        level->owed = ")";
        level->clause = IN_DISTRIBUTE;
    } else if (previous == IN_DISTRIBUTE) {
        respell(cursor, 0, ",");
        respell(cursor, 1, "");
    } else {
        respell(cursor, 0, "ORDER");
    }
}

static void begin_clause(const Cursor *cursor)
{
    Level *level = cursor->level;
    Clause previous = level->clause;
    settle(cursor);
    level->start = cursor->at;
    level->clause = sees(cursor, 0, "select")  ? IN_SELECT
                    : sees(cursor, 0, "from")  ? IN_FROM
                    : sees(cursor, 0, "group") ? IN_GROUP
                                               : IN_OTHER;
    if (sees(cursor, 0, "order sort distribute cluster partition")) {
        respell_ordering(cursor, previous);
    } else if (sees(cursor, 0, "values")) {
        Cursor row = *cursor;
        row.at += peek(cursor, 1)->instead != NULL; /* past a bracket around all the rows */
        respell_named_values(&row);
    } else if (sees(cursor, 0, "minus")) {
        respell(cursor, 0, "EXCEPT");
    } else if (sees(cursor, 0, "intersect")) {
        /* Hive takes set operations from left to right, and the parser takes INTERSECT first. */
        peek(cursor, sees(cursor, 1, "all distinct"))->after = "BY NAME";
        respell(cursor, 0, "UNION");
    } else if (sees(cursor, 0, "limit") && sees(cursor, 2, ",")) {
        respell(cursor, 0, "OFFSET");
        respell(cursor, 2, "LIMIT");
    }
}

/* Hive allows brackets around all the keys, as in SORT BY (a, b DESC). */
static void unwrap_keys(const Cursor *cursor)
{
    gssize end = peek(cursor, 1)->partner - cursor->at;
    if (end > 2 && !peek(cursor, 1)->before && !sees(cursor, 2, "select with from") &&
        (sees(cursor, end + 1, CLAUSE_WORDS " rows range )") ||
         peek(cursor, end + 1)->token.kind == TOKEN_END)) {
        respell(cursor, 1, "");
        respell(cursor, end, "");
    }
}

static bool scan_syntax(const Cursor *cursor)
{
    Level *level = cursor->level;
    /* The parser allows an empty select list, and a comma at the end of any list. */
    if (sees(cursor, 0, "select ,") &&
        (sees(cursor, 1, "from ) ]") || peek(cursor, 1)->token.kind == TOKEN_END))
        return expect(cursor, 1, "an expression");
    if (sees(cursor, 0, ":"))
        return expect(cursor, 0, "an operator");
    if (sees(cursor, 0, "from") && sees(cursor, -1, "distinct"))
        return true;
    if (word_is(peek(cursor, 0), "by") && sees(cursor, 1, "(") &&
        !word_is(peek(cursor, -1), "group"))
        unwrap_keys(cursor);
    if (sees(cursor, 0, CLAUSE_WORDS) || (level->is_noop && sees(cursor, 0, "partition"))) {
        begin_clause(cursor);
        return true;
    }
    if (sees(cursor, 0, "lateral") && sees(cursor, 1, "view"))
        return respell_lateral_view(cursor);
    if (sees(cursor, 0, "lateral") && word_is(peek(cursor, 1), "table") &&
        !word_is(peek(cursor, -1), ", join from"))
        respell(cursor, 0, "CROSS JOIN LATERAL");
    if (sees(cursor, 0, "natural inner cross left right full semi anti join") ||
        (level->clause == IN_FROM && sees(cursor, 0, ",")))
        respell_join(cursor);
    else if (level->clause == IN_FROM && sees(cursor, 0, "on using"))
        level->owed = NULL;
    else if (level->clause == IN_SELECT && sees(cursor, 0, "as") && sees(cursor, 1, "("))
        respell_aliases(cursor);
    else if (level->clause == IN_GROUP)
        respell_grouping(cursor);
    return true;
}

/* The distance to the last piece of the expression that starts at `first`. */
static gssize last_of_expression(const Cursor *cursor, gssize first)
{
    int open_cases = 0;
    for (gssize last = first;; last++) {
        last = MAX(last, peek(cursor, last)->partner - cursor->at);
        const Piece *piece = peek(cursor, last);
        const Piece *next = peek(cursor, last + 1);
        open_cases += sees(cursor, last, "case") - sees(cursor, last, "end");
        if (next->token.kind == TOKEN_END || word_is(next, ", )"))
            return last;
        /* A phrase has claimed these: INTERVAL, its unit, or the rest of DAY TO SECOND. */
        bool in_phrase = next->before || next->instead || (piece->instead && *piece->instead);
        if (!open_cases && !in_phrase && word_ends_operand(piece) &&
            next->token.kind != TOKEN_SYMBOL)
            return last;
    }
}

/* t FOR SYSTEM_TIME AS OF x becomes t(time(x)), which may have an alias as a table may. */
static bool respell_time_travel(const Cursor *cursor)
{
    if (!word_is(peek(cursor, 2), "as") || !word_is(peek(cursor, 3), "of"))
        return expect(cursor, word_is(peek(cursor, 2), "as") ? 3 : 2, "AS OF");
    if (peek(cursor, 4)->token.kind == TOKEN_END ||
        sees(cursor, 4, ", ) join where group order limit"))
        return expect(cursor, 4, "a snapshot's id or a time");
    if (!sees_name(cursor, -1) || !word_is(peek(cursor, -2), "from join , . ("))
        return error_set_at(cursor->error, ERR_SYNTAX, cursor->query->source,
                            peek(cursor, 0)->token.offset,
                            "syntax error: AS OF belongs after a table's name, before its alias");
    Piece *last = peek(cursor, last_of_expression(cursor, 4));
    last->after = rewritten_text(cursor->query, "%s))", last->after ? last->after : "");
    respell(cursor, 0, "(");
    respell(cursor, 1,
            word_is(peek(cursor, 1), "system_time") ? "\"" FORM_TIME "\"("
                                                    : "\"" FORM_VERSION "\"(");
    respell(cursor, 2, "");
    respell(cursor, 3, "");
    return true;
}

/* As in FROM t MAP a, b USING 'program'. */
static bool is_script(const Cursor *cursor)
{
    if (cursor->level->clause != IN_FROM || !word_is(peek(cursor, 0), "map reduce") ||
        !word_ends_operand(peek(cursor, -1)))
        return false;
    gssize at = 1;
    while (peek(cursor, at)->token.kind != TOKEN_END &&
           !sees(cursor, at, CLAUSE_WORDS " join using )") &&
           !word_is(peek(cursor, at), "map reduce"))
        at = MAX(at, peek(cursor, at)->partner - cursor->at) + 1;
    return sees(cursor, at, "using") && peek(cursor, at + 1)->kind == PIECE_STRING;
}

static bool scan_name(const Cursor *cursor)
{
    const Piece *piece = peek(cursor, 0);
    if (word_is(piece, "for") && word_is(peek(cursor, 1), "system_version system_time"))
        return respell_time_travel(cursor);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        if (word_is(piece, refused[i].words) &&
            (!refused[i].previous || sees(cursor, -1, refused[i].previous)) &&
            (!refused[i].next || word_is(peek(cursor, 1), refused[i].next)))
            return refuse_with_hint(cursor, refused[i].name, refused[i].hint);
    if (is_script(cursor))
        return refuse_with_hint(cursor, "MAP or REDUCE with USING", NO_PROGRAMS);
    if (sampling_starts_at(cursor->query, cursor->at))
        return sampling_respell(cursor->query, cursor->at, cursor->error);
    if (word_is(piece, "recursive") && sees(cursor, -1, "with") && sees_name(cursor, 1))
        return refuse(cursor, "WITH RECURSIVE");
    /* The parser takes t.*, but not db.t.*. */
    if (sees(cursor, 1, ".") && sees_name(cursor, 2) && sees(cursor, 3, ".") &&
        sees(cursor, 4, "*")) {
        respell(cursor, 0, "");
        respell(cursor, 1, "");
    }
    if ((word_is(piece, "straight_join") && sees(cursor, -1, "select distinct all")) ||
        (word_is(piece, "table") && sees(cursor, 1, "(") && sees(cursor, 2, "values")))
        respell(cursor, 0, "");
    return true;
}

/* The parser would move a later ORDER BY or LIMIT into the brackets, and apply it too early. */
static bool is_ordered_again(const Cursor *cursor)
{
    gssize end = peek(cursor, 0)->partner - cursor->at;
    return (!cursor->at || sees(cursor, -1, "( )")) && end > 0 &&
           sees(cursor, 1, "select with from values (") &&
           sees(cursor, end + 1, "order sort distribute cluster limit offset");
}

static void open_level(Cursor *cursor)
{
    bool holds_joins = cursor->level->clause == IN_FROM && word_is(peek(cursor, -1), "from join") &&
                       !sees(cursor, 1, "with");
    bool is_noop = word_is(peek(cursor, -1), NOOPS) && sees(cursor, 1, "on");
    if (is_noop) {
        respell(cursor, -1, "");
        respell(cursor, 1, "SELECT * FROM");
    }
    if (is_ordered_again(cursor))
        peek(cursor, 0)->before = "SELECT * FROM";
    *++cursor->level = (Level){.clause = holds_joins ? IN_FROM : IN_OTHER, .is_noop = is_noop};
}

bool clauses_respell(Rewritten *query, GError **error)
{
    Level levels[MAX_BRACKET_DEPTH + 1];
    levels[0] = (Level){0};
    for (Cursor cursor = {query, 0, levels, error}; cursor.at < query->pieces->len; cursor.at++) {
        const Piece *piece = peek(&cursor, 0);
        if (token_is(piece->token, "(")) {
            open_level(&cursor);
        } else if (piece->partner >= 0 || piece->token.kind == TOKEN_END) {
            settle(&cursor);
            cursor.level -= piece->partner >= 0;
        } else if (piece->kind == PIECE_NAME ? !scan_name(&cursor) : !scan_syntax(&cursor)) {
            return false;
        }
    }
    return true;
}
