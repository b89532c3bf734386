/* Keeps published files in step with upstream's yanks, the admin's, and the block list. */
#pragma once

#include "resolve/context.h"

/* Wants the page of each published project that came from an upstream. */
void pw_follow_want_pages(const PwResolveContext *context);
/* Brings upstream's yanks and addresses into `next`, and reports what upstream has changed under a
 * published name. */
void pw_follow_upstream(const PwResolveContext *context, PwIndex *next, PwProblems *problems);
/* An admin's yank covers its whole release, and an alias is yanked with what it stands for. */
void pw_follow_yanks(const PwResolveContext *context, PwIndex *next);
/* Takes blocked files out of `index`, and returns them. */
PwEntryArray *pw_follow_block_list(const PwPinList *blocked, PwIndex *index);
