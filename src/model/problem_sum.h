/* Many problems of one kind, told as one. */
#pragma once

#include "model/problem.h"

/* Keeps the first problem of each code and severity, which then also counts the others, names their
 * projects, and ends with `where_to_look`. Allowed ones go. */
void pw_problems_sum_up(PwProblems *problems, const char *where_to_look);
