/* One project's files as the values of a variable: numbered by version, so that what a specifier
 * matches is a few ranges. Its aliases follow, numbered by the files that they stand for. */
#pragma once

#include "resolve/chooser.h"
#include "resolve/value_set.h"

/* The value of a project that is not installed. */
#define PW_ABSENT 0

typedef struct {
    const char *project;
    char *other_name; /* that it may have been renamed to, or NULL */
    /* NULL until the chooser has looked at them. Until then a specifier matches all of them. */
    const PwProjectCandidates *own, *renamed;
} PwDomain;

/* `only` is the one file that a pin asks for, or NULL. */
void pw_domain_init(PwDomain *domain, PwChooser *chooser, const char *project, PwFile *only);
void pw_domain_clear(PwDomain *domain);
/* Takes note of the pages that the chooser has looked at since. */
void pw_domain_update(PwDomain *domain, const PwChooser *chooser);

PwValueSet *pw_domain_matching(const PwDomain *domain, const PwSpecifier *specifier);
unsigned pw_domain_value(const PwDomain *domain, const PwCandidate *candidate);
/* The file with that value; for an alias, the one that it stands for. */
const PwCandidate *pw_domain_file(const PwDomain *domain, unsigned value);
/* The values of all files of the release that has `value`. */
PwValueSet *pw_domain_release(const PwDomain *domain, unsigned value);
/* Whether any of them is taken only when asked for in a special way: a yanked release, a
 * pre-release, a placeholder, another accelerator's build or an alias. */
bool pw_domain_has_conditional(const PwDomain *domain, const PwValueSet *values);
