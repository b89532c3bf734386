/* Files that lie under the root already, outside the pool. The pool shares their bytes through hard
 * links, so that each keeps its old URL and takes no more room. */
#pragma once

#include "model/problem.h"
#include "pool/pool.h"

/* From now on the pool links to such files, and stages any other in `staging`. */
void pw_in_place_begin(PwPool *pool, const char *staging);
/* Whether the link's error is the file's own fault, so that it fails for installers too. */
bool pw_in_place_is_bad_file(const PwPool *pool, const PwLink *link);
/* Makes each such file among `links`, all of which the pool has, one file with the pool's. That
 * joins the copies that several old indexes had. What stays apart becomes a problem of `index`. */
bool pw_in_place_share(PwPool *pool, const PwLinkArray *links, const char *index,
                       PwProblems *problems, GError **error);
