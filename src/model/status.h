/* How the mirror stands, for `status`, the pages for people and the metrics. */
#pragma once

#include "model/change.h"
#include "model/config.h"
#include "model/gpu_summary.h"
#include "model/problem.h"

/* One step of the chains that explain a release. */
typedef struct {
    char *project, *version;
    char *requirement;
    char *place;                           /* the pin's FILE:LINE, or NULL if a release needs it */
    char *parent_project, *parent_version; /* that release, or NULL for a pin */
} PwReason;

typedef struct {
    char *requested, *resolved, *version, *reason;
} PwRename;

typedef struct {
    unsigned number;
    char *created_at;
    char *command;      /* "sync", "add", ... */
    char *user;         /* or NULL */
    GPtrArray *changes; /* PwChange against the snapshot before */
    char *index;
    gint64 run;
} PwSnapshot;

typedef struct {
    const PwIndex *index;
    const PwIndexConfig *config; /* NULL if the index has left the config */
    char *last_success;          /* of a sync, or NULL */
    /* What stands open from the last sync of the index. Messages can name local paths and URLs. */
    PwProblems *problems;
    PwGpuSummary *gpus; /* or NULL */
    /* These three are filled only for the pages for people. */
    GPtrArray *reasons;   /* PwReason, from the last sync */
    GPtrArray *renames;   /* PwRename */
    GPtrArray *snapshots; /* PwSnapshot: the latest few, newest first */
} PwIndexStatus;

typedef struct {
    char *command, *started_at;
    char *finished_at; /* NULL if it is running or was killed */
    int exit_code;
    double seconds;
    gint64 id;
    char *user; /* or NULL */
} PwRun;

typedef struct {
    const char *name;
    bool is_behind;
} PwDestinationStatus;

typedef struct {
    GPtrArray *indexes;   /* PwIndexStatus: the config's, in its order, then the others */
    PwRun *last_sync;     /* the last that ended or was killed, or NULL */
    bool needs_sync;      /* that one failed, in a way that only another sync can clear */
    PwProblems *problems; /* that are about no one index */
    PwRun *running;       /* the run that holds the lock, or NULL */
    GArray *destinations; /* PwDestinationStatus, in the config's order */
} PwStatus;

PwStatus *pw_status_new(void);
void pw_status_free(PwStatus *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwStatus, pw_status_free)
/* Appends an index with empty arrays. */
PwIndexStatus *pw_status_add_index(PwStatus *status, const PwIndex *index,
                                   const PwIndexConfig *config);

/* Arrays that own their items, and additions that copy their arguments. */
GPtrArray *pw_reasons_new(void);
void pw_reasons_add(GPtrArray *reasons, const PwReason *reason);
/* The place of a pin that leads to the release, or NULL. Unless `chain` is NULL, it gets the way
 * from that pin in words, or NULL if the release is pinned itself. */
const char *pw_reasons_trace(const GPtrArray *reasons, const PwFilename *release, char **chain);
GPtrArray *pw_renames_new(void);
void pw_renames_add(GPtrArray *renames, const char *requested, const char *resolved,
                    const char *version, const char *reason);
GPtrArray *pw_snapshots_new(void);
void pw_run_free(PwRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwRun, pw_run_free)
