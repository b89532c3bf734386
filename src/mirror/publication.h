/* Copies the tree to the [publish] targets. */
#pragma once

#include "mirror/mirror.h"
#include "publish/publish.h"

typedef struct {
    const char *name;
    PwPublished counts;
    bool succeeded;
} PwPublication;

/* The PwDestination of these names (NULL-terminated); all if there are none. */
GPtrArray *pw_publish_find(const PwConfig *config, char **names, GError **error);
/* A destination that fails is an error among the mirror's problems, and the others go on. */
void pw_publish_to(PwMirror *mirror, const GPtrArray *destinations);
/* For `verify`: reports each destination that is ahead, or whose wheels or installers' pages differ
 * from root's. One that cannot be reached gets a note. */
void pw_publish_compare(PwMirror *mirror);
/* Keeps what that reported open, until a publish that compares everything has succeeded. */
void pw_publish_record_comparison(PwMirror *mirror);
/* Says whether the destination lacks the latest changes, and appends what the last publish found
 * wrong with it. With `looks`, also reads the record of a folder that is mounted. A remote is never
 * asked. */
bool pw_publish_is_behind(PwMirror *mirror, const PwDestination *destination, bool looks,
                          PwProblems *problems);
