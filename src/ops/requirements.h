/* An index as a requirements file with hashes, fit for `pip install --require-hashes`. */
#pragma once

#include "mirror/mirror.h"

/* One version of each project for each target: what the pins get, else the newest. */
void pw_requirements_write(PwMirror *mirror, const PwIndex *index, GString *out);
