#include "sql/query/bind/scope.h"

#include <string.h>

#include "base/text.h"
#include "sql/query/bind/group.h"
#include "sql/query/bind/virtual.h"
#include "sql/query/bind/withheld.h"
#include "sql/query/function/java/regex.h"
#include "sql/query/text/chain.h"

#define MAX_MISSPELLING 2
#define MAX_SUGGESTED_BYTES 64

/* What the first parts of a COLUMN_REF name. The others are fields of structs. */
typedef struct {
    const Field *field;
    guint count;
    size_t parts;
} Match;

static const char *part(const json_t *node, size_t index)
{
    const char *name = parsed_name(parsed_at(node, "column_names", index));
    return name ? name : "";
}

const char *scope_bare_name(const json_t *node)
{
    return parsed_count(node, "column_names") == 1 ? part(node, 0) : NULL;
}

/* A table's column is stored without the spaces that its name was declared with. */
static bool is_named(const Field *field, const char *name)
{
    if (strcmp(field->name, name) == 0)
        return true;
    size_t length = strlen(field->name);
    name += strspn(name, " ");
    return strncmp(field->name, name, length) == 0 && !name[length + strspn(name + length, " ")];
}

guint scope_find(const GPtrArray *fields, const char *name, const Field **found)
{
    guint count = 0;
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if (!field->needs_table && is_named(field, name) && count++ == 0)
            *found = field;
    }
    return count;
}

/* Names are folded, and a pattern must not be. */
static const Piece *pattern_of(const Binder *binder, const json_t *node)
{
    size_t parts = parsed_count(node, "column_names");
    if (!binder->build.facts.manner.regex_names || parts < 1 || parts > 2)
        return NULL;
    const Piece *piece = binder_piece(binder, node) + 2 * (parts - 1);
    const char *at = piece->token.kind == TOKEN_QUOTED_NAME ? piece->value : "";
    while (*at == '_' || g_unichar_isalnum(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return *at ? piece : NULL;
}

bool scope_is_star(const Binder *binder, const json_t *node)
{
    return json_text_is(node, "class", "STAR") || pattern_of(binder, node);
}

static GRegex *compile_names(const Piece *pattern, GError **error)
{
    g_autofree char *written = token_name(pattern->token);
    g_autofree char *whole = g_strdup_printf("(?i)\\A(?:%s)\\z", written);
    return java_regex_compile(whole, strlen(whole), error);
}

GPtrArray *scope_star(Binder *binder, const Scope *scope, const json_t *node)
{
    if (parsed_name_of(node, "alias") || parsed_child(node, "expr"))
        return binder_refuse(binder, node, "* with an alias");
    const Piece *pattern = pattern_of(binder, node);
    g_autoptr(GRegex) names = pattern ? compile_names(pattern, binder->build.error) : NULL;
    if (pattern && !names)
        return binder_locate(binder, node);
    const char *table =
        pattern && !scope_bare_name(node) ? part(node, 0) : parsed_name_of(node, "relation_name");
    GPtrArray *fields = binder_list(binder);
    for (guint i = 0; i < scope->fields->len; i++) {
        Field *field = scope->fields->pdata[i];
        if ((table ? g_strcmp0(field->table, table) == 0 : !field->needs_table) &&
            (!names || g_regex_match(names, field->name, 0, NULL)))
            g_ptr_array_add(fields, field);
    }
    for (guint i = 0; i < fields->len; i++)
        if (!withheld_check(binder, fields->pdata[i], node))
            return NULL;
    if (fields->len)
        return binder_charge(binder, fields->len / 8) ? fields : NULL;
    if (pattern)
        return binder_fail(binder, node, ERR_INVALID, "no column's name matches this pattern");
    return table
               ? binder_fail(binder, node, ERR_INVALID, "Referenced table \"%s\" not found", table)
               : binder_fail(binder, node, ERR_INVALID, "* needs a FROM");
}

static Match match_qualified(const GPtrArray *fields, const json_t *node, size_t parts)
{
    Match match = {.parts = parts};
    const char *name = part(node, parts - 1);
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if (is_named(field, name) && g_strcmp0(field->table, part(node, parts - 2)) == 0 &&
            (parts == 2 || g_strcmp0(field->database, part(node, 0)) == 0) && match.count++ == 0)
            match.field = field;
    }
    return match;
}

static Match match_fields(const GPtrArray *fields, const json_t *node)
{
    for (size_t parts = MIN(parsed_count(node, "column_names"), 3); parts > 1; parts--) {
        Match match = match_qualified(fields, node, parts);
        if (match.count)
            return match;
    }
    Match match = {.parts = 1};
    match.count = scope_find(fields, part(node, 0), &match.field);
    return match;
}

/* The scans that a virtual column may be of. It gives a stored field of the first. */
static Match match_scans(const GPtrArray *fields, const json_t *node)
{
    Match match = {.parts = virtual_is_named(part(node, 0)) ? 1 : 2};
    const Scanned *last = NULL;
    for (guint i = 0; virtual_is_named(part(node, match.parts - 1)) && i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        if (!field->scanned || field->scanned == last ||
            (match.parts > 1 && g_strcmp0(field->table, part(node, 0)) != 0))
            continue;
        last = field->scanned;
        if (match.count++ == 0)
            match.field = field;
    }
    return match;
}

/* Of several columns of a name, a grouped select can only mean one that is a key. */
static Match match_key(const Scope *scope, const json_t *node, Match all)
{
    Match match = {.parts = 1};
    for (guint i = 0; scope_bare_name(node) && i < scope->fields->len; i++) {
        const Field *field = scope->fields->pdata[i];
        if (strcmp(field->name, part(node, 0)) == 0 && !grouping_hides(scope->grouping, field) &&
            match.count++ == 0)
            match.field = field;
    }
    return match.count == 1 ? match : all;
}

bool scope_reads_own(const Scope *scope, const json_t *node)
{
    if (parsed_count(node, "column_names"))
        return match_fields(scope->fields, node).count || match_scans(scope->fields, node).count;
    for (size_t i = 0; i < json_array_size(node); i++)
        if (scope_reads_own(scope, json_array_get(node, i)))
            return true;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)node, key, member)
        if (scope_reads_own(scope, member))
            return true;
    return false;
}

const Expr *scope_read(const Scope *scope, const Field *field, const json_t *node)
{
    if (scope->hoist)
        hoist_note(scope->hoist, field);
    return scope->grouping ? grouping_read(scope->grouping, field, node) : field->value;
}

static const Expr *follow_path(Binder *binder, const Expr *value, const json_t *node, size_t first)
{
    for (size_t i = first; value && i < parsed_count(node, "column_names"); i++)
        value = expr_field(&binder->build, value, part(node, i));
    return value;
}

static const char *written_name(Binder *binder, const json_t *node)
{
    const char *name = part(node, 0);
    for (size_t i = 1; i < MIN(parsed_count(node, "column_names"), 3); i++)
        name = build_text(&binder->build, "%s.%s", name, part(node, i));
    return name;
}

static void *fail_ambiguous(Binder *binder, const json_t *node)
{
    return binder_fail(binder, node, ERR_INVALID, "Ambiguous column reference \"%s\"",
                       written_name(binder, node));
}

static void *fail_unknown(Binder *binder, const Scope *scope, const json_t *node)
{
    const char *name = part(node, parsed_count(node, "column_names") - 1);
    const Field *nearest = NULL;
    unsigned least = MIN(MAX_MISSPELLING + 1, strlen(name));
    for (guint i = 0; i < scope->fields->len && strlen(name) <= MAX_SUGGESTED_BYTES; i++) {
        const Field *field = scope->fields->pdata[i];
        unsigned distance =
            strlen(field->name) <= MAX_SUGGESTED_BYTES ? text_distance(name, field->name) : least;
        if (distance < least && !field->withheld) {
            least = distance;
            nearest = field;
        }
    }
    binder_fail(binder, node, ERR_INVALID, "Referenced column \"%s\" not found.",
                written_name(binder, node));
    if (nearest) {
        bool qualify = nearest->table && !scope_bare_name(node);
        error_hint(binder->build.error, "Did you mean %s%s%s?", qualify ? nearest->table : "",
                   qualify ? "." : "", nearest->name);
    }
    return NULL;
}

/* Counts the different values that have the name. */
static guint find_item(const GPtrArray *items, const char *name, const Item **found)
{
    guint count = 0;
    for (guint i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        if (strcmp(item->name, name) == 0 && (!count || item->value != (*found)->value) &&
            count++ == 0)
            *found = item;
    }
    return count;
}

static bool prefers_alias(const Scope *scope, Match match)
{
    if (scope->aliases == ALIASES_HIDDEN || match.parts > 1)
        return false;
    return scope->aliases == ALIASES_FIRST || match.count != 1 ||
           grouping_hides(scope->grouping, match.field);
}

const Expr *scope_resolve(Binder *binder, const Scope *scope, const json_t *node)
{
    Match match = match_fields(scope->fields, node);
    const Item *item = NULL;
    guint items = prefers_alias(scope, match) ? find_item(scope->items, part(node, 0), &item) : 0;
    if (items > 1)
        return fail_ambiguous(binder, node);
    if (items)
        return follow_path(binder, scope->aliases == ALIASES_FIRST ? item->column : item->value,
                           node, 1);
    if (!match.count && scope->grouping && g_strcmp0(scope_bare_name(node), "grouping__id") == 0)
        return grouping_id(binder, scope->grouping, NULL);

    for (const Scope *owner = scope; owner; owner = owner->outer) {
        match = owner == scope ? match : match_fields(owner->fields, node);
        if (match.count > 1)
            match = match_key(owner, node, match);
        /* In s.id, a column s that has no fields gives way to an outer table of that name. */
        if (match.count && match.parts == 1 && !scope_bare_name(node) && owner->outer &&
            !datatype_is_nested(match.field->value->type))
            continue;
        bool is_virtual = !match.count;
        if (is_virtual)
            match = match_scans(owner->fields, node);
        if (match.count > 1)
            return fail_ambiguous(binder, node);
        if (!match.count)
            continue;
        const Field *field = is_virtual
                                 ? virtual_field(binder, match.field, part(node, match.parts - 1))
                                 : match.field;
        return field && withheld_check(binder, field, node)
                   ? follow_path(binder, scope_read(owner, field, node), node, match.parts)
                   : NULL;
    }
    return fail_unknown(binder, scope, node);
}

bool scope_position(Binder *binder, const Scope *scope, const json_t *node, const Item **item)
{
    const Piece *piece = binder_literal(binder, node);
    *item = NULL;
    if (!piece || piece->kind != PIECE_NUMBER || piece->value[strspn(piece->value, "0123456789")])
        return true;
    guint64 position = g_ascii_strtoull(piece->value, NULL, 10);
    if (position < 1 || position > scope->items->len)
        return binder_fail(binder, node, ERR_INVALID, "the position in %s must be between 1 and %u",
                           scope->clause, scope->items->len);
    *item = scope->items->pdata[position - 1];
    return true;
}

static bool same_columns(const Scope *scope, const json_t *a, const json_t *b)
{
    size_t a_parts = parsed_count(a, "column_names");
    size_t b_parts = parsed_count(b, "column_names");
    if (!b_parts || strcmp(part(a, a_parts - 1), part(b, b_parts - 1)) != 0)
        return false;
    Match first = match_fields(scope->fields, a);
    Match second = match_fields(scope->fields, b);
    if (first.count != 1 || second.count != 1)
        return json_equal(parsed_child(a, "column_names"), parsed_child(b, "column_names"));
    if (first.field->value != second.field->value ||
        a_parts - first.parts != b_parts - second.parts)
        return false;
    for (size_t i = 0; first.parts + i < a_parts; i++)
        if (strcmp(part(a, first.parts + i), part(b, second.parts + i)) != 0)
            return false;
    return true;
}

static bool same_literals(const Piece *a, const Piece *b)
{
    if (!b || a->followers != b->followers)
        return false;
    for (size_t i = 0; i <= a->followers; i++) {
        const Piece *x = rewritten_follower(a, i), *y = rewritten_follower(b, i);
        if (x->kind != y->kind || x->value_length != y->value_length ||
            memcmp(x->value, y->value, x->value_length) != 0)
            return false;
    }
    return true;
}

/* Several of Hive's operators share one of the parser's. */
static bool same_operators(const Piece *a, const Piece *b)
{
    if (a && b && a->kind == PIECE_KEYWORD && token_is(a->token, "not"))
        return same_operators(a + 1, b + 1);
    return a && b && a->token.length == b->token.length &&
           g_ascii_strncasecmp(a->token.text, b->token.text, a->token.length) == 0;
}

static bool is_incidental(const char *key)
{
    return strcmp(key, "query_location") == 0 || strcmp(key, "alias") == 0;
}

static bool same_members(const Binder *binder, const Scope *scope, const json_t *a, const json_t *b)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)a, key, member)
        if (!is_incidental(key) && !scope_same(binder, scope, member, parsed_child(b, key)))
            return false;
    json_object_foreach ((json_t *)b, key, member)
        if (!is_incidental(key) && !parsed_child(a, key))
            return false;
    if (json_text_is(a, "type", CHAIN_TYPE))
        return g_str_equal(chain_symbol(binder_piece(binder, a)),
                           chain_symbol(binder_piece(binder, b)));
    return !json_flag_of(a, "is_operator") ||
           same_operators(binder_piece(binder, a), binder_piece(binder, b));
}

bool scope_same(const Binder *binder, const Scope *scope, const json_t *a, const json_t *b)
{
    if (a == b)
        return true;
    if (json_is_array(a)) {
        for (size_t i = 0; i < json_array_size(a); i++)
            if (!scope_same(binder, scope, json_array_get(a, i), json_array_get(b, i)))
                return false;
        return json_array_size(a) == json_array_size(b);
    }
    if (!json_is_object(a) || !json_is_object(b))
        return json_equal(a, b);
    if (parsed_count(a, "column_names"))
        return same_columns(scope, a, b);
    if (binder_literal(binder, a))
        return same_literals(binder_literal(binder, a), binder_literal(binder, b));
    return !parsed_child(a, "subquery") && same_members(binder, scope, a, b);
}

const Expr *scope_lift(Binder *binder, GPtrArray *lifted, const char *hint, const Expr *value)
{
    if (!value)
        return NULL;
    for (guint i = 0; i < lifted->len && !value->is_volatile; i++) {
        const Definition *known = lifted->pdata[i];
        if (expr_equal(known->value, value))
            return known->column;
    }
    const Expr *column = expr_column(&binder->build, hint, value->type);
    binder_define(binder, lifted, value, column);
    return column;
}
