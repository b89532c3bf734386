/* The files that one index can choose from: upstream's, merged with those it has published. */
#pragma once

#include "resolve/context.h"

typedef struct PwProjectCandidates PwProjectCandidates;

typedef struct {
    PwEntry *entry; /* the published one, or an alias once it is made; else NULL */
    PwLink *link;   /* upstream's file of that name, or NULL */
    PwFile *file;   /* the entry's, else the link's; NULL for an alias that is not yet made */
    const char *project;
    const PwVersion *version;
    unsigned position; /* among its project's candidates, unless it is an alias */
    bool yanked;
    bool is_unsuitable; /* it is built for another accelerator than the index's */
    bool is_namesake;   /* upstream's file of a private project; choosing it is an error */
    const PwProjectCandidates *real; /* what an alias stands for */
    const char *rename_reason;
    PwFileFields linked_file; /* what `file` points to if there is no entry */
} PwCandidate;

struct PwProjectCandidates {
    const char *project;
    const PwProject *upstream; /* NULL if it was not asked */
    GPtrArray *candidates;     /* PwCandidate, oldest first */
    bool has_unsuitable;
    bool has_own_yanks;     /* the admin has yanked a file of it, now or before */
    const PwLink *namesake; /* the newest such file, or NULL */
};

typedef enum {
    PW_READY,
    PW_PENDING, /* the catalogue has a want for it */
    PW_FAILED,  /* and no other version may stand in */
} PwReadiness;

/* It borrows from the catalogue's links, so it must not outlive the next fetch. */
typedef struct {
    const PwResolveContext *context;
    GHashTable *by_project, *published_by_project, *aliases;
    GStringChunk *texts;
    PwProblems *warnings;
    GHashTable *warned;         /* their messages, as a set */
    const char *failure;        /* why the last PW_FAILED */
    PwProblemCode failure_code; /* PW_PROBLEM_UNREACHABLE if the upstream is down */
    const char *shadowed;       /* the private project, if that is the failure */
} PwCandidates;

PwCandidates *pw_candidates_new(const PwResolveContext *context);
void pw_candidates_free(PwCandidates *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCandidates, pw_candidates_free)

PwReadiness pw_candidates_of(PwCandidates *known, const char *project,
                             const PwProjectCandidates **available);
/* The published files alone, without asking upstream. */
const PwProjectCandidates *pw_candidates_published(PwCandidates *known, const char *project);
/* The same object each time for one name and version. */
PwCandidate *pw_candidates_alias(PwCandidates *known, const char *project,
                                 const PwProjectCandidates *real, const PwCandidate *release,
                                 const char *reason);
/* When ready, the candidate has a file, and the file has its metadata. */
PwReadiness pw_candidates_prepare(PwCandidates *known, PwCandidate *candidate);
/* The files of the release at that position among `ranked` (PwCandidate), the one there first. */
GPtrArray *pw_candidates_release_at(const GPtrArray *ranked, unsigned position);
/* Prepares each of them, until one fails. */
PwReadiness pw_candidates_prepare_release(PwCandidates *known, const GPtrArray *release);

/* Returns PW_FAILED. */
PwReadiness pw_candidates_fail_shadowed(PwCandidates *known, const PwLink *namesake);

/* A text that lasts as long as the candidates. */
const char *pw_candidates_text(PwCandidates *known, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* NULL if that warning has been given already. */
PwProblem *pw_candidates_warn(PwCandidates *known, PwProblemCode code, const char *subject,
                              const char *text);

/* The position of the first candidate that is not older than `version`. */
unsigned pw_candidates_position(const PwProjectCandidates *available, const PwVersion *version);

/* Why upstream's file could not be read or fetched, unless the index has it already; or NULL. */
const GError *pw_candidate_error(const PwCandidate *candidate);
PwOrigin pw_candidate_origin(const PwCandidate *candidate);
/* The line of the block list that forbids it, or NULL. */
const PwPin *pw_candidate_blocker(const PwCandidate *candidate, const PwBlockList *blocked);

/* Whether upstream's file has the published one's bytes. PW_PENDING if only its hash can tell. */
PwReadiness pw_link_matches_published(const PwLink *link, PwFile *published);
char *pw_link_describe_change(const PwLink *link, PwFile *published);
