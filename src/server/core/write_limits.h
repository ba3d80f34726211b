/* The limits that a session's hive.exec settings put on a write. Unset, they limit nothing. */
#pragma once

#include "exec/protocol.h"
#include "server/core/variables.h"

WriteLimits write_limits(const Variables *variables);
void write_limits_clear(WriteLimits *limits);

/* What its settings ask of text files. Sets *other, if it may, to a codec that is not written. */
TextCodec write_text_codec(const Variables *variables, const char **other);
