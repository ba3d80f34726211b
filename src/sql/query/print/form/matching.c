/* A literal pattern is left to the engine's faster matchers if they read it alike. */
#include "sql/query/print/form/forms.h"

#include <string.h>

#include "sql/query/function/java/regex.h"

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

const char *form_like(const Site *site)
{
    const char *pattern = expr_written_literal(site->at[1]);
    return pattern && !strchr(pattern, '\\') && !has_last_byte_before_wildcard(pattern)
               ? build_text(site->build, "$1 %s $2", site->sql)
               : build_text(site->build, "$1 %s %s ESCAPE '\\'", site->sql, LIKE_PATTERN);
}

/* Impala drops a backslash that escapes nothing. */
const char *form_impala_like(const Site *site)
{
    const char *pattern = expr_written_literal(site->at[1]);
    if (pattern && !strchr(pattern, '\\'))
        return form_like(site);
    return build_text(site->build, "$1 %s %s ESCAPE '\\'", site->sql,
                      "regexp_replace($2, '(?s)^((?:[^\\\\]|\\\\.)*)\\\\$', '\\1')");
}

static bool respell_pattern(const Site *site, RegexJob job)
{
    const char *pattern = expr_written_literal(site->at[1]);
    g_autofree char *respelt = pattern && *pattern ? java_regex_for_engine(pattern, job) : NULL;
    if (respelt)
        site->texts[1] = print_quoted(site->build, respelt, '\'');
    return respelt != NULL;
}

const char *form_rlike(const Site *site)
{
    return respell_pattern(site, REGEX_TO_FIND) ? "regexp_matches($1, $2)" : site->sql;
}

/* The row's SQL is the pattern's flags. The engine compiles a constant even in an idle branch. */
const char *form_impala_regexp(const Site *site)
{
    return build_text(site->build,
                      "CASE WHEN %s THEN hive_rlike($1, '%s' || $2) ELSE "
                      "regexp_matches($1, CASE WHEN %s THEN '' ELSE '%s' || $2 END) END",
                      NEEDS_JAVA, site->sql, NEEDS_JAVA, site->sql);
}

const char *form_regexp_replace(const Site *site)
{
    const char *replacement = expr_written_literal(site->at[2]);
    return replacement && !strpbrk(replacement, "\\$") && respell_pattern(site, REGEX_TO_REPLACE)
               ? "regexp_replace($1, $2, $3, 'g')"
               : site->sql;
}

const char *form_split(const Site *site)
{
    const char *text = expr_written_literal(site->at[1]);
    bool is_escaped = text && text[0] == '\\' && g_ascii_ispunct(text[1]) && !text[2];
    if (!text || !*text || (!is_escaped && strpbrk(text, REGEX_SYMBOLS)))
        return site->sql;
    site->texts[1] = print_quoted(site->build, text + is_escaped, '\'');
    return "string_split($1, $2)";
}
