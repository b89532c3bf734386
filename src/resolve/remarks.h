/* The warnings that a chosen release deserves. */
#pragma once

#include "resolve/draft.h"

/* About the release that `need` got; call it once for each release. */
void pw_remark_on_release(PwChooser *chooser, const PwSolution *solution, const PwNeed *need);
/* About the extras that a pin asks for. */
void pw_remark_on_extras(PwChooser *chooser, const PwSolution *solution, const PwNeed *root);
/* pw_toolkit_describe_foreign(), with the toolkit read only where it can tell. */
const char *pw_remark_foreign_cuda(PwChooser *chooser, const PwPin *toolkit, const PwFile *file);
