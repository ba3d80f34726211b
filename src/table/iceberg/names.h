/* The properties that know columns by name, and so must follow a change of the schema. */
#pragma once

#include "table/iceberg/metadata.h"

/* Updates the name mapping and the per-column properties, before `next` becomes current. */
void iceberg_names_follow(IcebergMetadata *metadata, const IcebergSchema *next);
