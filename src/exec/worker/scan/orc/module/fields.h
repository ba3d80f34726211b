/* An ORC file's types as Hive's. A union is a struct of its tag and a field for each choice. */
#pragma once

#include <orc/Type.hh>

#include "exec/worker/scan/orc/module/host.h"

/* Hive 0.11 gave decimals neither a precision nor a scale. */
constexpr int OLD_DECIMAL_SCALE = 18;

DataType orc_hive_type(const orc::Type &type);

/* Throws if the file holds no rows of columns. */
StoredField *orc_fields(const orc::Type &root);
