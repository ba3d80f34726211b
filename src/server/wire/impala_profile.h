/* Impala's calls for a statement's profile, behind impala-shell's PROFILE and SUMMARY. */
#pragma once

#include "server/wire/call.h"

bool call_get_profile(Call *call);
bool call_get_summary(Call *call);
