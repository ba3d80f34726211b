/* Reads an Avro container file that is whole in memory. */
#pragma once

#include "table/avro/cursor.h"

typedef struct AvroIn AvroIn;

/*
 * Reads the header of a file of records, which may hold `most_bytes` once unpacked. `name` is for
 * errors.
 */
AvroIn *avro_in_new(const char *name, GBytes *contents, size_t most_bytes, GError **error);
void avro_in_free(AvroIn *in);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AvroIn, avro_in_free)

size_t avro_in_size(const AvroIn *in);

/* An entry of the header's metadata, or NULL. */
const char *avro_in_property(const AvroIn *in, const char *key);

/* Must consume one record. Bytes that it reads are valid only until it returns. */
typedef bool (*AvroVisit)(AvroCursor *cursor, const AvroShape *record, void *data, GError **error);

/* Visits every record. A file that is cut or damaged is an error, which names it. */
bool avro_in_each(AvroIn *in, AvroVisit visit, void *data, GError **error);
