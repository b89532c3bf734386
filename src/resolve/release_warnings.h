/* The warnings that a chosen release deserves. */
#pragma once

#include "resolve/list_solver.h"

/* About the release that `dependency` got; call it once for each release. */
void pw_warn_about_release(PwChooser *chooser, const PwSolution *solution,
                           const PwDependency *dependency);
/* About the extras that a pin asks for. */
void pw_warn_about_extras(PwChooser *chooser, const PwSolution *solution, const PwDependency *root);
