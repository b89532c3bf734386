/* Puts a dead end of the search into words. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/solution.h"

/* Why no candidate meets `needs` (PwNeed, on one project). */
PwExplanation pw_explain_shortage(PwChooser *chooser, const GPtrArray *needs);
/* `headline`, with the chain that led to `need`. */
PwExplanation pw_explain_need(PwShelf *shelf, const PwNeed *need, const char *headline);
