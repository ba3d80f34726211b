/* The encodings of text files, by the names that Java or iconv gives them. */
#pragma once

#include "table/text/span.h"

/* Stands for bytes that an encoding lacks. No UTF-8 has it. */
#define ENCODING_BAD_BYTE '\xFF'

/* All zeros is UTF-8. */
typedef struct {
    char name[40]; /* for iconv, in upper case */
    guint unit;    /* the bytes of an ASCII character */
    bool has_yen;  /* iconv takes a backslash and a tilde for a yen sign and an overline */
} Encoding;

bool encoding_find(const char *name, Encoding *encoding);

static inline bool encoding_is_utf8(const Encoding *encoding)
{
    return !*encoding->name;
}

/* Whether only a byte-order mark tells which end of its units comes first. */
bool encoding_needs_mark(const Encoding *encoding);

/* False if the byte is no character by itself. */
bool encoding_decode_byte(const Encoding *encoding, char byte, gunichar *character);

/* Turns one file into UTF-8, piece by piece. */
typedef struct Decoder Decoder;

/* It borrows `encoding`, which is not UTF-8. */
Decoder *decoder_new(const Encoding *encoding, GError **error);
void decoder_free(Decoder *decoder);

/* Empty `bytes` end the file. */
void decoder_append(Decoder *decoder, Span bytes, GString *out);
