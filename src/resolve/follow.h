/* Keeps published files in step with upstream's yanks and addresses. */
#pragma once

#include "resolve/context.h"

/* Wants the page of each published project that came from an upstream. */
void pw_follow_want_pages(const PwResolveContext *context);
/* Then wants the hash of each published file that has none upstream, and whose page has changed. */
void pw_follow_want_hashes(const PwResolveContext *context);
/* Brings upstream's yanks and addresses into `next`, and reports what upstream has changed under a
 * published name. */
void pw_follow_upstream(const PwResolveContext *context, PwIndex *next, PwProblems *problems);
