/*
 * The first pass over a query: its tokens, respelled so that the engine's parser finds the
 * structure and interprets nothing else.
 *
 * A literal becomes the parameter $N, where N - 1 is the index of its piece. A name is folded,
 * quoted and given NAME_MARK, so none is special to the parser. A phrase that the parser lacks
 * becomes a call of one of the FORM_ names, which no user can spell.
 */
#pragma once

#include "base/manner.h"
#include "sql/token.h"

#define MAX_BRACKET_DEPTH 200

#define NAME_MARK ":"
/* Starts a function whose two arguments were written in the other order. */
#define SWAPPED_MARK "<"
/* In the name of a cast's type, starts the template of its FORMAT. */
#define FORMAT_MARK "@"
/* Starts the alias for AS (a, b), which goes on with the index of the first name's piece. */
#define ALIASES_MARK "("

#define FORM_INTERVAL "interval"     /* (amount, unit) */
#define FORM_LIKE_ANY "any"          /* (pattern, ...), after LIKE */
#define FORM_LIKE_ALL "all"          /* likewise */
#define FORM_KEYS "keys"             /* (key, ...) of GROUP BY key, ... GROUPING SETS */
#define FORM_DISTRIBUTE "distribute" /* (key, ...), as the first key of ORDER BY */
#define FORM_ENTRIES                                                                               \
    "entries"              /* a WITH entry that selects name[(names)], (query) of each real one */
#define FORM_NAMED "named" /* (value, name), in the first row of VALUES */
#define FORM_VIEW "view"   /* (generator), as a table function */
#define FORM_OUTER_VIEW "outer view" /* likewise */
#define FORM_VERSION "version"       /* (snapshot), as the argument of a table's name */
#define FORM_TIME "time"             /* (time), likewise */
#define FORM_ROWS "rows"             /* (count), likewise for TABLESAMPLE, as are the next four */
#define FORM_PERCENT "percent"       /* (percentage) */
#define FORM_BYTES "bytes"           /* (size) */
#define FORM_SYSTEM "system"         /* (percentage[, seed]) */
#define FORM_BUCKET "bucket"         /* (which, out of how many, key...) */

typedef enum {
    PIECE_SYMBOL,
    PIECE_KEYWORD,
    PIECE_NAME,
    /* The rest are parameters. */
    PIECE_NUMBER,
    PIECE_STRING,
    PIECE_BOOLEAN,
    PIECE_DATE,
    PIECE_TIMESTAMP,
    PIECE_IGNORE_NULLS, /* a call's last argument */
    PIECE_CASE_OPERAND, /* the result of a first WHEN, which has the x of CASE x */
} PieceKind;

/* A token, or the several of one literal. */
typedef struct {
    Token token;
    PieceKind kind;
    const char *value;   /* of a name or a literal */
    size_t value_length; /* a string may hold NUL */
    gssize partner;      /* of a round bracket: the index of the other, or -1 */
    gssize enclosing;    /* the index of the opening bracket around it, or -1 */

    /* What phrases make of it. Each may be NULL. */
    const char *before;
    const char *instead;
    const char *after;
    size_t
        followers; /* of a literal in an IN list: the next so many, which the parser is not shown */
    size_t start;  /* of all that, in the rewritten text */
} Piece;

typedef struct {
    const char *source;
    GArray *pieces; /* of Piece, ending with TOKEN_END */
    GStringChunk *texts;
    GString *sql;
    gssize opening; /* while pieces are added: the innermost bracket that is open */
    int depth;      /* and how many are */
} Rewritten;

Rewritten *rewrite_query(const char *source, SqlDialect dialect, GError **error);

/* The same for a query made of the source's tokens and others, which ends with TOKEN_END. */
Rewritten *rewrite_tokens(const char *source, const GArray *tokens, SqlDialect dialect,
                          GError **error);
void rewritten_free(Rewritten *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rewritten, rewritten_free)

/* Appends a piece, and matches it if it is a bracket. */
bool rewritten_add(Rewritten *query, Piece piece, GError **error);

/* Leaves it none, so that they can be added anew. */
GArray *rewritten_take_pieces(Rewritten *query);

/* The last piece stands for any index outside the query. */
Piece *rewritten_piece(const Rewritten *query, gssize index);

/* The first is 1, and a comma stands before each. */
static inline const Piece *rewritten_follower(const Piece *literal, size_t place)
{
    return literal + 2 * place;
}

/* The index of the piece behind a byte offset into `sql`. */
gssize rewritten_index_at(const Rewritten *query, size_t offset);

/* Text that lives as long as the query. */
const char *rewritten_text(Rewritten *query, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets "`what` is not supported", at a piece. Returns false. */
bool rewritten_refuse(const Rewritten *query, gssize index, const char *what, GError **error);

/* Sets a syntax error at a piece, where `what` was expected. Returns false. */
bool rewritten_expect(const Rewritten *query, gssize index, const char *what, GError **error);
