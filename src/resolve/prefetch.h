/* Asks for metadata ahead of a search that is walking back through a project's versions. */
#pragma once

#include "resolve/ranking.h"

/* The release at the position of `ranked` has to wait, after `tried` others. Wants the allowed
 * ones after it too: more the more were tried, so that the rounds grow with the logarithm. */
void pw_prefetch_older(PwChooser *chooser, const PwDomain *domain, const PwRanked *ranked,
                       const PwValueSet *allowed, unsigned tried);
