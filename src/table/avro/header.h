/* What an Avro container file says before its blocks. */
#pragma once

#include "table/avro/codec.h"
#include "table/avro/cursor.h"

#define AVRO_MARKER_BYTES 16

typedef struct {
    GHashTable *properties; /* of strings */
    AvroSchema *schema;
    AvroCodec *codec;                  /* may be NULL */
    uint8_t marker[AVRO_MARKER_BYTES]; /* it ends the header and each block */
} AvroHeader;

/*
 * The caller clears *header, whatever the result. The cursor is broken if the header may go on
 * beyond it. An error gives only the cause.
 */
bool avro_header_read(AvroCursor *cursor, AvroHeader *header, GError **error);
void avro_header_clear(AvroHeader *header);

/* The records of a block, which may lie in `plain`. False if they are damaged, or over `most`. */
bool avro_open_block(const AvroHeader *header, Bytes block, int64_t records, size_t most,
                     GByteArray *plain, AvroCursor *cursor);
