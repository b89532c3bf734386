/* The best candidate that a search still allows, in time that does not grow with the number of
 * versions. The chooser orders a project's candidates once, and all searches share that. */
#pragma once

#include "resolve/domain.h"

/* What a search asks of one project. */
typedef struct {
    const GPtrArray *dependencies; /* PwDependency in force */
    const PwValueSet *matching;    /* the values that meet them all */
    const PwValueSet *allowed;     /* those of them that are not ruled out */
    bool is_uv;
} PwQuery;

typedef struct {
    GPtrArray *candidates; /* PwCandidate, best first; not all are allowed */
    unsigned position;     /* of the best that is; past the end if there is none */
    bool are_possible;     /* the dependencies by themselves leave a candidate */
    bool stands_in;        /* only uv would come to that one */
} PwRanked;

void pw_ranked_clear(PwRanked *ranked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwRanked, pw_ranked_clear)

/* Also updates `domain`. If that changes it, ask again with the new sets. */
PwReadiness pw_ranking_find(PwChooser *chooser, PwDomain *domain, const PwQuery *query,
                            PwRanked *ranked);
