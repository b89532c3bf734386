/* Pins that name their files or hashes: --hash, URLs and locks. */
#pragma once

#include "resolve/candidates.h"

/* A file whose hash is not known yet passes for now, with a want. `hashes` may be NULL. */
bool pw_candidate_has_hash(const PwResolveContext *context, const PwCandidate *candidate,
                           char *const *hashes);
/* Likewise, whether it is among `files` by name and by hash. */
bool pw_candidate_is_among(const PwResolveContext *context, const PwCandidate *candidate,
                           const PwLinkArray *files);
