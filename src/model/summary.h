/* The figures of the support matrix. */
#pragma once

#include "model/index.h"
#include "model/target.h"

typedef struct {
    unsigned projects, releases, files;
    gint64 bytes;
} PwTotals;

PwTotals pw_summary_totals(const PwIndex *index);
/* The newest version that is not yanked of a library such as "nvidia-cudnn", under any CUDA
 * suffix; or NULL. */
const char *pw_summary_library_version(const PwIndex *index, const char *library);
/* What one machine downloads: a wheel of each project's newest release that runs on the platform,
 * under the Python for which that is most. */
gint64 pw_summary_download_size(const PwIndex *index, const PwTargets *targets, unsigned platform);
