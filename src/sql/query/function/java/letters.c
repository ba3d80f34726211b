#include "sql/query/function/java/letters.h"

#define CAPITAL_SIGMA 0x3A3
#define SMALL_SIGMA 0x3C3
#define FINAL_SIGMA 0x3C2
#define SYMBOL_FIRST_BYTE "\xE2"

/* Roman numerals and letters in circles, whose case GLib leaves. The small ones follow these. */
static const struct {
    gunichar first, count;
} capital_symbols[] = {{0x2160, 16}, {0x24B6, 26}};

static gunichar change_symbol(gunichar character, bool to_upper)
{
    for (size_t i = 0; i < G_N_ELEMENTS(capital_symbols); i++) {
        gunichar count = capital_symbols[i].count, place = character - capital_symbols[i].first;
        if (place < 2 * count)
            return capital_symbols[i].first + place % count + (to_upper ? 0 : count);
    }
    return character;
}

static bool has_case(gunichar character)
{
    return g_unichar_isupper(character) || g_unichar_islower(character) ||
           change_symbol(character, true) != change_symbol(character, false);
}

static bool continues_word(gunichar character)
{
    return g_unichar_isdigit(character) || g_unichar_ismark(character) || character == '.' ||
           character == '\'';
}

static bool letter_follows(const char *at, const char *end)
{
    while (at < end && continues_word(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at < end && has_case(g_utf8_get_char(at));
}

static bool holds(Reader text, const char *bytes)
{
    return memmem(text.at, text.end - text.at, bytes, strlen(bytes));
}

/* GLib stops at a NUL, so each part goes alone. */
static void append_changed(GString *out, const GString *text, char *(*change)(const char *, gssize))
{
    for (const char *at = text->str, *end = at + text->len; at <= end; at += strlen(at) + 1) {
        g_autofree char *changed = change(at, -1);
        if (at > text->str)
            g_string_append_c(out, '\0');
        g_string_append(out, changed);
    }
}

/* Copies the whole of `text`, and takes it, unless it must be prepared letter by letter. */
static GString *start_prepared(Reader *text, bool is_special)
{
    const char *start = text->at;
    text->at = is_special ? start : text->end;
    return g_string_new_len(start, text->at - start);
}

void letters_append_upper(GString *out, Reader text)
{
    g_autoptr(GString) prepared = start_prepared(&text, holds(text, SYMBOL_FIRST_BYTE));
    for (; text.at < text.end; text.at = g_utf8_next_char(text.at))
        g_string_append_unichar(prepared, change_symbol(g_utf8_get_char(text.at), true));
    append_changed(out, prepared, g_utf8_strup);
}

/* GLib would also take a sigma that stands alone for the end of a word. */
void letters_append_lower(GString *out, Reader text)
{
    g_autoptr(GString) prepared =
        start_prepared(&text, holds(text, SYMBOL_FIRST_BYTE) || holds(text, "Σ"));
    bool after_letter = false;
    while (text.at < text.end) {
        gunichar character = g_utf8_get_char(text.at);
        text.at = g_utf8_next_char(text.at);
        if (character == CAPITAL_SIGMA)
            character =
                after_letter && !letter_follows(text.at, text.end) ? FINAL_SIGMA : SMALL_SIGMA;
        g_string_append_unichar(prepared, change_symbol(character, false));
        after_letter = has_case(character) || (after_letter && continues_word(character));
    }
    append_changed(out, prepared, g_utf8_strdown);
}

static bool is_white_space(gunichar character)
{
    bool forbids_break = character == 0xA0 || character == 0x2007 || character == 0x202F;
    return (g_unichar_isspace(character) && !forbids_break) || character == '\v' ||
           (character >= 0x1C && character < ' ');
}

/* Georgian has capitals, but starts no word with one. */
static gunichar capital_of(gunichar character)
{
    bool stays = !character || (character >= 0x10D0 && character <= 0x10FF);
    return stays ? character : change_symbol(g_unichar_totitle(character), true);
}

void letters_append_capitalized(GString *out, Reader text)
{
    for (bool starts_word = true; text.at < text.end; text.at = g_utf8_next_char(text.at)) {
        gunichar character = g_utf8_get_char(text.at);
        g_string_append_unichar(out, starts_word ? capital_of(character) : character);
        starts_word = is_white_space(character);
    }
}
