/* The members of a JSON object or array, as they are written, so that numbers keep every digit. */
#pragma once

#include "table/text/span.h"

/* The inside of an object or an array. The JSON must have been found valid. */
Span members_of(Span container);

/* Takes the next element, or in an object the next key or value, off `rest`. Missing at the end. */
Span members_next(Span *rest);

static inline bool members_is_container(Span value)
{
    return *value.at == '{' || *value.at == '[';
}

/* A string's text, or any other value as JSON. It may lie in `scratch`. */
Span members_decode(Span value, GString *scratch);
