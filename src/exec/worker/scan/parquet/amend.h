/*
 * The footer that the engine is shown in place of one that it would misread. It has lists and maps
 * in their usual form, no statistics that could skip a matching row, and raw values wherever the
 * engine's own conversion is wrong.
 */
#pragma once

#include "exec/worker/scan/parquet/footer.h"

/* With `text_as_bytes`, the engine is not told which bytes are text, so it checks none for UTF-8.
 */
bool amend_is_needed(const Footer *footer, bool text_as_bytes);

/* A leaf as the engine is to see it. */
Element amend_leaf(const ParquetField *leaf, bool text_as_bytes);

/* What to put in the place of `bytes`, from which `footer` was parsed, and of the rest of the file.
 */
GBytes *amend_footer(GBytes *bytes, const Footer *footer, bool text_as_bytes);
