#pragma once

#include "store/clerk.h"
