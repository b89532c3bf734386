/* Copies the tree to a destination: wheels, then pages, then deletions. */
#pragma once

#include "base/events.h"
#include "publish/inventory.h"
#include "publish/record.h"
#include "publish/steps.h"

typedef struct {
    unsigned sent, deleted;
    gint64 bytes_sent;
    unsigned withheld; /* pages for people that a file of someone else's keeps out */
} PwPublished;

typedef struct {
    PwRecord *record;
    PwManifest *wanted;
    PwSteps *steps;
} PwPublishPlan;

/* Changes nothing. `indexes` (PwRenderedIndex) are all that the destination is to show. The record
 * and the folders' names must outlive the plan. */
PwPublishPlan *pw_publish_plan(PwRecord *record, const char *root, const GArray *indexes,
                               const PwDeletionRule *rule, GError **error);
void pw_publish_plan_free(PwPublishPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPublishPlan, pw_publish_plan_free)

/* The set of the pool's paths whose file or metadata the plan sends. The caller must check their
 * hashes: damage that reached the destination would stay, as its files are known by their size. */
GHashTable *pw_publish_new_files(const PwPublishPlan *plan);

typedef struct {
    const char *name; /* the destination's, for notes */
    const PwRevision *revision;
    bool is_partial; /* the indexes lack files that the revision has */
    bool dry_run;    /* only counts */
    const PwEvents *events;
} PwPublishOptions;

bool pw_publish_run(const PwPublishPlan *plan, const PwPublishOptions *options,
                    PwPublished *published, GError **error);
