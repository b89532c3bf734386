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
