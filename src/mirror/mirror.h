/* One command's hold on the mirror: its lock, database, indexes and problems. */
#pragma once

#include "db/indexes.h"
#include "mirror/identity.h"
#include "mirror/inspector.h"
#include "mirror/tree_scan.h"
#include "model/block_list.h"
#include "pool/pool.h"

typedef enum {
    PW_ACCESS_READ,    /* takes no lock, so it works during a sync */
    PW_ACCESS_DRY_RUN, /* likewise, for a command that would write */
    PW_ACCESS_LOCK,    /* changes nothing but the record of what is wrong */
    PW_ACCESS_WRITE,   /* a run, which goes on record */
} PwAccess;

typedef struct {
    const char *command;
    PwAccess access;
    bool offline;
    bool repair; /* a damaged database is set aside */
    const PwEvents *events;
    char **arguments; /* of the command, without its options */
} PwOpening;

typedef struct PwAdvisorySource PwAdvisorySource;

typedef struct {
    const PwConfig *config;
    PwOpening opening;
    int lock;
    PwDb *db;
    PwNet *net;
    PwPool *pool;
    PwInspector *inspector;
    PwRootCheck *root;
    PwTreeScan *tree_scan; /* or NULL */
    PwBlockList *blocked;
    PwAdvisorySource *advisory_source; /* NULL until they are needed */
    GPtrArray *records; /* PwIndexRecord: all that are stored, and all in the config */
    PwProblems *problems;
    GPtrArray *commits;         /* PwCommit: what this run changed, or would */
    GPtrArray *publications;    /* PwPublication */
    GPtrArray *synced;          /* names of the indexes whose open problems are this run's */
    GHashTable *known_warnings; /* the pw_problem_key() of those that the last run gave */
    gint64 run;                 /* its id, if it writes */
    gint64 started;             /* monotonic */
    bool is_rendered;           /* every page has been compared in this run */
    bool was_rebuilt;           /* the database, from root or from a destination */
    bool was_refilled;          /* root, which was empty or older */
    bool deletes_unknown;       /* also the files that the database does not know */
    PwProblems *unknown;        /* about those in root; NULL unless this run has looked for them */
    GPtrArray *stand_ins;       /* PwIndexConfig, for indexes that have left the config */
} PwMirror;

/* A writer first brings the tree and the database in line with each other. */
PwMirror *pw_mirror_open(const PwConfig *config, const PwOpening *opening, PwProblems *problems,
                         GError **error);
/* Ends its threads, closes the database and gives the lock back. Only freeing may follow. */
void pw_mirror_close(PwMirror *mirror);
void pw_mirror_free(PwMirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwMirror, pw_mirror_free)

#define PW_DATABASE "pinwheel.db"
/* The folder in STATE where `add` keeps its copies of local wheels while it runs. */
#define PW_INCOMING "incoming"

/* STATE/NAME */
char *pw_mirror_state_path(const PwConfig *config, const char *name);
/* Made empty if there is none yet. */
PwIndexRecord *pw_mirror_record(PwMirror *mirror, const char *index);
/* For an index that has left the config, settings broad enough to judge any wheel by. */
const PwIndexConfig *pw_mirror_index_config(PwMirror *mirror, const char *index);
/* The index's pin lists. Their problems go to `problems`, unless that is NULL. */
GPtrArray *pw_mirror_read_pins(const PwMirror *mirror, const PwIndexConfig *config,
                               PwProblems *problems);
/* Whether this command has made its change already, in a run that was killed or could not publish.
 * One that would do more if it were repeated then only has to call pw_commit_all(). */
bool pw_mirror_resumes(PwMirror *mirror);
/* Whether the run looks at every file in the pool and at each destination. A command that makes one
 * change looks only at what it changes. */
bool pw_mirror_compares_all(const PwMirror *mirror);
bool pw_mirror_has_errors(const PwMirror *mirror, const char *index);
/* False for a dry run and for a command that only reads. */
bool pw_mirror_writes(const PwMirror *mirror);
