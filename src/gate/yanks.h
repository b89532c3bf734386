/* Yanks that follow from other yanks. */
#pragma once

#include "model/index.h"

/* An admin's yank covers the files of its release that come later, even after it has left the
 * index (`old_yanks`). An alias is yanked with what it stands for. */
void pw_yanks_extend(PwIndex *next, const PwIndex *current, const PwIndex *old_yanks);
