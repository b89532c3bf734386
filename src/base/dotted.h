/* Versions that are only numbers and dots, as glibc's and the GPU driver's are. */
#pragma once

#include <stdbool.h>

bool pw_dotted_is_valid(const char *text);
/* A missing number counts as 0, and NULL comes before every version. */
int pw_dotted_compare(const char *a, const char *b);
/* The later of the two; either may be NULL. */
const char *pw_dotted_max(const char *a, const char *b);
