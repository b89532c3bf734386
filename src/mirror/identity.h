/* Whether root and the database belong together, and which of them has come further. */
#pragma once

#include "db/identity.h"
#include "model/problem.h"
#include "pool/pool.h"
#include "site/mark.h"

typedef enum {
    PW_ROOT_MATCHES,
    PW_ROOT_UNMARKED, /* it is new, or from release 1.0; only its pages can tell more */
    PW_ROOT_AHEAD,    /* the database is lost, or is an older backup */
    PW_ROOT_DIVERGED, /* each has changes that the other lacks */
    PW_ROOT_BEHIND,   /* it is empty, or an older copy */
    PW_ROOT_FOREIGN,  /* it, or the folder of an index in it, is another mirror's */
} PwRootState;

typedef struct {
    PwRootState state;
    char *explanation;   /* what is wrong and what to do, if root is behind or foreign */
    PwMark *mark;        /* as it was found, or NULL */
    PwIdentity identity; /* the one to go on with; its id is NULL for a new mirror */
} PwRootCheck;

/* Changes nothing. Takes `mark`, which must have been read before the database was opened: a
 * reader then never sees a mark that is newer than its database. `records` holds PwIndexRecord. */
PwRootCheck *pw_root_check(const PwConfig *config, PwDb *db, const GPtrArray *records,
                           const PwPool *pool, PwMark *mark, GError **error);
void pw_root_check_free(PwRootCheck *check);

/* Adds the explanation, if there is one. */
void pw_root_report(const PwRootCheck *check, PwProblems *problems);

/* Within a transaction: gives a new mirror its id and its first revision. */
void pw_root_establish(PwRootCheck *check, PwDb *db, gint64 run);
/* Brings the marks in root and state up to the database's latest revision. */
bool pw_root_write_marks(PwRootCheck *check, const PwConfig *config, PwDb *db,
                         const GPtrArray *records, GError **error);
