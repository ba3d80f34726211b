#include "sql/query/function/java/breaks.h"

#define SPACE "[\\t\\r\\f\\n\\x{2028}\\p{Zs}]"
#define CLOSING "\\p{Pe}\\p{Pf}\"'"
#define PERIOD ".\\x{ff0e}"
#define TERMINATOR "!?\\x{3002}\\x{ff01}\\x{ff1f}"
#define DANDA "[\\x{964}\\x{965}]"
#define AFTER_PERIOD "[" PERIOD "][" PERIOD CLOSING "]*+"
#define SYMBOL                                                                                     \
    "[^\\p{L}\\p{N}\\p{Pe}\\p{Pf}\\t\\r\\f\\n\\x{2028}\\x{2029}\\p{Zs}," PERIOD TERMINATOR "]"

#define PLAIN_END                                                                                  \
    "\\x{2029}|" DANDA SPACE "*|[" TERMINATOR "][" TERMINATOR PERIOD CLOSING "]*" SPACE            \
    "*\\x{2029}?"
#define BEFORE_CAPITAL AFTER_PERIOD SPACE "++(?=[^\\P{L}\\p{Ll}])"
#define BEFORE_GAP AFTER_PERIOD SPACE "{2,}+(?=\\p{L}|" SYMBOL ")"
#define BEFORE_SYMBOLS AFTER_PERIOD SPACE "*+(?=" SYMBOL "++\\p{L})"
/* The last quote after a period may open the next sentence. */
#define BEFORE_QUOTE                                                                               \
    "[" PERIOD "](?:[" PERIOD CLOSING "](?=[" PERIOD CLOSING "]))*+(?=[\"']" SYMBOL "*+\\p{L})"
/* Where the first period of a run ends nothing, the others need not be tried. */
#define NO_END AFTER_PERIOD "(*SKIP)(*FAIL)"
#define SENTENCE_END                                                                               \
    PLAIN_END "|" BEFORE_CAPITAL "|" BEFORE_GAP "|" BEFORE_SYMBOLS "|" BEFORE_QUOTE "|" NO_END

#define KANJI "\\x{3005}\\x{4e00}-\\x{9fa5}\\x{f900}-\\x{fa2d}"
#define KATAKANA "\\x{30a1}-\\x{30fa}\\x{30fd}\\x{30fe}"
#define HIRAGANA "\\x{3041}-\\x{3094}\\x{309d}\\x{309e}"
#define KANA_MARKS "\\x{3099}-\\x{309c}\\x{30fb}\\x{30fc}"
#define MARKS "[\\p{Mn}\\p{Me}\\p{Cf}]*+"
#define LETTERS "(?:(?![" KANJI KATAKANA HIRAGANA KANA_MARKS "])[\\p{L}\\p{Mc}]" MARKS ")++"
#define DIGITS "(?:\\p{N}" MARKS ")++"
#define WORD "(?:" LETTERS "(?:[\\p{Pd}\\p{Pc}\\x{ad}\\x{2027}\"'.]" LETTERS ")*+" DANDA "?)"
#define NUMBER "(?:" DIGITS "(?:[\"',\\x{66b}.]" DIGITS ")*+)"
#define MIXED "(?:" NUMBER WORD ")*+(?:" NUMBER "[%&\\x{a2}\\x{66a}\\x{2030}\\x{2031}]?)?"

#define WHOLE_WORD                                                                                 \
    "(?=[\\p{L}\\p{N}\\p{Mc}])" WORD "?" MIXED "|(?!\\x{a2})[\\p{Sc}#.]" MIXED                     \
    "|[" KATAKANA KANA_MARKS "]+|[" HIRAGANA KANA_MARKS "]+|[" KANJI "]+|." MARKS

#define FIRST_STRETCH_BYTES 128

static void *compile(void *pattern)
{
    return g_regex_new(pattern, G_REGEX_DOTALL, 0, NULL);
}

/* The matcher checks the UTF-8 of all that it is given, so it gets no more than it needs. */
static int find_end(Reader text, const GRegex *regex, GRegexMatchFlags flags)
{
    for (ptrdiff_t stretch = FIRST_STRETCH_BYTES;; stretch *= 2) {
        bool is_whole = stretch >= text.end - text.at;
        int end = (int)((is_whole ? text.end : g_utf8_prev_char(text.at + stretch)) - text.at);
        g_autoptr(GMatchInfo) match = NULL;
        bool found =
            g_regex_match_full(regex, text.at, end, 0,
                               is_whole ? flags : flags | G_REGEX_MATCH_PARTIAL_HARD, &match, NULL);
        if (found)
            g_match_info_fetch_pos(match, 0, NULL, &end);
        if (found || is_whole)
            return end;
    }
}

static Reader take_through(Reader *text, const GRegex *regex, GRegexMatchFlags flags)
{
    int end = find_end(*text, regex, flags);
    text->at += end;
    return (Reader){text->at - end, text->at};
}

Reader breaks_take_sentence(Reader *text)
{
    static GOnce once = G_ONCE_INIT;
    return take_through(text, g_once(&once, compile, SENTENCE_END), 0);
}

Reader breaks_take_word(Reader *text)
{
    static GOnce once = G_ONCE_INIT;
    return take_through(text, g_once(&once, compile, WHOLE_WORD),
                        G_REGEX_MATCH_ANCHORED | G_REGEX_MATCH_NOTEMPTY);
}
