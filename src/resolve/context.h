/* All that bears on the resolver's answers for one index. Only the first three are required. */
#pragma once

#include "model/block_list.h"
#include "model/config.h"
#include "model/index.h"
#include "resolve/catalogue.h"

typedef enum {
    PW_RESOLVE_FROM_UPSTREAM,  /* as a sync does: from the catalogue, and following renames */
    PW_RESOLVE_AS_PIP,         /* from `published` alone */
    PW_RESOLVE_AS_UV,          /* likewise, but a dependency never takes a yanked release */
    PW_RESOLVE_IGNORING_YANKS, /* likewise, as if each yanked release that is needed were pinned */
} PwResolveMode;

typedef struct PwLookahead PwLookahead;

typedef struct {
    PwResolveMode mode;
    const PwIndexConfig *config;
    const PwIndex *published;
    /* These three are for PW_RESOLVE_FROM_UPSTREAM. */
    const PwConfig *mirror; /* for the upstreams and [renames] */
    PwCatalogue *catalogue;
    gint64 now; /* in Unix seconds; the same for a whole run */

    const PwBlockList *blocked;    /* the block list */
    PwAdvisories *advisories;      /* or NULL */
    bool rules_out_flaws;          /* a new dependency with a denied flaw is no candidate at all */
    const PwIndex *old_yanks;      /* entries that were yanked here and have since left the index */
    const PwIndex *preferred;      /* releases to take where the pins leave a choice */
    const GPtrArray *guiding_pins; /* PwPinList that steer choices, if not the ones being planned */
    PwLookahead *lookahead;
} PwResolveContext;

bool pw_context_has_upstream(const PwResolveContext *context);
/* Whether the needs of what `pins` (PwPin) choose are mirrored too. A lock lists them itself. */
bool pw_context_follows_dependencies(const PwResolveContext *context, const GPtrArray *pins);
/* The project as this index's upstream has it. NULL, and a want, if its page has not been read. */
const PwProject *pw_context_project(const PwResolveContext *context, const char *name);
/* Grows whenever an answer has to wait for the catalogue. */
unsigned pw_context_misses(const PwResolveContext *context);
/* The admin's reason for yanking the release, or NULL. It covers files that come later. */
const char *pw_context_yank_reason(const PwResolveContext *context, const PwFilename *name);
/* The id of a flaw in the release that the index denies, or NULL. */
const char *pw_context_denied_flaw(const PwResolveContext *context, const char *project,
                                   const PwVersion *version);
