/* Plain files land one target after another, so a later overwrite could clear an earlier one's. */
#pragma once

#include "server/run/stages.h"

/* After writing_execute, when the partitions are known. It fails if that would happen. */
extern const Stage overlap_check[];
