#include "table/excerpt.h"

#include <string.h>

/* A datum is a byte for its kind; then, unless it is NULL, its number or length; then any text. */
#define NUMBER_BYTES sizeof(int64_t)

Excerpt *excerpt_new(void)
{
    Excerpt *excerpt = g_new0(Excerpt, 1);
    excerpt->data = g_string_new(NULL);
    return excerpt;
}

void excerpt_free(Excerpt *excerpt)
{
    g_string_free(excerpt->data, TRUE);
    g_free(excerpt);
}

DatumKind datum_kind_of(const Column *column)
{
    TypeKind kind = column->type.kind;
    return kind == TYPE_STRING ? DATUM_TEXT : kind == TYPE_DOUBLE ? DATUM_REAL : DATUM_INTEGER;
}

Datum datum_of_integer(int64_t value)
{
    return (Datum){DATUM_INTEGER, .integer = value};
}

Datum datum_of_text(const char *text)
{
    return text ? (Datum){DATUM_TEXT, .length = strlen(text), .text = text} : (Datum){0};
}

void datum_write(GString *data, Datum datum)
{
    size_t start = data->len;
    size_t number = datum.kind == DATUM_NULL ? 0 : NUMBER_BYTES;
    size_t text = datum.kind == DATUM_TEXT ? datum.length + 1 : 0;
    char *at = g_string_set_size(data, start + 1 + number + text)->str + start;
    *at++ = (char)datum.kind;
    if (number)
        memcpy(at, &datum.integer, NUMBER_BYTES);
    if (text)
        memcpy(at + NUMBER_BYTES, datum.text, text);
}

bool datum_read(const char **at, const char *end, Datum *datum)
{
    if (*at == end || (guchar)(**at) > DATUM_TEXT)
        return false;
    *datum = (Datum){.kind = (DatumKind)(*(*at)++)};
    if (datum->kind == DATUM_NULL)
        return true;
    if ((size_t)(end - *at) < NUMBER_BYTES)
        return false;
    memcpy(&datum->integer, *at, NUMBER_BYTES);
    *at += NUMBER_BYTES;
    if (datum->kind != DATUM_TEXT)
        return true;
    if (datum->length >= (size_t)(end - *at) || (*at)[datum->length])
        return false;
    datum->text = *at;
    *at += datum->length + 1;
    return true;
}
