/* Finds what a command line names. Each failure is PW_ERROR_USAGE, with the nearest match. */
#pragma once

#include "mirror/mirror.h"

/* An index in the config. */
const PwIndexConfig *pw_lookup_configured(const PwConfig *config, const char *name, GError **error);
/* Those in the config that a name, or a pattern with "*", stands for; never none. */
GPtrArray *pw_lookup_pattern(const PwConfig *config, const char *pattern, GError **error);
/* Those of `names` (NULL-terminated, perhaps patterns), each once; all if there are none. */
GPtrArray *pw_lookup_all_configured(const PwConfig *config, char **names, GError **error);
/* An index in the config or in the database. */
PwIndexRecord *pw_lookup_record(PwMirror *mirror, const char *name, GError **error);
PwIndex *pw_lookup_snapshot(PwMirror *mirror, const PwIndexRecord *record, const char *number,
                            GError **error);
/* "INDEX" or "INDEX@SNAPSHOT". */
PwIndex *pw_lookup_reference(PwMirror *mirror, const char *reference, GError **error);
/* An argument as a requirement with no marker or URL. An error ends with "give `advice`". */
PwRequirement *pw_lookup_requirement(const char *text, const char *advice, GError **error);
/* The files that a requirement names, under any name of its project; never none. The requirement
 * itself goes to `parsed`, unless that is NULL. */
PwEntryArray *pw_lookup_files(const PwMirror *mirror, const PwIndex *index, const char *text,
                              PwRequirement **parsed, GError **error);
/* The files that `names` (NULL-terminated) give, each once. A name is a requirement, or one file's
 * name, path or URL. */
PwEntryArray *pw_lookup_named_files(const PwMirror *mirror, const PwIndex *index, char **names,
                                    GError **error);
