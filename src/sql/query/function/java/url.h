/* The parts of a URL, as java.net.URL finds them. Nothing is decoded or normalised. */
#pragma once

#include "base/reader.h"

/* `name` is one such as HOST, or QUERY:key. False if the URL is malformed or has no such part. */
bool url_find_part(Reader text, Reader name, Reader *part);
