/* Project and extra names (PEP 503, 508 and 685). */
#pragma once

#include "base/error.h"

/* Lower case, with each run of "-", "_" and "." as one "-". */
char *pw_name_normalize(const char *name);
char *pw_name_normalize_in_place(char *name);
/* ASCII letters and digits, with "-", "_" and "." only between them. */
bool pw_name_is_valid(const char *name);
