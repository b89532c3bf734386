/* What a check sees, and the checks themselves. The table that runs them is in gate.c. */
#pragma once

#include "gate/evidence.h"
#include "gate/proposal.h"

typedef struct {
    const PwProposal *proposal;
    const PwEvidence *evidence;
    const PwIndexConfig *config;
    const PwIndex *next;       /* the index to judge */
    const PwEntryArray *fresh; /* its entries that the current index lacks, sorted */
    const PwPlan *plan;        /* the one whose chains explain the entries, or NULL */
    bool judges_all;           /* the last judgement does not count, as after a change of targets */
    bool only_pins_differ;     /* if it does not count, that is for an edit of the pins alone */
    PwProblems *problems;      /* where a check reports */
    GArray *broken;            /* likewise, PwBrokenWheel; or NULL */
} PwCheck;

/* A problem about `entry`, which a denial refuses if it is new. If a pin leads to the entry, the
 * message starts with its place and ends with the chain. */
PwProblem *pw_check_report(const PwCheck *check, PwProblemCode code, PwEntry *entry,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Repeats an open problem that the gate found earlier, for a check that does not judge it again. */
void pw_check_keep_open(const PwCheck *check, const PwProblem *problem);
/* Whether one of `problems` blames the file, with that code. */
bool pw_check_has_blamed(const PwProblems *problems, PwProblemCode code, const PwFilename *name);

/* A problem for each release among `breakages` (PwBreakage): "RELEASE `consequence`", and why. */
void pw_check_report_breakages(const PwCheck *check, PwProblemCode code, const GPtrArray *breakages,
                               const char *consequence);
/* The gaps that stand in the index. They stay their owners'. */
PwProblems *pw_check_gaps(const PwProposal *proposal, const PwEvidence *evidence);

/* new_files.c */
void pw_check_blocked(const PwCheck *check);
void pw_check_former_bytes(const PwCheck *check);
void pw_check_page_paths(const PwCheck *check);
void pw_check_in_pool(const PwCheck *check);
void pw_check_has_target(const PwCheck *check);
void pw_check_frozen(const PwCheck *check);
/* accelerator.c */
void pw_check_accelerator(const PwCheck *check);
/* advisories.c */
void pw_check_vulnerable(const PwCheck *check);
void pw_check_taken_out(const PwCheck *check);
/* labels.c */
void pw_check_labels(const PwCheck *check);
/* keep.c */
void pw_check_too_old(const PwCheck *check);
/* age.c */
void pw_check_stale(const PwCheck *check);
/* own_projects.c */
void pw_check_incomplete(const PwCheck *check);
void pw_check_first_promotion(const PwCheck *check);
void pw_check_own_pins(const PwCheck *check);
/* dependencies.c */
void pw_check_blocked_dependencies(const PwCheck *check);
void pw_check_copied_dependencies(const PwCheck *check);
void pw_check_rollback_breaks_nothing(const PwCheck *check);
/* removal.c */
void pw_check_still_needed(const PwCheck *check);
/* loading.c */
void pw_check_install_sets(const PwCheck *check);
void pw_check_dropped_gpus(const PwCheck *check);
/* installable.c */
void pw_check_installable(const PwCheck *check);
