/* Paths and locations as text. Nothing here looks at a file. */
#pragma once

#include <stdbool.h>

/* Whether a real path is the real `folder`, or lies in it. */
bool path_lies_in(const char *path, const char *folder);

/* The absolute path within /a, file:/a or file:///a, never decoded. NULL for any other location. */
const char *path_of_location(const char *location);

/* The form in which we record an absolute path: file:///a, with nothing escaped. */
char *path_to_location(const char *path);
