/* A field's default, which a schema gives as JSON, in the encoding of a file's values. */
#pragma once

#include "table/avro/shape.h"

/* Appends it. False if the value is not of the shape. */
bool avro_encode_fallback(GByteArray *out, const AvroShape *shape, const json_t *value);
