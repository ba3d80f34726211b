/* One element of a footer's schema. The numbers are those of Parquet's Thrift definition. */
#pragma once

#include "exec/worker/scan/parquet/compact.h"

#define ELEMENT_UNSET (-1)

enum {
    ELEMENT_TYPE = 1,
    ELEMENT_LENGTH,
    ELEMENT_REPETITION,
    ELEMENT_NAME,
    ELEMENT_CHILDREN,
    ELEMENT_ANNOTATION,
    ELEMENT_SCALE,
    ELEMENT_PRECISION,
    ELEMENT_ID,
    ELEMENT_LOGICAL_TYPE
};

typedef enum {
    PHYSICAL_NONE = ELEMENT_UNSET,
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTES,
    PHYSICAL_FIXED_BYTES
} Physical;

typedef enum { REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_REPEATED } Repetition;

/* Parquet's converted types, and then the logical types that have none. */
typedef enum {
    ANNOTATION_NONE = ELEMENT_UNSET,
    ANNOTATION_UTF8,
    ANNOTATION_MAP,
    ANNOTATION_MAP_KEY_VALUE,
    ANNOTATION_LIST,
    ANNOTATION_ENUM,
    ANNOTATION_DECIMAL,
    ANNOTATION_DATE,
    ANNOTATION_TIME_MILLIS,
    ANNOTATION_TIME_MICROS,
    ANNOTATION_TIMESTAMP_MILLIS,
    ANNOTATION_TIMESTAMP_MICROS,
    ANNOTATION_UINT_8,
    ANNOTATION_UINT_16,
    ANNOTATION_UINT_32,
    ANNOTATION_UINT_64,
    ANNOTATION_INT_8,
    ANNOTATION_INT_16,
    ANNOTATION_INT_32,
    ANNOTATION_INT_64,
    ANNOTATION_JSON,
    ANNOTATION_BSON,
    ANNOTATION_INTERVAL,
    ANNOTATION_TIME_NANOS,
    ANNOTATION_TIMESTAMP_NANOS,
    ANNOTATION_NULL, /* 24, as early writers had it */
    ANNOTATION_UUID,
    ANNOTATION_FLOAT16,
    ANNOTATION_COUNT
} Annotation;

typedef struct {
    CompactBytes name;
    Physical physical;
    Repetition repetition;
    Annotation annotation;
    int length;
    int children;
    int precision;
    int scale;
    int id;
    bool is_instant;   /* a timestamp that is adjusted to UTC */
    bool is_misstated; /* the engine would not see the annotation so */
} Element;

/* Its logical type, where that is known, decides its annotation. */
Element element_read(Compact *in);

/* Writes it under this name, with no id, and with a time as one that is not adjusted. */
void element_write(GByteArray *out, const Element *element, const char *name);
