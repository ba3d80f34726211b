/* Upper and lower case as Java has them. The text is valid UTF-8, and may hold NULs. */
#pragma once

#include "base/reader.h"

/* One letter may become two, as ß does. */
void letters_append_upper(GString *out, Reader text);
void letters_append_lower(GString *out, Reader text);

/* With a capital at the start and after white space, and the rest as it is. */
void letters_append_capitalized(GString *out, Reader text);
