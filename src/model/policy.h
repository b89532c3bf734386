/* `deny` and `allow`: how severe each problem is. */
#pragma once

#include "model/problem.h"

/* The lists hold "CODE" and "CODE:SUBJECT", and may be NULL. */
typedef struct PwPolicy PwPolicy;
struct PwPolicy {
    char **deny, **allow;
    const PwPolicy *mirror; /* in an index's policy, the one that it overrides */
    /* In the mirror's policy, what the command line says. */
    char **run_deny;
    bool allows_gaps; /* --allow-gaps: they are warnings, whatever else is said */
};

void pw_policy_clear(PwPolicy *policy);
/* One word of a list in its normal form, or NULL if it is none. */
char *pw_policy_parse_word(const char *text, bool is_allowed, GError **error);
/* A word that the policy both denies and allows, or NULL. */
const char *pw_policy_contradiction(const PwPolicy *policy);
/* Takes each such word out of the list that loses. */
void pw_policy_settle(PwPolicy *policy, bool deny_wins);

/* `usual` is the severity where the policy says nothing. `subject` may be NULL. */
PwSeverity pw_policy_severity(const PwPolicy *policy, PwProblemCode code, const char *subject,
                              PwSeverity usual);
/* Likewise, with the problem's severity as the usual one. Its other subjects win over its subject.
 */
PwSeverity pw_policy_judge(const PwPolicy *policy, const PwProblem *problem);
/* Sets the severity of each problem. */
void pw_policy_apply(const PwPolicy *policy, PwProblems *problems);
/* Whether any word denies the code, for whatever subject. */
bool pw_policy_may_deny(const PwPolicy *policy, PwProblemCode code);
