/* A Parquet file's footer, read to learn what the file holds and what the engine would get wrong.
 */
#pragma once

#include "exec/worker/scan/parquet/schema.h"
#include "exec/worker/scan/parquet/writer.h"
#include "storage/file.h"

/* A footer is followed by its length and the format's name. */
#define FOOTER_TRAILER_BYTES 8
#define FOOTER_MAGIC "PAR1"

/* Ids in Parquet's Thrift definition. */
enum {
    FILE_VERSION = 1,
    FILE_SCHEMA,
    FILE_ROWS,
    FILE_ROW_GROUPS,
    FILE_PAIRS,
    FILE_CREATED_BY,
    FILE_COLUMN_ORDERS
};
enum { PAIR_KEY = 1, PAIR_VALUE };
enum { GROUP_CHUNKS = 1, GROUP_PLAIN_BYTES, GROUP_ROWS, GROUP_START = 5, GROUP_PACKED_BYTES };
enum { CHUNK_OFFSET = 2, CHUNK_DETAILS };
enum {
    DETAILS_TYPE = 1,
    DETAILS_ENCODINGS,
    DETAILS_PATH,
    DETAILS_CODEC,
    DETAILS_VALUES,
    DETAILS_PLAIN_BYTES,
    DETAILS_PACKED_BYTES,
    DETAILS_FIRST_PAGE = 9,
    DETAILS_DICTIONARY = 11,
    DETAILS_STATISTICS,
    DETAILS_BLOOM_FILTER = 14
};

typedef struct {
    ParquetSchema schema;
    Writer writer;
    int64_t rows;
} Footer;

/* Errors here follow the file's name. */
FileReader *footer_open_file(const char *path, GError **error);
bool footer_read_at(const FileReader *reader, void *buffer, size_t length, int64_t offset,
                    GError **error);

/* The footer's bytes. */
GBytes *footer_load(const FileReader *reader, GError **error);

/* Appends the offset of each column chunk to `chunks`, as int64_t. */
Footer *footer_parse(GBytes *bytes, GArray *chunks, GError **error);
void footer_free(Footer *footer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Footer, footer_free)

/* Bytes that are the same for two footers only if all but their numbers of rows is. */
GBytes *footer_describe(const Footer *footer);
