/* Where installers differ in what they take from the same index. */
#pragma once

#include "resolve/candidates.h"
#include "resolve/target_eval.h"

#define PW_NEWEST_SYSTEM G_MAXUINT

/* Zeros are pip's rules, with a free choice among the wheels of a release. */
typedef struct {
    /* uv takes a yanked release only for a pin, and a pre-release once the others have failed. */
    bool is_uv;
    /* A real installer looks at one wheel of a release: the best for its machine. */
    bool takes_best_wheel;
    unsigned system;      /* the machine's glibc, musl or macOS, as in PwTagFit */
    GHashTable *left_out; /* PwFile that the index will not have; or NULL */
} PwInstaller;

/* The file that the installer takes of a `release` (PwCandidate) that the target can use.
 * With a free choice, it is the first. */
PwCandidate *pw_installer_file(const PwInstaller *installer, const PwTargetEval *eval,
                               const GPtrArray *release);
/* The oldest system on which the file runs. */
unsigned pw_installer_system_for(const PwTargetEval *eval, const PwCandidate *candidate);
