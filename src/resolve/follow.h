/* Keeps published files in step with upstream's yanks, the admin's, and the block list. */
#pragma once

#include "resolve/scope.h"

/* Wants the page of each published project that came from an upstream. */
void pw_follow_want_pages(const PwScope *scope);
/* Brings upstream's yanks and addresses into `next`, and reports what upstream has changed under a
 * published name. */
void pw_follow_upstream(const PwScope *scope, PwIndex *next, GPtrArray *problems);
/* An admin's yank covers its whole release, and an alias is yanked with what it stands for. */
void pw_follow_yanks(const PwScope *scope, PwIndex *next);
/* Takes blocked files out of `index`, and returns them. */
GPtrArray *pw_follow_block_list(const PwPinList *blocked, PwIndex *index);
