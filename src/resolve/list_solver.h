/* Decides which pins of a list are solved together, and finds those that conflict. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/list_result.h"

/* Solves the list for the evaluator's target, and records it for all the targets that are alike. */
void pw_list_solve(PwListResult *result, PwChooser *chooser);
