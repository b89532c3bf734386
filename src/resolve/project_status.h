/* Passes on what upstream says of a project's status (PEP 792). */
#pragma once

#include "resolve/context.h"

/* Gives the entries of `next` the statuses of their projects' pages, which have been read. If one
 * could not be read, that goes to `problems`, unless it is NULL. */
void pw_project_status_follow(const PwResolveContext *context, PwIndex *next, PwProblems *problems);
