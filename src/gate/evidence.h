/* All that the gate knows beside the proposal. It does no I/O, so its caller gathers this. */
#pragma once

#include "gate/wheel_set.h"
#include "model/block_list.h"
#include "model/status.h"

typedef struct {
    const PwConfig *mirror;
    const PwIndexConfig *config;
    bool is_configured;         /* else `config` is a stand-in, broad enough for any wheel */
    bool is_filled;             /* see "frozen" */
    bool has_other_errors;      /* this run has met an error in the index, outside the proposal */
    GPtrArray *lists;           /* PwPinList, as they are now */
    const PwBlockList *blocked; /* or NULL */
    const PwIndex *source;      /* of a promotion, while it is judged; else NULL */
    gint64 now;                 /* Unix seconds */

    /* From the index's history. */
    PwIndex *old_yanks; /* entries that were yanked here when they left */
    PwIndex
        *once_blocked;  /* entries that the block list took out of it, or of a promotion's source */
    GPtrArray *reasons; /* PwReason: what the last sync chose */
    PwProblems *open;   /* its open problems */
    char *settings_digest; /* of its last judgement, or NULL */
    GHashTable *arrivals;  /* see pw_db_load_arrivals(); NULL if no key of the index needs them */

    /* About the files that are new to it. */
    GHashTable *former_sha256; /* filename to the SHA-256 that it last had here, or to NULL */
    GHashTable *taken_paths;   /* project to why its page cannot be written, or to NULL */
    GHashTable *not_in_pool;   /* the filenames of those that were stored and are gone */

    /* About what is inside wheels. */
    PwFactsSource facts;
    unsigned unread_count;   /* its published wheels that have no facts */
    GPtrArray *source_lists; /* the PwPinList of the index that a promotion is from, or NULL */
} PwEvidence;

/* With no history. The caller gives it its lists. */
PwEvidence *pw_evidence_new(const PwIndexConfig *config);
void pw_evidence_free(PwEvidence *evidence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwEvidence, pw_evidence_free)
