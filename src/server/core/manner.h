/* The manner that a session's settings choose. */
#pragma once

#include "base/manner.h"
#include "server/core/variables.h"

Manner manner_of(const Variables *variables);
