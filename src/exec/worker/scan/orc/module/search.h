/* Ranges as the library's search argument, by which it skips stripes and groups of rows. */
#pragma once

#include <orc/Reader.hh>

#include "exec/worker/scan/orc/module/host.h"

/* It leaves out what the file's writer may have measured wrongly. Null if nothing is left. */
std::unique_ptr<orc::SearchArgument> orc_search(const orc::Reader &reader, const orc::Type &row,
                                                const GArray *ranges);
