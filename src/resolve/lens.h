/* Answers questions for one target, and notes which other targets got the same answer to each:
 * those can share the result.
 *
 * A Python such as 3.12 stands for all its patch releases. A lens looks at one of them, and notes
 * the later ones at which an answer would change. */
#pragma once

#include "model/file.h"
#include "model/target.h"

#define PW_PATCH_LIMIT 100

typedef struct {
    const PwTargets *targets;
    unsigned patch;
    PwTargetSet focus; /* the one target that is answered for */
    PwTargetSet alike; /* those that have agreed with it so far */
    PwTargetSet changes_at[PW_PATCH_LIMIT];
    GHashTable *answers;
} PwLens;

PwLens *pw_lens_new(const PwTargets *targets);
void pw_lens_free(PwLens *lens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLens, pw_lens_free)

/* Starts on the first of `targets`, which is not empty. */
void pw_lens_focus(PwLens *lens, PwTargetSet targets, unsigned patch);
bool pw_lens_tags_fit(PwLens *lens, const PwFile *file);
/* The Requires-Python that rules the file out, or NULL. */
const char *pw_lens_python_misfit(PwLens *lens, const PwFile *file);
/* A NULL marker is true. */
PwMarkerResult pw_lens_marker(PwLens *lens, const PwMarker *marker, const char *extra);
