/* An error or a warning that is data: the run goes on. */
#pragma once

#include "base/error.h"

typedef enum {
    PW_SEVERITY_WARNING,
    PW_SEVERITY_ERROR,
} PwSeverity;

typedef struct {
    PwSeverity severity;
    char *index;   /* NULL if it is about no one index */
    char *message; /* details and advice follow on further lines, which are not indented */
} PwProblem;

GPtrArray *pw_problems_new(void);
void pw_problems_add(GPtrArray *problems, PwSeverity severity, const char *index,
                     const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Copies `more`, as problems of `index`. */
void pw_problems_add_all(GPtrArray *problems, const GPtrArray *more, const char *index);
/* With a NULL `index`, counts them all. */
unsigned pw_problems_count(const GPtrArray *problems, PwSeverity severity, const char *index);
const char *pw_severity_text(PwSeverity severity);
/* What makes two problems the same one. */
char *pw_problem_key(const char *index, const char *message);
