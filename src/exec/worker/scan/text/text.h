/*
 * The scan of a delimited, OpenCSV or JSON table's files. It is a table function of ours, as the
 * engine's readers cannot split as Hive does, and lack most of its codecs and encodings.
 */
#pragma once

#include "exec/worker/scan/shared/scan.h"

extern const Scanner text_scanner;
