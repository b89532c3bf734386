/* What belongs to a CUDA, as the metadata of NVIDIA's cuda-toolkit package tells it. */
#pragma once

#include "resolve/candidates.h"

#define PW_TOOLKIT_PROJECT "cuda-toolkit"

bool pw_toolkit_is_of_cuda(const PwVersion *version, PwCuda cuda);
/* The release that counts: the newest that `pin` allows, within the index's CUDA if it allows any
 * there; with a NULL pin, the newest of that CUDA. Ready with a NULL file if there is none. */
PwReadiness pw_toolkit_find(PwCandidates *known, const PwPin *pin, PwFile **toolkit);
/* The toolkit's requirement for a project, or NULL. `toolkit` may be NULL. */
const PwRequirement *pw_toolkit_names(PwFile *toolkit, const char *project);
/* The version that `named` stands for: the lowest on offer that it allows; or NULL. */
const PwVersion *pw_toolkit_named_version(const PwProjectCandidates *available,
                                          const PwRequirement *named);
/* Whether the project's name does not say its CUDA, and only the toolkit can. */
bool pw_toolkit_can_tell_cuda(PwCuda cuda, const char *project);
