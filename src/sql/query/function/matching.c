/* A literal pattern is checked here, and left to the engine's faster matchers if they read it
 * alike. */
#include "sql/query/function/matching.h"

#include <string.h>

#include "sql/query/function/java/regex.h"
#include "sql/query/function/use.h"

#define REGEX_SYMBOLS "\\^$.|?*+()[]{}"

/* In Hive a backslash escapes only % and _, and otherwise stands for itself. */
#define LIKE_PATTERN "replace(replace(replace($2, '\\', '\\\\'), '\\\\%', '\\%'), '\\\\_', '\\_')"

/* To skip data, the engine adds one to the byte before the first wildcard, and needs UTF-8 then. */
static bool has_last_byte_before_wildcard(const char *pattern)
{
    size_t fixed = strcspn(pattern, "%_");
    return fixed && pattern[fixed] && strchr("\x7f\xbf", pattern[fixed - 1]);
}

/* Finds, outside an escape, the syntax that Java has and RE2 lacks. */
#define JAVA_GROUP "\\(\\?([=!><]|[a-z-]*[xu])"
#define JAVA_CLASS                                                                                 \
    "[pP]\\{(Is|Lower|Upper|ASCII|Alpha|X?Digit|Alnum|Punct|Graph|Print|Blank|Cntrl|Space)"
#define JAVA_ESCAPE "\\\\([1-9cehkuHRVZ]|" JAVA_CLASS ")"
#define NEEDS_JAVA                                                                                 \
    "regexp_matches($2, '(?s)^([^\\\\]|\\\\.)*(" JAVA_GROUP "|" JAVA_ESCAPE "|[*+?}]\\+|&&)')"

const Expr *matching_like(const Use *use)
{
    const char *pattern = use_literal(use, 1);
    const char *name = use->function->sql;
    return template_apply(use, SIMPLE_TYPE(TYPE_BOOLEAN),
                          pattern && !strchr(pattern, '\\') &&
                                  !has_last_byte_before_wildcard(pattern)
                              ? build_text(use->build, "$1 %s $2", name)
                              : build_text(use->build, "$1 %s %s ESCAPE '\\'", name, LIKE_PATTERN));
}

static bool check_pattern(const Use *use)
{
    const char *pattern = use_literal(use, 1);
    if (!pattern)
        return true;
    g_autoptr(GRegex) regex = java_regex_compile(pattern, strlen(pattern), use->build->error);
    return regex != NULL;
}

static const Expr *engine_pattern(const Use *use, RegexJob job)
{
    const char *pattern = use_literal(use, 1);
    g_autofree char *rewritten = pattern && *pattern ? java_regex_for_engine(pattern, job) : NULL;
    return rewritten ? use_string(use, rewritten) : NULL;
}

const Expr *matching_rlike(const Use *use)
{
    if (!check_pattern(use))
        return NULL;
    const Expr *pattern = engine_pattern(use, REGEX_TO_FIND);
    return pattern ? template_fill(use->build, use_result(use), "regexp_matches($1, $2)",
                                   EXPRS(use->at[0], pattern))
                   : use_plainly(use);
}

/* The row's SQL is the pattern's flags. The engine compiles a constant even in an idle branch. */
const Expr *matching_as_impala(const Use *use)
{
    const char *flags = use->function->sql;
    return template_apply(
        use, use_result(use),
        build_text(use->build,
                   "CASE WHEN %s THEN hive_rlike($1, '%s' || $2) ELSE "
                   "regexp_matches($1, CASE WHEN %s THEN '' ELSE '%s' || $2 END) END",
                   NEEDS_JAVA, flags, NEEDS_JAVA, flags));
}

const Expr *matching_regexp_extract(const Use *use)
{
    return check_pattern(use) ? use_plainly(use) : NULL;
}

const Expr *matching_regexp_replace(const Use *use)
{
    if (!check_pattern(use))
        return NULL;
    const char *replacement = use_literal(use, 2);
    const Expr *pattern =
        replacement && !strpbrk(replacement, "\\$") ? engine_pattern(use, REGEX_TO_REPLACE) : NULL;
    return pattern ? template_fill(use->build, use_result(use), "regexp_replace($1, $2, $3, 'g')",
                                   EXPRS(use->at[0], pattern, use->at[2]))
                   : use_plainly(use);
}

const Expr *matching_split(const Use *use)
{
    if (!check_pattern(use))
        return NULL;
    const char *text = use_literal(use, 1);
    bool is_escaped = text && text[0] == '\\' && g_ascii_ispunct(text[1]) && !text[2];
    if (!text || !*text || (!is_escaped && strpbrk(text, REGEX_SYMBOLS)))
        return use_plainly(use);
    return template_fill(use->build, use_result(use), "string_split($1, $2)",
                         EXPRS(use->at[0], use_string(use, text + is_escaped)));
}

const Expr *matching_str_to_map(const Use *use)
{
    Build *build = use->build;
    const Expr *pairs =
        template_fill(build, expr_array_type(build, SIMPLE_TYPE(TYPE_STRING)),
                      "coalesce(hive_pairs($1, coalesce($2, ','), coalesce($3, ':')), [])",
                      EXPRS(use->at[0], use->count > 1 ? use->at[1] : use_string(use, ","),
                            use->count > 2 ? use->at[2] : use_string(use, ":")));
    return template_fill(build, use_result(use),
                         "map(list_filter($1, lambda _e, _i: _i % 2 = 1), "
                         "list_filter($1, lambda _e, _i: _i % 2 = 0))",
                         EXPRS(pairs));
}
