/* The warnings that a chosen release deserves. */
#pragma once

#include "resolve/draft.h"

/* About the release that `need` got; call it once for each release. */
void pw_remark_on_release(PwChooser *chooser, const PwSolution *solution, const PwNeed *need);
/* About the extras that a pin asks for. */
void pw_remark_on_extras(PwChooser *chooser, const PwSolution *solution, const PwNeed *root);
/* "x-cu12 1.0 is for CUDA 12, but nightly/cu130 is for CUDA 13.0", or NULL if it belongs. */
const char *pw_remark_foreign_cuda(PwChooser *chooser, const PwPin *toolkit, const PwFile *file);
