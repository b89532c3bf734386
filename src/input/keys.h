/* The keys of each kind of section: their defaults, their values and where those are stored. */
#pragma once

#include "input/ini.h"
#include "model/config.h"

/* Fills `settings` from the section's keys and the defaults. It is a PwConfig for [mirror], else a
 * PwUpstream, a PwIndexConfig or a PwDestination. Relative paths start at `directory`. */
bool pw_keys_read(const PwIniSection *section, void *settings, const char *directory,
                  GError **error);

/* Platforms and Pythons, in lower case and checked. */
typedef struct {
    char **platforms, **pythons;
} PwTargetNames;

void pw_target_names_clear(PwTargetNames *names);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwTargetNames, pw_target_names_clear)

/* Reads `platforms` and `pythons` into `names`. What the section lacks comes from `inherited`, or
 * with NULL from the defaults. */
PwTargets *pw_keys_read_targets(const PwIniSection *section, const PwTargetNames *inherited,
                                PwTargetNames *names, GError **error);
