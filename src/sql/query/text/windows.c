#include "sql/query/text/windows.h"

#include <string.h>

#include "base/error.h"
#include "sql/query/text/word.h"

#define MAX_ADDED_PIECES 200000
#define MAX_INHERITANCE 100

typedef enum { PART_PARTITION, PART_ORDER, PART_FRAME, PART_COUNT } Part;

/* The pieces from `first` up to, and without, `end`. */
typedef struct {
    gssize first;
    gssize end;
} Stretch;

typedef struct {
    const Piece *base; /* the name of the window that it builds on, or NULL */
    Stretch parts[PART_COUNT];
} Specification;

typedef struct {
    const Rewritten *from;
    Rewritten *to;
    GError **error;
} Copy;

/* From a name to its Specification. */
typedef GHashTable Definitions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Definitions, g_hash_table_unref)

static bool copy_stretch(const Copy *copy, Stretch stretch, Definitions *outer);

static const Piece *piece_at(const Copy *copy, gssize at)
{
    return rewritten_piece(copy->from, at);
}

static bool sees(const Copy *copy, gssize at, const char *list)
{
    return word_is_syntax(piece_at(copy, at), list);
}

/* The index after the piece, and after all that it encloses. */
static gssize step_over(const Copy *copy, gssize at)
{
    return MAX(piece_at(copy, at)->partner, at) + 1;
}

static bool starts_specification(const Copy *copy, gssize at)
{
    return piece_at(copy, at)->kind == PIECE_NAME || piece_at(copy, at)->partner > at;
}

static bool fail(const Copy *copy, const Piece *name, const char *complaint)
{
    return error_set_at(copy->error, ERR_INVALID, copy->from->source, name->token.offset,
                        "the window %s %s", name->value, complaint);
}

/* Whatever is out of place stays in some part, where the parser finds it. */
static Specification read_specification(const Copy *copy, gssize at)
{
    if (piece_at(copy, at)->kind == PIECE_NAME)
        return (Specification){.base = piece_at(copy, at)};
    gssize end = piece_at(copy, at++)->partner;
    Specification window = {0};
    if (piece_at(copy, at)->kind == PIECE_NAME)
        window.base = piece_at(copy, at++);
    for (Part part = PART_PARTITION; at < end; at = step_over(copy, at)) {
        if (sees(copy, at, "rows range"))
            part = PART_FRAME;
        else if (sees(copy, at, "order sort"))
            part = MAX(part, PART_ORDER);
        if (!window.parts[part].end)
            window.parts[part].first = at;
        window.parts[part].end = step_over(copy, at);
    }
    if (!window.parts[PART_ORDER].end && sees(copy, window.parts[PART_PARTITION].first, "cluster"))
        window.parts[PART_ORDER] = window.parts[PART_PARTITION];
    return window;
}

/* Reads the WINDOW clause at `at`, and gives the index after it, or else 0. */
static gssize read_clause(const Copy *copy, gssize at, Definitions *definitions)
{
    do {
        const Piece *name = piece_at(copy, at + 1);
        if (name->kind != PIECE_NAME || !sees(copy, at + 2, "as") ||
            !starts_specification(copy, at + 3))
            return rewritten_expect(copy->from, at + 1, "a name, AS and a window", copy->error);
        Specification window = read_specification(copy, at + 3);
        if (!g_hash_table_insert(definitions, (char *)name->value,
                                 g_memdup2(&window, sizeof window)))
            return fail(copy, name, "is defined twice");
        at = step_over(copy, at + 3);
    } while (sees(copy, at, ","));
    return at;
}

static bool inherit(const Copy *copy, Specification *window, Definitions *definitions)
{
    int depth = 0;
    for (const Piece *name = window->base; name; depth++) {
        const Specification *base =
            definitions ? g_hash_table_lookup(definitions, name->value) : NULL;
        if (!base)
            return fail(copy, name, "is not defined");
        if (depth == MAX_INHERITANCE)
            return fail(
                copy, window->base,
                "builds on itself, or on more than " G_STRINGIFY(MAX_INHERITANCE) " others");
        for (Part part = 0; part < PART_COUNT; part++)
            if (!window->parts[part].end)
                window->parts[part] = base->parts[part];
        name = base->base;
    }
    return true;
}

static bool add(const Copy *copy, Piece piece)
{
    if (copy->to->pieces->len > copy->from->pieces->len + MAX_ADDED_PIECES)
        return error_set(copy->error, ERR_LIMIT,
                         "The query is too complex: its named windows are used too many times");
    return rewritten_add(copy->to, piece, copy->error);
}

/* It stands where the user's piece at `at` does. */
static bool add_word(const Copy *copy, gssize at, const char *text)
{
    bool is_word = g_ascii_isalpha(*text);
    Token token = {is_word ? TOKEN_WORD : TOKEN_SYMBOL, text, strlen(text),
                   piece_at(copy, at)->token.offset};
    return add(copy, (Piece){.token = token, .kind = is_word ? PIECE_KEYWORD : PIECE_SYMBOL});
}

static bool copy_window(const Copy *copy, gssize at, Definitions *definitions)
{
    Specification window = read_specification(copy, at);
    if (!inherit(copy, &window, definitions) || !add_word(copy, at, "("))
        return false;
    for (Part part = 0; part < PART_COUNT; part++) {
        Stretch stretch = window.parts[part];
        if (stretch.end && sees(copy, stretch.first, "distribute cluster sort") &&
            !add_word(copy, stretch.first++, part == PART_ORDER ? "ORDER" : "PARTITION"))
            return false;
        if (!copy_stretch(copy, stretch, NULL))
            return false;
    }
    return add_word(copy, step_over(copy, at) - 1, ")");
}

/* Copies what lies between a SELECT and the next one outside brackets. */
static bool copy_select(const Copy *copy, Stretch select)
{
    g_autoptr(Definitions) definitions =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    gssize clause = select.first;
    while (clause < select.end && !sees(copy, clause, "window"))
        clause = step_over(copy, clause);
    gssize rest = clause < select.end ? read_clause(copy, clause, definitions) : select.end;
    return rest && copy_stretch(copy, (Stretch){select.first, clause}, definitions) &&
           copy_stretch(copy, (Stretch){rest, select.end}, definitions);
}

/* Copies what starts at `at`, and gives the index after that, or else 0. */
static gssize copy_next(const Copy *copy, gssize at, gssize limit, Definitions *definitions)
{
    if (!add(copy, *piece_at(copy, at)))
        return 0;
    gssize end = step_over(copy, at);
    bool copied = true;
    if (sees(copy, at, "select")) {
        while (end < limit && !sees(copy, end, "select"))
            end = step_over(copy, end);
        copied = copy_select(copy, (Stretch){at + 1, end});
    } else if (sees(copy, at, "over") && end < limit && starts_specification(copy, end)) {
        copied = copy_window(copy, end, definitions);
        end = step_over(copy, end);
    } else if (end > at + 1) {
        copied = copy_stretch(copy, (Stretch){at + 1, end}, definitions);
    }
    return copied ? end : 0;
}

static bool copy_stretch(const Copy *copy, Stretch stretch, Definitions *outer)
{
    for (gssize at = stretch.first; at < stretch.end;)
        if (!(at = copy_next(copy, at, stretch.end, outer)))
            return false;
    return true;
}

static bool has_windows(const Rewritten *query)
{
    for (gssize at = 0; at < query->pieces->len; at++)
        if (word_is_syntax(rewritten_piece(query, at), "over window"))
            return true;
    return false;
}

bool windows_expand(Rewritten *query, GError **error)
{
    if (!has_windows(query))
        return true;
    const Rewritten written = *query;
    g_autoptr(GArray) pieces = rewritten_take_pieces(query);
    return copy_stretch(&(Copy){&written, query, error}, (Stretch){0, pieces->len}, NULL);
}
