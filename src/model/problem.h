/* An error or a warning that is data: the run goes on. */
#pragma once

#include "model/problem_code.h"
#include "pep/filename.h"

/* What the gate does about a problem. */
typedef enum {
    PW_REFUSES_BLAMED,       /* as an error, it refuses the pins and new files that it blames */
    PW_REFUSES_FILES_ANYWAY, /* as a warning too */
    PW_REFUSES_ALL,          /* the whole change */
} PwRefusal;

typedef struct {
    PwProblemCode code;
    PwSeverity severity;
    char *index;          /* NULL if it is about no one index */
    char *subject;        /* the project that it is about, or NULL */
    char *message;        /* details and advice follow on further lines, which are not indented */
    char *release;        /* of the first file that it blames, or NULL */
    char *targets;        /* those that it is about, from pw_targets_format(); or NULL */
    char *other_subjects; /* an advisory's id and aliases, with spaces between them; or NULL */
    bool is_from_gate;    /* and true of the index as it is, so each judgement replaces it */

    /* These three last only until the change is committed. */
    GPtrArray *pins;  /* PwPin that it blames, or NULL */
    GPtrArray *files; /* PwFilename, likewise */
    PwRefusal refuses;
} PwProblem;

void pw_problem_free(PwProblem *problem);
PW_DEFINE_ARRAY(PwProblems, pw_problems, PwProblem, pw_problem_free)

/* These return the new problem, which stays the array's. It has its code's own severity. */
PwProblem *pw_problems_add(PwProblems *problems, PwProblemCode code, const char *index,
                           const char *subject, const char *format, ...) G_GNUC_PRINTF(5, 6);
/* The error that ended a command. */
PwProblem *pw_problems_add_error(PwProblems *problems, const GError *error);
/* A copy, as a problem of `index`. */
PwProblem *pw_problems_add_copy(PwProblems *problems, const PwProblem *problem, const char *index);

void pw_problems_add_all(PwProblems *problems, const PwProblems *more, const char *index);
void pw_problem_blame_pin(PwProblem *problem, const void *pin);
void pw_problem_blame_file(PwProblem *problem, const PwFilename *name);

/* By message, with line 2 before line 10. */
void pw_problems_sort(PwProblems *problems);
/* With a NULL `index`, counts them all. */
unsigned pw_problems_count(const PwProblems *problems, PwSeverity severity, const char *index);
/* What makes two problems the same one. */
char *pw_problem_key(const char *index, const char *message);
/* Takes out every problem that has that code. */
void pw_problems_remove(PwProblems *problems, PwProblemCode code);
