/* Finds the pins whose newest match was passed over because it cannot be installed. */
#pragma once

#include "resolve/list_solver.h"

typedef struct PwHeldBack PwHeldBack;

PwHeldBack *pw_held_back_new(const PwListResult *result);
void pw_held_back_free(PwHeldBack *held);
/* Looks at what pw_list_solve() has just found for the evaluator's target. */
void pw_held_back_check(PwHeldBack *held, PwChooser *chooser);
void pw_held_back_report(const PwHeldBack *held, const PwIndexConfig *config, PwProblems *problems);
