/* The one scanner for statements, queries and scripts. token.c wraps it. */

%option reentrant 8bit noyywrap noinput nounput nodefault never-interactive warn
%option prefix="sql_scan_" extra-type="size_t"

%{
#include "sql/token.h"

void sql_scan_standard(yyscan_t scanner);

/* The extra value is the offset of the end of the last match. */
#define YY_USER_ACTION yyextra += (size_t)yyleng;
%}

/* Double quotes hold a name. */
%s STANDARD

DIGITS      [0-9]+
EXPONENT    [eE][-+]?{DIGITS}
WORD_CHAR   [A-Za-z0-9_]
IN_SINGLE   ([^'\\]|\\(.|\n))*
IN_DOUBLE   ([^"\\]|\\(.|\n))*
IN_NAME     ([^"]|\"\")*
IN_BACKTICK ([^`]|``)*
IN_COMMENT  ([^*]|\*+[^*/])*

/* Editors and web pages leave byte-order marks and no-break spaces in scripts. */
BLANK       [ \t\r\f\v]|\xEF\xBB\xBF|\xC2\xA0

%%

{BLANK}+|\n                 ;
"--"[^\r\n]*                ;
^{BLANK}*"#"[^\r\n]*        ; /* a comment in scripts written for Beeline */
"/*"{IN_COMMENT}\*+"/"      ;

'{IN_SINGLE}'               return TOKEN_STRING;
<INITIAL>\"{IN_DOUBLE}\"    return TOKEN_STRING;
<STANDARD>\"{IN_NAME}\"     return TOKEN_QUOTED_NAME;
`{IN_BACKTICK}`             return TOKEN_QUOTED_NAME;

    /* Standard SQL has no escapes in strings, and its tools send this. */
<STANDARD>(?i:escape)" "+"'\\'"     return TOKEN_STRING;
<STANDARD>(?i:escape)" "+"'\\''"    return TOKEN_SYMBOL;

"/*"{IN_COMMENT}\**         |
'{IN_SINGLE}\\?             |
<INITIAL>\"{IN_DOUBLE}\\?   |
<STANDARD>\"{IN_NAME}       |
`{IN_BACKTICK}              return TOKEN_UNTERMINATED;

{DIGITS}{EXPONENT}?                         |
{DIGITS}\.{DIGITS}{EXPONENT}?[A-Za-z]*      return TOKEN_NUMBER;
{WORD_CHAR}+                                return TOKEN_WORD;

"<=>"|"<="|">="|"<>"|"!="|"=="|"||"         |
[-+*/%=<>!~&|^(),.;:\[\]]                   return TOKEN_SYMBOL;

[\xC0-\xFF][\x80-\xBF]*     |
.                           return TOKEN_STRAY;

%%

void sql_scan_standard(yyscan_t scanner)
{
    struct yyguts_t *yyg = scanner;
    BEGIN(STANDARD);
}
