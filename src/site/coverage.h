/* Which of an index's targets its releases install on. Thousands of wheels share a few tags and
 * Requires-Python values, so each is judged once. */
#pragma once

#include "model/file.h"
#include "model/target.h"

typedef struct PwCoverage PwCoverage;

PwCoverage *pw_coverage_new(const PwTargets *targets);
void pw_coverage_free(PwCoverage *coverage);

/* None for an sdist. The file must outlive `coverage`. */
PwTargetSet pw_coverage_of(PwCoverage *coverage, PwFile *file);
