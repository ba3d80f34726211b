/* An Avro file's blocks. The file is cut into parts, and a block is in that of the marker before
 * it.
 */
#pragma once

#include "storage/file.h"
#include "table/avro/header.h"

typedef struct {
    const FileReader *reader;
    AvroHeader header;
    int64_t first_marker; /* the offset of the one that ends the header */
    int64_t marker;       /* that of the one before the next block */
    int64_t end;          /* of the parts being read */
    GByteArray *window;   /* some of the file's bytes */
    int64_t window_offset;
    GByteArray *plain;
    AvroCursor records;
    int64_t records_left;
} Blocks;

/* The caller clears *blocks, whatever the result. */
bool blocks_open(Blocks *blocks, const FileReader *reader, GError **error);
void blocks_clear(Blocks *blocks);

guint blocks_parts(const Blocks *blocks);

/* By the first block. -1 after a failure. */
int64_t blocks_guess_rows(Blocks *blocks, GError **error);

bool blocks_start(Blocks *blocks, guint first_part, guint end_part, GError **error);

/* Goes on to a block that has records, once the last one's are used. None are left at the end. */
bool blocks_next(Blocks *blocks, GError **error);
