/* Which wheels of a set do not load, and what the set needs of the machine. */
#pragma once

#include "gate/wheel_set.h"

typedef struct {
    char *glibc, *libstdcxx;    /* the lowest versions that will do, or NULL */
    GHashTable *host_libraries; /* sonames, which it owns */
} PwHostNeeds;

/* Also adds to `needs`, unless that is NULL. */
void pw_find_unloadable(const PwWheelSet *set, PwFindings *findings, PwHostNeeds *needs);
