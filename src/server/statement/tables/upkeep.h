/* Statements that remove rows, snapshots or orphan files of an Iceberg table by its metadata alone.
 */
#pragma once

#include "server/run/stages.h"

extern const Stage upkeep_truncate[];
extern const Stage upkeep_expire[];
extern const Stage upkeep_remove_orphans[];
