/* What a publish sends and deletes, and in which order. */
#pragma once

#include "publish/media.h"
#include "publish/record.h"

typedef enum {
    PW_PHASE_POOL,
    PW_PHASE_GAINS, /* pages with a new link, each after its dependencies */
    PW_PHASE_ROOTS,
    PW_PHASE_PEOPLE,
    PW_PHASE_LOSSES, /* pages that lose links or go, each before its dependencies */
    PW_PHASE_UNLINKED,
} PwPhase;

typedef struct {
    PwPhase phase;
    gint64 order; /* within the phase */
    bool deletes;
    bool is_union;        /* it sends a page's old links with its new ones: see union_page.h */
    const PwMedia *media; /* NULL for a deletion */
    const char *source;   /* the local folder that it is sent from */
    char *path;
    gint64 size;
} PwStep;

typedef struct {
    GArray *steps;        /* PwStep, in order */
    GPtrArray *conflicts; /* paths that installers need, where a file is that is not ours */
    GPtrArray *withheld;  /* the same for the pages for people */
    GPtrArray *restored;  /* our files that someone changed there */
    GPtrArray *unknown;   /* files that we sent, and that the database does not know */
} PwSteps;

/* Decides what happens to the files that we sent, and that no index lists any more. */
typedef struct {
    /* For a path in the pool. */
    PwUnlisted (*find_file)(const char *path, void *data);
    /* Whether the database has an index of that name, even a retired one. */
    bool (*knows_index)(const char *name, void *data);
    void *data;
    bool deletes_collected, deletes_unknown;
} PwDeletionRule;

/* Compares `wanted` with the destination. The record's manifest is brought in line with what is
 * found there. If it is trusted, only the files that are to change are looked at. */
PwSteps *pw_steps_plan(const PwDeletionRule *rule, const PwManifest *wanted, PwRecord *record,
                       GError **error);
void pw_steps_free(PwSteps *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwSteps, pw_steps_free)

/* The position after the last step that can go in one batch with the one at `start`. */
unsigned pw_steps_batch_end(const PwSteps *plan, unsigned start, bool by_media);
/* Makes `recorded` true for every instant while the steps are taken. */
void pw_steps_note_begun(const PwSteps *plan, const PwManifest *wanted, PwManifest *recorded);
void pw_steps_note_done(const PwSteps *plan, const PwManifest *wanted, PwManifest *recorded);
