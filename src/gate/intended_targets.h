/* The targets for which an index has each project. A pure wheel runs anywhere, but if only
 * `x; sys_platform == "linux"` leads to it, nobody is promised that it installs on Windows. */
#pragma once

#include "gate/check.h"

typedef struct PwIntendedTargets PwIntendedTargets;

/* Markers narrow a project to some platforms, never to some Pythons. The targets of a pin's `gap`
 * are left out too, since that problem has told of them. */
PwIntendedTargets *pw_intended_targets_new(const PwCheck *check);
void pw_intended_targets_free(PwIntendedTargets *intended);
/* A lock's file is meant for the targets that the lock gives it to, and any other for those of its
 * project. */
PwTargetSet pw_intended_targets_of(const PwIntendedTargets *intended, PwFile *file);
