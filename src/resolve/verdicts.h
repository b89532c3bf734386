/* Judges each pin by its setbacks, and words the errors and gaps. */
#pragma once

#include "resolve/draft.h"
#include "resolve/plan.h"

/* Adds an outcome for each pin of the drafts (PwListDraft), and their problems, to the plan. */
void pw_verdicts_give(PwPlan *plan, PwChooser *chooser, const GPtrArray *drafts);
