/* The targets of an index: each of its platforms with each of its Pythons. */
#pragma once

#include "model/target_set.h"
#include "pep/tags.h"

/* Only so that a slip in the config is refused quickly. */
#define PW_MAX_TARGETS 4096

/* Target number `platform * pythons->len + python`. */
typedef struct {
    GPtrArray *platforms; /* PwPlatform */
    GArray *pythons;      /* PwPython */
} PwTargets;

/* Both lists are NULL-terminated; a repeated entry counts once. Fails past PW_MAX_TARGETS. */
PwTargets *pw_targets_new(const char *const *platforms, const char *const *pythons, GError **error);
void pw_targets_free(PwTargets *targets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwTargets, pw_targets_free)

unsigned pw_targets_count(const PwTargets *targets);
const PwPlatform *pw_targets_platform(const PwTargets *targets, unsigned target);
const PwPython *pw_targets_python(const PwTargets *targets, unsigned target);
PwTargetSet pw_targets_all(const PwTargets *targets);
PwTargetSet pw_targets_of_platform(const PwTargets *targets, unsigned platform);
/* Those that a PwFilename's tags run on; all of them for an sdist's NULL. */
PwTargetSet pw_targets_for_tags(const PwTargets *targets, const char *tags);
/* "win_amd64, linux_aarch64 (Python 3.10, 3.11)" */
char *pw_targets_describe(const PwTargets *targets, PwTargetSet set);
/* A marker that is true for `set` and false for the other targets, as far as markers can tell
 * them apart; NULL if that is all of them. */
char *pw_targets_marker(const PwTargets *targets, PwTargetSet set);
/* "linux_x86_64/3.12 win_amd64/3.12", which outlasts a change of the targets. */
char *pw_targets_format(const PwTargets *targets, PwTargetSet set);
/* Those of such a text that are still targets. */
PwTargetSet pw_targets_parse(const PwTargets *targets, const char *text);
