#include "exec/link.h"

const char *const role_names[ROLE_COUNT] = {"executor", "analyzer", "reader", "recaller"};
