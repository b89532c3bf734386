/* Answers questions for one target, and notes which other targets got the same answer to each:
 * those can share the result.
 *
 * A Python such as 3.12 stands for all its patch releases. An evaluator looks at one of them, and
 * notes the later ones at which an answer would change. */
#pragma once

#include "model/file.h"
#include "model/target.h"

#define PW_PATCH_LIMIT 100
#define PW_LATEST_PATCH (PW_PATCH_LIMIT - 1)

typedef struct {
    const PwTargets *targets;
    unsigned patch;
    unsigned focus;    /* the one target that is answered for */
    PwTargetSet alike; /* those that have agreed with it so far */
    PwTargetSet changes_at[PW_PATCH_LIMIT];
    GHashTable *answers; /* the kind of question to a table from its text to the answer */
    GHashTable *results; /* see pw_target_eval_recall() */
} PwTargetEval;

PwTargetEval *pw_target_eval_new(const PwTargets *targets);
void pw_target_eval_free(PwTargetEval *eval);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwTargetEval, pw_target_eval_free)

/* Starts on the first of `targets`, which is not empty. */
void pw_target_eval_focus(PwTargetEval *eval, PwTargetSet targets, unsigned patch);
/* Runs the body once for each group of alike targets among `set`, at that patch release. The body
 * asks its questions, and then finds the group in `eval->alike`. */
#define PW_FOREACH_TARGET_GROUP(eval, set, patch)                                                  \
    for (PwTargetSet targets_left = (set);                                                         \
         pw_target_set_any(targets_left) &&                                                        \
         (pw_target_eval_focus(eval, targets_left, patch), true);                                  \
         targets_left = pw_target_set_minus(targets_left, (eval)->alike))

bool pw_target_eval_is_among(PwTargetEval *eval, PwTargetSet set);
/* Whether the file's tags fit, and its Requires-Python admits the target. */
bool pw_target_eval_runs(PwTargetEval *eval, PwFile *file);
/* The targets on which it does. This moves the focus. */
PwTargetSet pw_target_eval_where_runs(PwTargetEval *eval, PwFile *file);
bool pw_target_eval_tags_fit(PwTargetEval *eval, PwFile *file);
/* The Requires-Python that rules the file out, or NULL. */
const char *pw_target_eval_python_misfit(PwTargetEval *eval, PwFile *file);
/* A NULL marker is true. */
PwMarkerResult pw_target_eval_marker(PwTargetEval *eval, const PwMarker *marker, const char *extra);
/* Whether a wheel's requirement comes with that extra, or for "" without any. */
PwMarkerResult pw_target_eval_requirement(PwTargetEval *eval, const PwRequirement *requirement,
                                          const char *extra);

/* What was worked out from answers can be kept for all targets that would get the same ones.
 * Start, ask, and then keep the result, giving back what starting returned. NULL is not kept. */
PwTargetSet pw_target_eval_start_result(PwTargetEval *eval);
void pw_target_eval_keep_result(PwTargetEval *eval, PwTargetSet started, const char *key,
                                void *value, GDestroyNotify free_value);
/* The result for the target in focus, or NULL. It counts as asking its questions again. */
void *pw_target_eval_recall(PwTargetEval *eval, const char *key);
