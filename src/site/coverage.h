/* Which of an index's targets its releases install on. Thousands of wheels share a few tags and
 * Requires-Python values, so each is judged once. */
#pragma once

#include "model/index.h"
#include "model/target.h"

typedef struct PwCoverage PwCoverage;

PwCoverage *pw_coverage_new(const PwTargets *targets);
void pw_coverage_free(PwCoverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwCoverage, pw_coverage_free)

/* None for an sdist. The file must outlive `coverage`. */
PwTargetSet pw_coverage_of(PwCoverage *coverage, PwFile *file);

/* The targets to show for an index: `configured`, less the platforms that none of its compiled
 * wheels is for, and with the further ones that `release` has wheels for. That may be NULL.
 * Gives NULL past PW_MAX_TARGETS. */
PwTargets *pw_coverage_targets(const PwIndex *index, const PwTargets *configured,
                               const PwFilename *release);
