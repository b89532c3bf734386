/* What an operation wants an index to become. The gate decides what it does become. */
#pragma once

#include "resolve/plan.h"

typedef enum {
    PW_PROPOSAL_SYNC,
    PW_PROPOSAL_BLOCK, /* all that a sync does to an index that is frozen, held or not asked for */
    PW_PROPOSAL_ADD,
    PW_PROPOSAL_IMPORT,
    PW_PROPOSAL_PROMOTE,
    PW_PROPOSAL_ROLLBACK,
    PW_PROPOSAL_YANK,
    PW_PROPOSAL_REMOVE,
    PW_PROPOSAL_VERIFY, /* changes nothing, and has every file judged again */
    PW_PROPOSAL_RECORD, /* is a fact already, as a rebuilt or retired index is; never refused */
} PwProposalKind;

/* A wheel that does not install, for a sync to repair. */
typedef struct {
    PwEntry *entry;
    PwTargetSet targets; /* on which it fails */
} PwBrokenWheel;

typedef struct {
    /* The operation fills these. */
    PwProposalKind kind;
    const PwIndex *current; /* until it is committed */
    PwIndex *edited;        /* starts as a copy of `current` */
    GPtrArray *plans;       /* PwPlan whose files join it; for a sync, that of the pins first */
    PwEntryArray *named;    /* what the command line asked for by name */
    PwProblems *problems;   /* of the operation and its plans; the gate adds why it refuses */
    GPtrArray *missed;      /* texts: the wheels and lists that failed, beside the plans' pins */

    bool is_served_already; /* its new files are, so no problem of the index keeps one out */
    GPtrArray *renames;     /* PwRename, beside the plans' */

    /* The gate fills these. */
    PwIndex *next;         /* NULL until it is judged */
    PwProblems *open;      /* what is true of `next`, and stays open with it */
    GArray *broken;        /* PwBrokenWheel, in `next` */
    char *settings_digest; /* what else the judgement rests on */
    GHashTable *refused;   /* the filenames that may not come in */
    bool is_refused;       /* as a whole, so nothing is to be committed */
} PwProposal;

PwProposal *pw_proposal_new(PwProposalKind kind, const PwIndex *current);
void pw_proposal_free(PwProposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwProposal, pw_proposal_free)

/* Refs the plan, and copies its problems. */
void pw_proposal_add_plan(PwProposal *proposal, PwPlan *plan);
/* `edited` and the files of the plans, less those that are refused. */
PwIndex *pw_proposal_assemble(const PwProposal *proposal);
/* Refuses the pins and new files that the error blames. False if none of them is left. */
bool pw_proposal_refuse(PwProposal *proposal, const PwProblem *error);

/* Texts for the pins, wheels and lists that failed. */
GPtrArray *pw_proposal_missed(const PwProposal *proposal);
/* Its own PwRename and those of its plans, whose they stay. */
GPtrArray *pw_proposal_renames(const PwProposal *proposal);
/* Whether the index does not have those bytes under that name now. */
bool pw_proposal_is_new(const PwProposal *proposal, PwEntry *entry);
/* Whether its new files come from the pool, and not from an upstream or a command line. */
bool pw_proposal_copies_files(const PwProposal *proposal);
/* Those of its open problems that its command tells of. A sync and verify
 * tell of all. Any other command tells only of what it brings, beyond `already_open`. */
PwProblems *pw_proposal_open_to_report(const PwProposal *proposal, const PwProblems *already_open);
