#include "exec/worker/scan/parquet/element.h"

enum {
    LOGICAL_STRING = 1,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTEGER = 10,
    LOGICAL_NULL,
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16
};

enum { UNIT_MILLIS = 1, UNIT_MICROS, UNIT_NANOS };

static const struct {
    int logical;
    Annotation annotation;
} plain_logical_types[] = {
    {LOGICAL_STRING, ANNOTATION_UTF8},     {LOGICAL_MAP, ANNOTATION_MAP},
    {LOGICAL_LIST, ANNOTATION_LIST},       {LOGICAL_ENUM, ANNOTATION_ENUM},
    {LOGICAL_DATE, ANNOTATION_DATE},       {LOGICAL_NULL, ANNOTATION_NULL},
    {LOGICAL_JSON, ANNOTATION_JSON},       {LOGICAL_BSON, ANNOTATION_BSON},
    {LOGICAL_UUID, ANNOTATION_UUID},       {LOGICAL_FLOAT16, ANNOTATION_FLOAT16},
    {LOGICAL_DECIMAL, ANNOTATION_DECIMAL},
};

/* No logical type that we know has more than two parameters. A union counts as its member's id. */
static void read_parameters(Compact *in, int parameters[2])
{
    for (CompactField field = {0}; compact_next(in, &field);) {
        int value = field.type == COMPACT_TRUE;
        if (field.type == COMPACT_I8)
            value = compact_byte(in);
        else if (field.type == COMPACT_I32)
            value = (int)compact_integer(in);
        else if (field.type == COMPACT_STRUCT)
            value = compact_choice(in);
        else
            compact_skip(in, field);
        if (field.id == 1 || field.id == 2)
            parameters[field.id - 1] = value;
    }
}

static Annotation annotation_of(int logical, const int parameters[2])
{
    int unit = parameters[1];
    if (logical == LOGICAL_TIME && unit >= UNIT_MILLIS && unit <= UNIT_NANOS)
        return unit == UNIT_NANOS ? ANNOTATION_TIME_NANOS
                                  : ANNOTATION_TIME_MILLIS + unit - UNIT_MILLIS;
    if (logical == LOGICAL_TIMESTAMP && unit >= UNIT_MILLIS && unit <= UNIT_NANOS)
        return unit == UNIT_NANOS ? ANNOTATION_TIMESTAMP_NANOS
                                  : ANNOTATION_TIMESTAMP_MILLIS + unit - UNIT_MILLIS;
    for (int size = 0; logical == LOGICAL_INTEGER && size < 4; size++)
        if (parameters[0] == 8 << size)
            return (parameters[1] ? ANNOTATION_INT_8 : ANNOTATION_UINT_8) + size;
    for (size_t i = 0; i < G_N_ELEMENTS(plain_logical_types); i++)
        if (plain_logical_types[i].logical == logical)
            return plain_logical_types[i].annotation;
    return ANNOTATION_NONE;
}

/* The engine looks at the logical type only for times, and takes the adjusted ones for other types.
 */
static void apply_logical_type(Element *element, int logical, const int parameters[2])
{
    Annotation annotation = annotation_of(logical, parameters);
    bool is_time = logical == LOGICAL_TIME || logical == LOGICAL_TIMESTAMP;
    if (annotation == ANNOTATION_NONE) {
        element->is_misstated = true;
        return;
    }
    if (annotation == ANNOTATION_NULL && element->children > 0) {
        element->is_misstated = true; /* parquet-mr 1.11 marks a map's entries so */
        return;
    }
    element->is_misstated |=
        is_time ? parameters[0] : annotation < ANNOTATION_NULL && annotation != element->annotation;
    element->annotation = annotation;
    element->is_instant = logical == LOGICAL_TIMESTAMP && parameters[0];
    if (logical == LOGICAL_DECIMAL) {
        element->is_misstated |=
            element->scale != parameters[0] || element->precision != parameters[1];
        element->scale = parameters[0];
        element->precision = parameters[1];
    }
}

Element element_read(Compact *in)
{
    int numbers[ELEMENT_LOGICAL_TYPE];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = ELEMENT_UNSET;
    CompactBytes name = {in->at, 0};
    CompactField logical = {0};
    int parameters[2] = {0};
    for (CompactField field = {0}; compact_next(in, &field);) {
        if (field.type == COMPACT_I32 && field.id > 0 && field.id < ELEMENT_LOGICAL_TYPE)
            numbers[field.id] = (int)compact_integer(in);
        else if (compact_is(field, ELEMENT_NAME, COMPACT_BINARY))
            name = compact_bytes(in);
        else if (compact_is(field, ELEMENT_LOGICAL_TYPE, COMPACT_STRUCT))
            while (compact_next(in, &logical))
                read_parameters(in, parameters);
        else
            compact_skip(in, field);
    }
    int converted = numbers[ELEMENT_ANNOTATION];
    bool is_known = (converted >= ANNOTATION_NONE && converted <= ANNOTATION_INTERVAL) ||
                    converted == ANNOTATION_NULL;
    Element element = {.name = name,
                       .physical = numbers[ELEMENT_TYPE],
                       .repetition = MAX(numbers[ELEMENT_REPETITION], REPETITION_REQUIRED),
                       .annotation = is_known ? converted : ANNOTATION_NONE,
                       .length = numbers[ELEMENT_LENGTH],
                       .children = numbers[ELEMENT_CHILDREN],
                       .precision = numbers[ELEMENT_PRECISION],
                       .scale = numbers[ELEMENT_SCALE],
                       .id = numbers[ELEMENT_ID],
                       .is_instant = converted == ANNOTATION_TIMESTAMP_MILLIS ||
                                     converted == ANNOTATION_TIMESTAMP_MICROS,
                       .is_misstated = !is_known};
    if (logical.id)
        apply_logical_type(&element, logical.id, parameters);
    if (element.annotation == ANNOTATION_DECIMAL && element.scale == ELEMENT_UNSET) {
        element.scale = 0;
        element.is_misstated = true;
    }
    return element;
}

static void write_logical_type(GByteArray *out, int logical)
{
    compact_put_field(out, ELEMENT_LOGICAL_TYPE, COMPACT_STRUCT);
    compact_put_field(out, logical, COMPACT_STRUCT);
    if (logical == LOGICAL_TIME) {
        compact_put_field(out, 1, COMPACT_FALSE);
        compact_put_field(out, 2, COMPACT_STRUCT);
        compact_put_field(out, UNIT_NANOS, COMPACT_STRUCT);
        compact_put_stop(out);
        compact_put_stop(out);
    }
    compact_put_stop(out);
    compact_put_stop(out);
}

void element_write(GByteArray *out, const Element *element, const char *name)
{
    if (element->children > 0)
        compact_put_i32(out, ELEMENT_CHILDREN, element->children);
    else
        compact_put_i32(out, ELEMENT_TYPE, element->physical);
    if (element->physical == PHYSICAL_FIXED_BYTES)
        compact_put_i32(out, ELEMENT_LENGTH, element->length);
    compact_put_i32(out, ELEMENT_REPETITION, element->repetition);
    compact_put_text(out, ELEMENT_NAME, name);
    if (element->annotation == ANNOTATION_DECIMAL) {
        compact_put_i32(out, ELEMENT_SCALE, element->scale);
        compact_put_i32(out, ELEMENT_PRECISION, element->precision);
    }
    if (element->annotation == ANNOTATION_TIME_NANOS)
        write_logical_type(out, LOGICAL_TIME);
    else if (element->annotation == ANNOTATION_UUID)
        write_logical_type(out, LOGICAL_UUID);
    else if (element->annotation == ANNOTATION_FLOAT16)
        write_logical_type(out, LOGICAL_FLOAT16);
    else if (element->annotation != ANNOTATION_NONE)
        compact_put_i32(out, ELEMENT_ANNOTATION, element->annotation);
    compact_put_stop(out);
}
