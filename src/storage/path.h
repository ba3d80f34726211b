/*
 * Paths and locations as text. Nothing here looks at a file. A path is absolute, or is a location
 * in S3 or HDFS, of which each real path has one spelling: s3://bucket/a, hdfs:///a.
 */
#pragma once

#include <stdbool.h>

bool path_is_remote(const char *path);

/* Whether a real path is the real `folder`, or lies in it. */
bool path_lies_in(const char *path, const char *folder);

/* That of / or of a store's top is itself. */
char *path_above(const char *path);

/* As its real path would be if no link were on the way. */
char *path_tidy(const char *path);

/* The path within /a, file:/a or file:///a, or a remote location itself; otherwise NULL. */
const char *path_of_location(const char *location);

/*
 * The form in which we record a path, with nothing escaped: file:///a. A remote one starts as
 * `like` does, such as with s3a://, if that is in the same store. With NULL, as its root does.
 */
char *path_to_location(const char *path, const char *like);
